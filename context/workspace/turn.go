package workspace

import (
	"context"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
)

// Turn is what an agent did in answer to one prompt.
type Turn struct {
	refs.Label // its prompt, agent and session
	Before     refs.Checkpoint
	After      refs.Checkpoint // has no ID while the turn is under way, or was the last and cut off
}

// turns returns this worktree's agent turns that changed files, newest first.
func (w *Workspace) turns(ctx context.Context) ([]Turn, error) {
	here := w.store.Here()
	all, err := w.store.List(ctx, refs.Filter{Match: func(cp refs.Checkpoint) bool { return here(cp) && cp.Kind != refs.KindSafety }})
	if err != nil {
		return nil, err
	}
	slices.Reverse(all)
	var turns []Turn
	open := map[string]int{} // by session: a turn that has begun
	var mark refs.Checkpoint // where a turn began whose prompt was not saved
	for i, cp := range all {
		if cp.Kind != refs.KindPrompt && cp.Kind != refs.KindTurn {
			continue
		}
		at, begun := open[cp.Session]
		delete(open, cp.Session)
		switch {
		case cp.Kind == refs.KindTurn && begun:
			turns[at].After = cp
		case cp.Kind == refs.KindTurn && (mark.ID != "" || i > 0):
			if mark.ID == "" {
				mark = all[i-1]
			}
			turns = append(turns, Turn{Label: cp.Label, Before: mark, After: cp})
		case cp.Kind == refs.KindPrompt:
			// A turn that never reports its end lasts until the next prompt.
			if last := len(turns) - 1; last >= 0 && turns[last].After.ID == "" {
				turns[last].After = cp
			}
			open[cp.Session], turns = len(turns), append(turns, Turn{Label: cp.Label, Before: cp})
		}
		mark = cp
	}
	for i := range turns {
		if turns[i].After.ID == "" {
			if turns[i].After.Snapshot, err = w.Capture(ctx); err != nil {
				return nil, err
			}
		}
	}
	slices.Reverse(turns)
	return slices.DeleteFunc(turns, func(t Turn) bool { return t.Before.SameFiles(t.After.Snapshot) }), nil
}

// IsTurn reports whether a checkpoint's name is "turn" or "turn~N".
func IsTurn(name string) bool {
	word, _ := splitSteps(name)
	return word == nameTurn
}

// Turn returns the turn that "turn" or "turn~N" names.
func (w *Workspace) Turn(ctx context.Context, name string) (Turn, error) {
	turns, err := w.turns(ctx)
	switch word, back := splitSteps(name); {
	case err != nil:
		return Turn{}, err
	case len(turns) == 0:
		return Turn{}, notFound(name, "no agent turn has changed files here; 'git checkpoint agent add <name>' has each turn saved")
	case word != nameTurn || back >= len(turns):
		return Turn{}, notFound(name, "the earliest turn that changed files is turn~%d", len(turns)-1)
	default:
		return turns[back], nil
	}
}
