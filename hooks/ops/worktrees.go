package ops

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/rescue"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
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

// storeAt returns the store of one of OtherWorktrees. It starts no process.
func storeAt(repo *git.Repo, root string) *refs.Store {
	return refs.NewStore(git.Known(root, git.DirOf(root), repo.CommonDir, "", repo.SHA256))
}

// savedWorktrees leaves out those of OtherWorktrees that have never saved.
func savedWorktrees(repo *git.Repo) []string {
	return slices.DeleteFunc(OtherWorktrees(repo), func(root string) bool { return !disk.Exists(state.Recent.In(state.Dir(git.DirOf(root)))) })
}

// TellOfLossesElsewhere is loss.TellFromOutside for each other worktree, a line each.
func TellOfLossesElsewhere(ctx context.Context, repo *git.Repo, session string) (notices string, err error) {
	for _, root := range savedWorktrees(repo) {
		notice, failure := loss.TellFromOutside(ctx, storeAt(repo, root), session, RescueIn(root))
		notices, err = strings.TrimSpace(notices+"\n"+notice), errors.Join(err, failure)
	}
	return notices, err
}

// LossesElsewhere returns the last loss of each other worktree that has one, apart from those that are
// known. A rescue here leaves them alone, since someone else may be at work there.
func LossesElsewhere(ctx context.Context, repo *git.Repo, known []LossReport) []LossReport {
	all := slices.Clone(known)
	for _, root := range savedWorktrees(repo) {
		if there, err := workspace.Open(ctx, root); err == nil { // else a rescue there says why
			losses, _ := rescue.Losses(ctx, there)
			all = withLastLoss(all, root, losses)
		}
	}
	return all[len(known):]
}

// withLastLoss adds the last of another worktree's losses to those that are known. Several
// worktrees can find one loss of refs, so one that is among them is passed over.
func withLastLoss(known []LossReport, root string, losses []loss.Loss) []LossReport {
	listed := lists.Set(slices.Concat(lists.Map(known, func(l LossReport) []string { return l.Refs })...))
	for _, l := range ReportLosses(losses) {
		if len(l.Files) > 0 || slices.ContainsFunc(l.Refs, func(ref string) bool { return !listed[ref] }) {
			l.Worktree, l.Summary = root, fmt.Sprintf("%s, in another worktree; `%s` brings it back", l.Summary, RescueIn(root))
			return append(known, l)
		}
	}
	return known
}
