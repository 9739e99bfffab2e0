package ops

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// WorktreesToSave returns those of a clone's other worktrees that need a save at one end of a call which
// does not name them: before it those that have changed, and after it those that may have lost work.
// It starts no process.
func WorktreesToSave(ctx context.Context, repo *git.Repo, roots []string, call refs.Call) []string {
	const atOnce = 4
	stores := lists.Map(roots, func(root string) *refs.Store { return storeAt(repo, root) })
	needs := make([]bool, len(roots))
	var looking errgroup.Group
	looking.SetLimit(atOnce)
	for i, store := range stores {
		looking.Go(func() error { needs[i] = needsSave(ctx, store, call); return nil })
	}
	_ = looking.Wait() // none fails
	var found []string
	for i, root := range roots {
		if needs[i] {
			found = append(found, root)
		}
	}
	return found
}

func needsSave(ctx context.Context, store *refs.Store, call refs.Call) bool {
	if capture.Untouched(ctx, store, watch.HomeOf(store).Monitor(), call.After) && private.Untouched(store) {
		return false
	}
	return !disk.Held(store.Path(state.WorktreeLock)) // whoever holds it is saving
}

// SaveUnnamed is SaveStep in a worktree that the call does not name. Nothing shows that the call
// made the changes there, so the step is nobody's, as the watcher's are.
func (op *Operation) SaveUnnamed(ctx context.Context) error {
	saved, err := op.SaveStep(ctx, "", "", refs.Call{})
	if err == nil {
		capture.Confirm(op.Store(), saved.ID)
	}
	return err
}
