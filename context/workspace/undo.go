package workspace

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-checkpoint/git-checkpoint/context/ledger"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
)

// Undo takes back the last restore, revert, apply or resume, even one that was cut off.
// It touches only the paths that this changed, and keeps later edits to them, but for
// those that it names in Replaced. Called again, it redoes it.
func (w *Workspace) Undo(ctx context.Context, dryRun bool) (Restored, error) {
	journal, err := restore.ReadJournal(w.store)
	if err != nil {
		return Restored{}, err
	}
	if journal.Safety == "" {
		return Restored{}, advice.With(errors.New("nothing to undo: there has been no restore, revert or resume in this worktree"),
			"to take back edits, use 'git checkpoint restore'")
	}
	records, err := w.Ledger(ctx)
	if err != nil {
		return Restored{}, err
	}
	safety, err := lookUp(ctx, w.store, string(ledger.AfterPurges(records, journal.Safety)))
	if err != nil {
		return Restored{}, advice.With(fmt.Errorf("cannot undo the %s: its safety checkpoint is gone: %w", journal.Action, err),
			"safety checkpoints last a week; 'git checkpoint list --all' shows what is saved")
	}
	opts := RestoreOptions{Action: "undo", DryRun: dryRun, FilesOnly: !journal.Context}
	if journal.Undone {
		opts.Action = "redo"
	}
	if journal.Action == "apply" && journal.Context {
		before, err := w.ContextAt(ctx, safety)
		if err != nil {
			return Restored{}, err
		}
		opts.FilesOnly, opts.Recontext = true, func(c *memory.Context) { c.UndoBring(before, safety.Task) }
	}
	later := &laterEdits{store: w.store, journal: journal, paths: journal.Paths, safety: safety, merged: map[string]bool{}}
	if err := later.mergePrivate(ctx); err != nil {
		return Restored{}, fmt.Errorf("cannot keep the later edits of private files, so nothing was changed: %w", err)
	}
	opts.Derive = later.derive
	return w.restore(ctx, safety, opts, later)
}

// Interrupted returns an error that describes a restore which was cut off, or nil.
func (w *Workspace) Interrupted() error {
	journal, cut := restore.Interrupted(w.store)
	if !cut {
		return nil
	}
	what, again := journal.Action, "run it again to finish it, or 'git checkpoint undo' to take it back"
	if journal.Undone {
		what, again = "undo of the "+what, "'git checkpoint undo' goes back to before it"
	}
	return advice.With(fmt.Errorf("the %s of %s was cut off, so the files may be a mixture", what, journal.Checkpoint.Short()), "%s", again)
}
