package workspace

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/internal/clue"
	"github.com/git-checkpoint/git-checkpoint/context/ledger"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
)

// saveWithRuns is capture.Save that enters runs in the ledger, for a new checkpoint in the
// same transaction. A ledger that cannot be written holds up no save.
func (w *Workspace) saveWithRuns(ctx context.Context, opts capture.Options, draft refs.Draft, runs []memory.Run) (saved Saved, err error) {
	joint, tried, newest := draft, false, ""
	if len(runs) > 0 {
		opts.Taken = func(taken capture.Taken) { newest = taken.Newest() }
		joint.Notes = func(x *refs.Session, cp refs.Checkpoint) ([]refs.NoteEdit, error) {
			tried = true
			return enterRuns(x, cp, newest, runs)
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
		edit.Notes, err = enterRuns(x, saved.Checkpoint, newest, runs)
		return err
	})
	if len(edit.Notes) > 0 {
		saved.Unrecorded = w.store.Apply(ctx, edit)
	}
	return saved, nil
}

// enterRuns returns the ledger's edit for runs on a checkpoint's files. It leaves out a run if
// a file has been written since, as the user or another agent may have done, and doubts a pass if
// one was touched once it had started. Newest is as in capture.Taken.
func enterRuns(x *refs.Session, cp refs.Checkpoint, newest string, runs []memory.Run) ([]refs.NoteEdit, error) {
	var written, touched time.Time
	touch := func(path string) {
		// A time to come is from a clock that has been put back since.
		if at := capture.Touched(x.Git.Path(path)); at.After(touched) && !at.After(clock.Real()) {
			touched = at.Truncate(time.Millisecond)
		}
	}
	if newest != "" {
		touch(newest)
	}
	err := x.OpenTree(cp.Tree).EachUnlike(x.OpenTree(cp.Base), func(path string) {
		if info, err := os.Lstat(x.Git.Path(path)); err == nil && info.ModTime().After(written) {
			written = info.ModTime()
		}
		if !clue.NamedAsOutput(path) { // newest stands for those that are tracked
			touch(path)
		}
	})
	// Transcripts give times to the millisecond.
	written = written.Truncate(time.Millisecond)
	if runs = slices.DeleteFunc(slices.Clone(runs), func(r memory.Run) bool { return written.After(r.Time) }); err != nil || len(runs) == 0 {
		return nil, err
	}
	return []refs.NoteEdit{ledger.Edit(cp.ID, func(record *memory.Record) {
		for _, r := range runs {
			if r.Proves() && !r.Started.IsZero() && touched.After(r.Started) {
				r.Doubt = memory.FilesChanged
			}
			record.AddRun(r)
		}
	})}, nil
}
