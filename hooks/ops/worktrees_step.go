package ops

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// WorktreesToSave returns those of a clone's other worktrees that need a save at one end of a call which
// does not name them: before it those that have changed, and after it those that may have lost work.
// It starts no process.
func WorktreesToSave(ctx context.Context, repo *git.Repo, roots []string, session string, call refs.Call) []string {
	const atOnce = 4
	stores := lists.Map(roots, func(root string) *refs.Store {
		return refs.NewStore(git.Known(root, git.DirOf(root), repo.CommonDir, "", repo.SHA256))
	})
	needs := make([]bool, len(roots))
	var looking errgroup.Group
	looking.SetLimit(atOnce)
	for i, store := range stores {
		looking.Go(func() error { needs[i] = needsSave(ctx, store, session, call); return nil })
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

func needsSave(ctx context.Context, store *refs.Store, session string, call refs.Call) bool {
	// What changes during another agent's call there is that call's, and its own hook follows.
	if last := store.LastCall(); call.After && last.Agent != "" && last.Session != session && !last.Call.After && clock.Now().Sub(last.Time) < steps.LongestCall {
		return false
	}
	if capture.Untouched(ctx, store, watch.HomeOf(store).Monitor(), call.After) && private.Untouched(store) {
		return false
	}
	return !disk.Held(store.Path(state.WorktreeLock)) // whoever holds it is saving
}

// SaveUnnamed is SaveStep in a worktree that the call does not name. The step is no agent's, so that
// it begins no turn there. One after the call has the call, as the cause of what was lost, unless
// a checkpoint shows that someone has been at work there since the call began.
func (op *Operation) SaveUnnamed(ctx context.Context, session string, call refs.Call) error {
	if !call.After || capture.Unconfirmed(op.Store()) {
		session, call = "", refs.Call{}
	}
	saved, err := op.SaveStep(ctx, "", session, call)
	if err == nil {
		capture.Confirm(op.Store(), saved.ID)
	}
	return err
}
