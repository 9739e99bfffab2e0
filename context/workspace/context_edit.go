package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

const draftHelp = `# Change, add or delete anything. A new entry of a list can be bare text:
#   decisions:
#     - Use SQLite
# A todo's status is todo, doing or done. current_focus, and the todos that name
# no task, are the default task's. Empty the file to change nothing.
`

// draftFiles returns the file that is edited, and the context it was made from.
func (w *Workspace) draftFiles() [2]string {
	return [2]string{filepath.Join(w.store.Dir, "CONTEXT_EDIT.yaml"), filepath.Join(w.store.Dir, "CONTEXT_EDIT.base")}
}

// EditContext hands edit a YAML file to change, and takes in what it did as if it
// were another machine: what others record meanwhile is kept. A file that cannot
// be taken in stays, and the next call goes on with it. When the live context
// itself does not parse, it is what gets edited.
func (w *Workspace) EditContext(ctx context.Context, edit func(path string) error) ([]memory.Change, error) {
	files := w.draftFiles()
	draft := memory.File{Path: files[0], Repair: "your text is kept there; 'git checkpoint context edit' opens it again"}
	base := memory.File{Path: files[1]}
	unlock, err := disk.TryLock(draft.Path + ".lock")
	if errors.Is(err, disk.ErrLocked) {
		return nil, advice.With(errors.New("the context is open in another editor"), "close that one first")
	} else if err != nil {
		return nil, err
	}
	defer unlock()

	if _, err := os.Stat(draft.Path); errors.Is(err, fs.ErrNotExist) {
		if err := w.startDraft(draft, base); err != nil {
			return nil, err
		}
	}
	if err := edit(draft.Path); err != nil {
		return nil, advice.With(err, "nothing was changed; 'git checkpoint context edit' opens '%s' again", draft.Path)
	}
	data, err := draft.Bytes()
	if err != nil {
		return nil, err
	}
	changes := []memory.Change{}
	if !memory.IsBlank(data) {
		edited, err := draft.Parse(data)
		if err != nil {
			return nil, err
		}
		if changes, err = w.takeDraft(ctx, edited, base); err != nil {
			return nil, advice.With(err, "your text is kept in '%s'", draft.Path)
		}
	}
	return changes, errors.Join(os.RemoveAll(draft.Path), os.RemoveAll(base.Path))
}

func (w *Workspace) startDraft(draft, base memory.File) error {
	live, err := w.contextNote()
	if err != nil {
		return err
	}
	content := live
	if c, err := memory.Parse(live); err == nil {
		if err := c.Writable(); err != nil {
			return err
		}
		content = append([]byte(draftHelp), c.Draft()...)
	}
	if err := disk.WriteFile(base.Path, live, 0o600); err != nil {
		return err
	}
	return disk.WriteFile(draft.Path, content, 0o600)
}

func (w *Workspace) takeDraft(ctx context.Context, edited *memory.Context, base memory.File) ([]memory.Change, error) {
	by, err := w.author()
	if err != nil {
		return nil, err
	}
	by.Writer = memory.KeyID(by.Writer, "editor")
	before, err := base.Load()
	if err == nil {
		draft := edited
		if edited, err = memory.Merge(before); err == nil {
			_, err = edited.Edit(by, func(c *memory.Context) error { return c.Adopt(draft) })
		}
	} else {
		_, err = edited.Scrub(by, w.Redact)
	}
	if err != nil {
		return nil, err
	}

	unlock, err := w.contextFile().Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	live, err := w.Context(ctx)
	switch {
	case errors.Is(err, memory.ErrUnreadable) && before == nil:
		live = new(memory.Context) // it is what was repaired
	case err != nil:
		return nil, err
	}
	merged, err := memory.Merge(live, edited)
	if err != nil {
		return nil, fmt.Errorf("cannot take in the edit: %w", err)
	}
	return memory.Diff(live, merged), w.storeContext(ctx, merged)
}
