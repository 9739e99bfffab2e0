package loss

import (
	"context"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// Save is a worktree at one moment. The present state is one with no ID.
type Save struct {
	refs.Checkpoint
	Beside
	inEdit bool // it was made while an edit tool ran
}

// Beside is what the spare has of a save besides its checkpoint. See spare.State.
type Beside struct {
	Inventory git.ID `json:"inventory,omitempty"`
	Private   git.ID `json:"private,omitempty"`
}

func besideOf(s spare.State) Beside { return Beside{Inventory: s.Inventory, Private: s.Private} }

// Point is how a Loss remembers a Save.
type Point struct {
	Checkpoint git.ID    `json:"checkpoint"`
	Order      time.Time `json:"order"`
	Restored   bool      `json:"restored,omitempty"` // it is what that safety checkpoint's restore led to
	Beside
}

func (s Save) point() Point {
	return Point{Checkpoint: s.ID, Order: s.Order(), Restored: s.Result != "" && s.Result == s.Tree, Beside: s.Beside}
}

// restored returns the state to which a safety checkpoint's restore led.
func (s Save) restored() Save {
	s.Tree, s.Index = s.Result, ""
	return s
}

// edits reports whether the step that ends here was one call of an edit tool, or a part of one.
func (s Save) edits() bool { return s.inEdit || s.Call.After && s.Call.File }

// source is where saves are read.
type source struct {
	*refs.Store              // it sees the spare's objects too, so nothing is written through it
	spare       *spare.Spare // nil if there is none
}

func sourceOf(store *refs.Store) source {
	sp, err := spare.Open(store.Git)
	if err != nil {
		return source{Store: store}
	}
	return source{Store: refs.NewStore(store.Git.Seeing(sp.Git.ObjectDir)), spare: sp}
}

// cursor marks the newest save that has been judged.
type cursor struct {
	Order time.Time `json:"order"`
	State time.Time `json:"state,omitzero"` // the Time of the spare's newest state
	Beside
}

// savesSince returns this worktree's saves from the one at a cursor, oldest first, and moves the cursor on.
func (src source) savesSince(ctx context.Context, at *cursor) ([]Save, error) {
	// The states come first, so that each finds its checkpoint.
	states, err := src.statesSince(*at)
	if err != nil {
		return nil, err
	}
	found, err := src.TimelineSince(ctx, at.Order)
	found = slices.DeleteFunc(found[:min(len(found), mostSteps)], func(cp refs.Checkpoint) bool { return cp.Kind == refs.KindImport })
	if err != nil || len(found) == 0 {
		return nil, err
	}
	var saves []Save
	for i, cp := range slices.Backward(found) {
		save, judged := Save{Checkpoint: cp, Beside: at.Beside}, cp.Order().Equal(at.Order)
		saves, at.Order = append(saves, save), cp.Order()
		// A save's state is logged just after it, and a later one may follow with no new checkpoint.
		for ; len(states) > 0 && (i == 0 || states[0].Time.Before(found[i-1].Time)); states = states[1:] {
			state := states[0]
			if at.State = state.Time; besideOf(state) == at.Beside {
				continue
			}
			at.Beside = besideOf(state)
			if !judged && (state.Time.Before(cp.Time) || state.Checkpoint == cp.ID && state.Label.Kind == cp.Kind && state.Label.Call == cp.Call) {
				saves[len(saves)-1].Beside, judged = at.Beside, !state.Time.Before(cp.Time)
				continue
			}
			if cp.Kind == refs.KindSafety && cp.Result != "" {
				save = save.restored()
			}
			save.Label, save.Time, save.Beside, judged = state.Label, state.Time, at.Beside, true
			saves = append(saves, save)
		}
	}
	markEdits(saves)
	return saves, nil
}

// markEdits finds the saves that the watcher made while an edit tool ran.
func markEdits(saves []Save) {
	began := -1
	for i, save := range saves {
		if save.Call.Tool == "" || save.Call.Tool == OwnTool {
			continue
		}
		if began >= 0 && save.Call.After && save.Session == saves[began].Session {
			for j := began + 1; j < i; j++ {
				saves[j].inEdit = save.Call.File
			}
		}
		if began = i; save.Call.After {
			began = -1
		}
	}
}

// statesSince returns this worktree's states after the one at a cursor, oldest first.
func (src source) statesSince(at cursor) ([]spare.State, error) {
	for n := 4; src.spare != nil; n *= 8 {
		states, err := src.spare.Recent(src.Worktree(), n)
		if i := slices.IndexFunc(states, func(s spare.State) bool { return s.Time.Equal(at.State) && besideOf(s) == at.Beside }); i >= 0 {
			states = states[:i]
		} else if len(states) == n && n < mostSteps {
			continue
		} else { // the log has been thinned or rewritten
			states = slices.DeleteFunc(states, func(s spare.State) bool { return !s.Time.After(at.State) })
		}
		slices.Reverse(states)
		return states, err
	}
	return nil, nil
}

// load returns the save that a loss remembers.
func (src source) load(ctx context.Context, p Point) (Save, error) {
	found, err := src.Read(ctx, p.Checkpoint)
	if err != nil {
		return Save{}, err
	}
	save := Save{Checkpoint: found[0], Beside: p.Beside}
	if p.Restored {
		save = save.restored()
	}
	return save, save.Supported()
}
