package remote_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

// Carry uncommitted work through a plain folder to an empty one.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	top, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(top)
	here, drive, there := filepath.Join(top, "here"), filepath.Join(top, "drive"), filepath.Join(top, "there")
	check(exec.Command("git", "init", "-q", here).Run())
	check(os.Mkdir(drive, 0o777))
	check(os.WriteFile(filepath.Join(here, "plan.txt"), []byte("cache by TTL"), 0o666))

	ctx := context.Background()
	w, err := workspace.Open(ctx, here)
	check(err)
	_, err = remote.Connect(ctx, w, drive, remote.ConnectOptions{})
	check(err)
	w, err = w.Reopen() // to see the new destination
	check(err)
	_, err = w.Save(ctx, workspace.SaveOptions{})
	check(err)
	pushed, err := remote.Push(ctx, w, remote.Options{})
	check(err)

	_, err = remote.Resume(ctx, nil, remote.ResumeOptions{Destination: drive, Dir: there})
	check(err)
	plan, err := os.ReadFile(filepath.Join(there, "plan.txt"))
	check(err)
	fmt.Println(pushed.Sent, string(plan))
	// Output: 1 cache by TTL
}
