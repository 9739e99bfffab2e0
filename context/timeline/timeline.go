// Package timeline puts the row of checkpoints to use: it takes one step back
// out, finds the one that broke a command or wrote a line, and turns checkpoints
// into a branch or a bundle.
//
// It is not stable API, and may change in any release.
package timeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
)

// Author is the agent that was at work, and what it had been asked. It is zero
// for changes made between turns.
type Author struct {
	Agent  string `json:"agent"`
	Prompt string `json:"prompt"`
}

// Step is a checkpoint, with who made its changes.
type Step struct {
	refs.Checkpoint
	By Author
}

type worktree struct{ writer, name string }

func worktreeOf(cp refs.Checkpoint) worktree { return worktree{cp.Writer, cp.Worktree} }

// Steps says who made the changes of each of the checkpoints, which are newest
// first. What the watcher saves during a turn belongs to that turn. A checkpoint
// saved at a prompt holds what came before the prompt.
func Steps(checkpoints []refs.Checkpoint) []Step {
	steps := make([]Step, len(checkpoints))
	open := map[worktree]refs.Label{} // the turn under way
	for i, cp := range slices.Backward(checkpoints) {
		steps[i].Checkpoint = cp
		turn, begun := open[worktreeOf(cp)]
		own := begun && turn.Agent == cp.Agent && turn.Session == cp.Session
		switch {
		case own, begun && (cp.Agent == "" || cp.Kind == refs.KindPrompt):
			steps[i].By = Author{turn.Agent, turn.Message}
		case cp.Kind == refs.KindTurn:
			steps[i].By = Author{cp.Agent, cp.Message}
		case cp.Kind != refs.KindPrompt:
			steps[i].By.Agent = cp.Agent
		}
		// A turn that never reports its end lasts until the next prompt.
		if cp.Kind == refs.KindPrompt {
			open[worktreeOf(cp)] = cp.Label
		} else if cp.Kind == refs.KindTurn && own {
			delete(open, worktreeOf(cp))
		}
	}
	return steps
}

// Title returns what best says why the checkpoint's changes were made.
func (s Step) Title() string {
	switch {
	case !s.Kind.Automatic():
		return cmp.Or(s.Message, s.By.Prompt)
	case s.Kind == refs.KindPrompt, s.Kind == refs.KindRun: // their messages tell what came next
		return s.By.Prompt
	}
	return cmp.Or(s.By.Prompt, s.Message)
}

// leadingTo returns the steps that led to a checkpoint, or with the zero one to
// the present, oldest first. It follows a resume to where the work came from.
func leadingTo(ctx context.Context, w *workspace.Workspace, last refs.Checkpoint) ([]Step, error) {
	all, err := w.Store().List(ctx, refs.Filter{Match: func(cp refs.Checkpoint) bool {
		return cp.ID == last.ID || cp.Kind != refs.KindSafety && (last.ID == "" || cp.Ref < last.Ref)
	}})
	if err != nil {
		return nil, err
	}
	follows := w.Store().Here()
	if last.ID != "" {
		follows = func(cp refs.Checkpoint) bool { return cp.ID == last.ID }
	}
	var steps []Step
	for i, step := range Steps(all) {
		if !follows(step.Checkpoint) {
			continue
		}
		steps = append(steps, step)
		from := worktreeOf(step.Checkpoint)
		if step.Kind == refs.KindResume {
			older := all[i+1:]
			elsewhere := func(cp refs.Checkpoint) bool { return cp.Writer != step.Writer }
			if j := slices.IndexFunc(older, func(cp refs.Checkpoint) bool { return elsewhere(cp) && cp.Tree == step.Tree }); j >= 0 {
				from = worktreeOf(older[j])
			}
		}
		follows = func(cp refs.Checkpoint) bool { return worktreeOf(cp) == from }
	}
	slices.Reverse(steps)
	return steps, nil
}
