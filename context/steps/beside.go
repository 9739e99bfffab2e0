package steps

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// Beside reads what a worktree's saves found beside their checkpoints: the stash list
// and the private files. Only the spare knows those, so without one there are none.
type Beside struct {
	spare   *spare.Spare
	states  func() map[git.ID][]spare.State // by checkpoint, oldest first; the newest of all is under ""
	stashes map[git.ID][]git.ID             // by inventory
	present func() ([]git.Stash, error)
	stashed map[git.ID]bool // by the turns that have been read
}

// NewBeside returns a Beside for turns that are taken back together. It reads nothing yet.
func NewBeside(ctx context.Context, store *refs.Store) *Beside {
	b := &Beside{stashes: map[git.ID][]git.ID{}, stashed: map[git.ID]bool{}}
	b.states = sync.OnceValue(func() map[git.ID][]spare.State {
		var err error
		if b.spare, err = spare.Open(store.Git); err != nil {
			return nil
		}
		all, _ := b.spare.Recent(store.Worktree(), math.MaxInt) // status reports a spare that cannot be read
		states := map[git.ID][]spare.State{"": all[:min(1, len(all))]}
		for _, s := range slices.Backward(all) {
			states[s.Checkpoint] = append(states[s.Checkpoint], s)
		}
		return states
	})
	b.present = sync.OnceValues(func() ([]git.Stash, error) {
		if top, err := store.Git.Resolve(ctx, git.StashRef); top == "" {
			return nil, err
		}
		return store.Git.Stashes(ctx)
	})
	return b
}

// ends returns what the saves at both ends of a step found, or zero states if one is not known.
func (b *Beside) ends(step *Step) (before, after spare.State) {
	if before, after = b.at(*step.previous), b.at(step.Checkpoint); before.Checkpoint == "" || after.Checkpoint == "" {
		return spare.State{}, spare.State{}
	}
	return before, after
}

// at returns what a save found. One that found nothing new has no state of its own.
func (b *Beside) at(cp refs.Checkpoint) (found spare.State) {
	for i, s := range b.states()[cp.ID] {
		if s.Time.Before(cp.Time) {
			found = s
			continue
		}
		if i == 0 || s.Label.Kind == cp.Kind && s.Label.Session == cp.Session && s.Label.Call == cp.Call {
			found = s
		}
		break
	}
	return found
}

// stashesIn returns the stash list of a state, newest first.
func (b *Beside) stashesIn(ctx context.Context, s spare.State) []git.ID {
	ids, known := b.stashes[s.Inventory]
	if !known && s.Inventory != "" {
		inv, _ := b.spare.Inventory(ctx, s) // status reports a spare that cannot be read
		for _, stash := range inv.Stashes {
			ids = append(ids, stash.ID)
		}
		b.stashes[s.Inventory] = ids
	}
	return ids
}
