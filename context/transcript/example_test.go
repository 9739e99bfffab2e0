package transcript_test

import (
	"fmt"
	"log"

	"github.com/git-checkpoint/git-checkpoint/context/transcript"
)

func ExampleExtract() {
	digest, err := transcript.Extract("testdata/claude.jsonl")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("asked:", digest.Prompts[0].Text)
	fmt.Println("plan:", digest.Plan)
	fmt.Println("todo:", digest.Todos[0].Text)
	// Output:
	// asked: Add retries to the uploader
	// plan: Wrap send in a loop
	// todo: Write the retry loop
}
