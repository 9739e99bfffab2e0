package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/ledger"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// saveWithRuns is capture.Save that enters runs in the ledger, for a new checkpoint in the
// same transaction. A ledger that cannot be written holds up no save.
func (w *Workspace) saveWithRuns(ctx context.Context, opts capture.Options, draft refs.Draft, runs []memory.Run) (saved Saved, err error) {
	joint, tried := draft, false
	if len(runs) > 0 {
		joint.Notes = func(x *refs.Session, cp refs.Checkpoint) ([]refs.NoteEdit, error) {
			tried = true
			return enterRuns(x, cp, runs)
		}
	}
	if saved.Checkpoint, saved.New, err = capture.Save(ctx, w.store, opts, joint); saved.New || len(runs) == 0 {
		return saved, err
	} else if err != nil && tried {
		saved.Checkpoint, saved.New, err = capture.Save(ctx, w.store, opts, draft)
	}
	if err != nil {
		return saved, err
	}
	var edit refs.Edit
	saved.Unrecorded = w.store.Within(ctx, func(x *refs.Session) (err error) {
		edit.Notes, err = enterRuns(x, saved.Checkpoint, runs)
		return err
	})
	if len(edit.Notes) > 0 {
		saved.Unrecorded = w.store.Apply(ctx, edit)
	}
	return saved, nil
}

// enterRuns returns the ledger's edit for runs on a checkpoint's files. It leaves out a run if
// a file has been written since, as the user or another agent may have done, and doubts a pass if
// git stashed, reset or switched once it had started.
func enterRuns(x *refs.Session, cp refs.Checkpoint, runs []memory.Run) ([]refs.NoteEdit, error) {
	var written time.Time
	err := x.OpenTree(cp.Tree).EachUnlike(x.OpenTree(cp.Base), func(path string) {
		if info, err := os.Lstat(x.Git.Path(path)); err == nil && info.ModTime().After(written) {
			written = info.ModTime()
		}
	})
	// Transcripts give times to the millisecond.
	written = written.Truncate(time.Millisecond)
	if runs = slices.DeleteFunc(slices.Clone(runs), func(r memory.Run) bool { return written.After(r.Time) }); err != nil || len(runs) == 0 {
		return nil, err
	}
	return []refs.NoteEdit{ledger.Edit(cp.ID, func(record *memory.Record) {
		for _, r := range runs {
			if r.Proves() && !r.Started.IsZero() && movedDuring(x.Git, r) {
				r.Doubt = memory.FilesChanged
			}
			record.AddRun(r)
		}
	})}, nil
}

// movedDuring reports whether git has put other files in the worktree while a run lasted.
func movedDuring(repo *git.Repo, r memory.Run) bool {
	return slices.ContainsFunc([]string{"ORIG_HEAD", "HEAD"}, func(name string) bool {
		at := capture.Touched(filepath.Join(repo.GitDir, name)).Truncate(time.Millisecond)
		return at.After(r.Started) && !at.After(r.Time)
	})
}
