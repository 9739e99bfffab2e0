package ops

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/rescue"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// OtherWorktrees returns the real paths of a clone's other worktrees. It starts no process.
func OtherWorktrees(repo *git.Repo) []string {
	roots := lists.Map(git.LinkedDirs(repo.CommonDir), git.RootOf)
	if len(roots) == 0 {
		return nil
	} else if filepath.Base(repo.CommonDir) == ".git" {
		roots = append(roots, filepath.Dir(repo.CommonDir))
	}
	roots = slices.DeleteFunc(roots, func(root string) bool { return root == "" || !git.IsWorktree(root) || disk.SameFile(root, repo.Root) })
	return lists.Map(roots, disk.RealPath)
}

// RescueIn returns the command that rescues in a worktree, from any folder.
func RescueIn(root string) string {
	return "git -C " + text.Argument(text.Line(root)) + " checkpoint rescue"
}

// LossesElsewhere returns the last loss of each other worktree that has one. A rescue
// here leaves those alone, since someone else may be at work there. Each worktree that saves finds
// a loss of refs for itself, so one that is among those known is passed over.
func LossesElsewhere(ctx context.Context, repo *git.Repo, known []LossReport) (all []LossReport) {
	repeats := func(l LossReport) bool {
		listed := lists.Set(slices.Concat(lists.Map(slices.Concat(known, all), func(other LossReport) []string { return other.Refs })...))
		return len(l.Files) == 0 && !slices.ContainsFunc(l.Refs, func(ref string) bool { return !listed[ref] })
	}
	for _, root := range OtherWorktrees(repo) {
		if !disk.Exists(state.Recent.In(state.Dir(git.DirOf(root)))) { // it has never saved
			continue
		}
		there, err := workspace.Open(ctx, root)
		if err != nil { // a rescue there says why
			continue
		}
		losses, _ := rescue.Losses(ctx, there)
		if others := slices.DeleteFunc(ReportLosses(losses), repeats); len(others) > 0 {
			l := others[0]
			l.Worktree, l.Summary = root, fmt.Sprintf("%s, in another worktree; `%s` brings it back", l.Summary, RescueIn(root))
			all = append(all, l)
		}
	}
	return all
}
