package workspace_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
)

// Save a file, lose it, and get it back.
func Example() {
	dir, remove := scratchProject()
	defer remove()
	ctx, plan := context.Background(), filepath.Join(dir, "plan.txt")

	w, err := workspace.Open(ctx, dir)
	check(err)
	check(os.WriteFile(plan, []byte("cache by TTL"), 0o666))
	saved, err := w.Save(ctx, workspace.SaveOptions{Message: "first plan"})
	check(err)

	check(os.Remove(plan))
	restored, err := w.Restore(ctx, saved.Checkpoint, workspace.RestoreOptions{})
	check(err)
	content, err := os.ReadFile(plan)
	check(err)
	fmt.Println(restored.Files, string(content))
	// Output: [{plan.txt added}] cache by TTL
}

func ExampleWorkspace_Save() {
	dir, remove := scratchProject()
	defer remove()
	ctx := context.Background()
	w, err := workspace.Open(ctx, dir)
	check(err)

	check(os.WriteFile(filepath.Join(dir, ".env"), []byte("KEY=1\n"), 0o600))
	for range 2 {
		saved, err := w.Save(ctx, workspace.SaveOptions{})
		check(err)
		fmt.Println("new:", saved.New, "left out:", saved.Skipped)
	}
	// Output:
	// new: true left out: [{.env secret}]
	// new: false left out: [{.env secret}]
}

func ExampleWorkspace_Undo() {
	dir, remove := scratchProject()
	defer remove()
	ctx := context.Background()
	w, err := workspace.Open(ctx, dir)
	check(err)
	_, err = w.Save(ctx, workspace.SaveOptions{})
	check(err)
	check(os.WriteFile(filepath.Join(dir, "unsaved.txt"), nil, 0o666))

	latest, err := w.Resolve(ctx, "latest")
	check(err)
	restored, err := w.Restore(ctx, latest, workspace.RestoreOptions{})
	check(err)
	undone, err := w.Undo(ctx, false)
	check(err)
	fmt.Println(restored.Files, undone.Files)
	// Output: [{unsaved.txt deleted}] [{unsaved.txt added}]
}

func ExampleWorkspace_AddNote() {
	dir, remove := scratchProject()
	defer remove()
	ctx := context.Background()
	w, err := workspace.Open(ctx, dir)
	check(err)

	_, err = w.AddNote(ctx, "The resolver returns stale records for 30 s", workspace.NoteOptions{Type: "learning"})
	check(err)
	notes, err := w.Notes(ctx, false)
	check(err)
	for _, note := range notes {
		fmt.Printf("%s: %s\n", note.Type, note.Text)
	}
	// Output: learning: The resolver returns stale records for 30 s
}

func ExampleWorkspace_Handoff() {
	dir, remove := scratchProject()
	defer remove()
	ctx := context.Background()
	w, err := workspace.Open(ctx, dir)
	check(err)

	check(w.UpdateContext(ctx, func(c *memory.Context) error {
		c.Intent = "Teach the resolver to cache"
		c.AddTodo(w.ActiveTask(), "Write the eviction test")
		return nil
	}))
	brief, err := w.Handoff(ctx, workspace.HandoffOptions{Budget: 500})
	check(err)
	fmt.Println(strings.Contains(brief.Markdown, "Teach the resolver to cache"))
	fmt.Println(strings.Contains(brief.NextAction, "Write the eviction test"))
	// Output:
	// true
	// true
}

// scratchProject makes an empty repository, and keeps the user's own settings out.
func scratchProject() (dir string, remove func()) {
	top, err := os.MkdirTemp("", "example")
	check(err)
	before := os.Environ()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME"} {
		check(os.Setenv(name, top))
	}
	dir = filepath.Join(top, "project")
	check(exec.Command("git", "init", "-q", dir).Run())
	return dir, func() {
		os.Clearenv()
		for _, variable := range before {
			name, value, _ := strings.Cut(variable, "=")
			_ = os.Setenv(name, value)
		}
		check(os.RemoveAll(top))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
