package agenthook

import (
	"context"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// stepElsewhere saves, at one end of a tool call, each other worktree of the project that the call names
// or, as any script can, may reach. What fails in one is logged, and keeps no other from being saved.
func (h *handling) stepElsewhere(ctx context.Context, seen map[string]bool) {
	others := ops.OtherWorktrees(h.op.Repo())
	if len(others) == 0 {
		return
	}
	own := disk.RealPath(h.op.Root())
	dir := own
	if len(h.Dirs) == 1 {
		dir = disk.RealPath(h.Dirs[0])
	}
	named := namedWorktrees(h.Event, dir, own, others)
	var unnamed []string
	if !h.Event.Tool.File {
		others = slices.DeleteFunc(others, func(root string) bool { return slices.Contains(named, root) })
		unnamed = ops.WorktreesToSave(ctx, h.op.Repo(), others, h.Event.Tool)
	}
	for i, root := range slices.Concat(named, unnamed) {
		if seen[root] {
			continue
		}
		if err := ops.Do(ctx, nil, func(op *ops.Operation) error { return h.stepIn(ctx, op, root, i < len(named)) }); err != nil {
			logFailure(ctx, root, h.Call, err)
		}
	}
}

func (h *handling) stepIn(ctx context.Context, op *ops.Operation, root string, named bool) error {
	op.Declare(ops.Reads)
	if _, err := op.OpenForHook(ctx, root); op.Workspace == nil {
		return err
	}
	if !named { // a loss there may be anybody's act, so only the user hears of it
		return op.SaveUnnamed(ctx)
	}
	if _, err := op.SaveStep(ctx, h.Event.Agent, h.Event.Session, h.Event.Tool); err != nil || h.audience() != loss.Agent {
		return err
	}
	notice, err := op.TellOfLoss(ctx, loss.Agent, h.Event.Session)
	h.tell(strings.ReplaceAll(notice, "`git checkpoint rescue", "`"+ops.RescueIn(root)))
	return err
}

// reaches reports whether the tool call runs in a worktree or names it. The worktree may be gone.
func (h *handling) reaches(root string) bool {
	return slices.ContainsFunc(h.Dirs, func(dir string) bool {
		dir = disk.RealPath(dir)
		return dir == root || below(root, dir) || len(namedWorktrees(h.Event, dir, dir, []string{root})) > 0
	})
}
