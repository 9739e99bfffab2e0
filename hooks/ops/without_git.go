package ops

import (
	"context"

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// SaveWithoutGit saves, as a step, the folder of a project that has lost its .git, if agent.save_on
// holds setting. It reports whether such saves work, and what was destroyed since the last.
func SaveWithoutGit(ctx context.Context, sp *spare.Spare, e agents.Event, setting string) (saving bool, lost loss.Loss) {
	w, _ := workspace.OpenWithoutGit(ctx, sp, e.Session) // there is no log to write to, and the hook says that nothing is saved
	if saving = w != nil && w.Config().Spare.Enabled && len(w.Config().Agent.SaveOn) > 0; !saving || !w.Config().Agent.Saves(setting) {
		return saving, lost
	}
	before, _ := sp.Recent("", 1)
	step := workspace.SaveOptions{Kind: refs.KindTool} // outside a call, as the watcher's
	if e.Kind.IsTool() {
		step.Agent, step.Session, step.Call = e.Agent, e.Session, e.Tool
	}
	if _, err := w.Save(ctx, step); err != nil {
		return false, lost
	}
	if after, _ := sp.Recent("", 1); e.Kind != agents.BeforeTool && len(before) > 0 && len(after) > 0 && after[0].Time.After(before[0].Time) {
		lost, _ = loss.BetweenStates(ctx, w.Store(), before[0], after[0]) // a rescue judges the step again
	}
	return true, lost
}

// StepWithoutGit is the watcher's SaveWithoutGit. There is no log to write to, so a failure is left to the next.
func StepWithoutGit(ctx context.Context, sp *spare.Spare) {
	if w, _ := workspace.OpenWithoutGit(ctx, sp, ""); w != nil && w.Config().Spare.Enabled {
		_, _ = w.Save(ctx, workspace.SaveOptions{Kind: refs.KindTool})
	}
}
