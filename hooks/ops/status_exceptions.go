package ops

import (
	"context"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/githook"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/skips"
)

// The kinds of exception.
const (
	IgnoredFiles       RiskKind = "ignored"
	GitHooks           RiskKind = "hooks"
	GitSettings        RiskKind = "config"
	LocalConversations RiskKind = "conversations"
	UnrescuedLosses    RiskKind = "losses"
)

// exceptions names what would go with this machine and does not count against its being safe.
func exceptions(w *workspace.Workspace, s State, audited audit) []Risk {
	a, seen := audit{risks: append([]Risk{}, audited.ignored...)}, map[string]bool{}
	for _, repo := range audited.repos {
		if seen[repo.CommonDir] {
			continue
		}
		where := repo.Root
		if seen[repo.CommonDir] = true; where == w.Root() {
			where = ""
		}
		a.add(GitHooks, where, githook.Foreign(repo))
	}
	a.risks = append(a.risks, audited.settings...)
	if u := s.Conversations; u.Count > 0 && u.Keep != "sync" {
		a.risks = append(a.risks, Risk{Kind: LocalConversations, Count: u.Count})
	}
	// What was destroyed is no longer of the repository, but of the spare's history.
	a.add(UnrescuedLosses, "", lists.Map(s.Losses, func(l LossReport) string { return l.Summary }))
	return a.risks
}

// staying counts the git settings that no resume brings, but for those that run commands. As with
// those that travel, none counts before a destination has the repository.
func (a *audit) staying(ctx context.Context, w *workspace.Workspace, stored bool) {
	var excepted audit
	seen := map[[2]string]bool{}
	for _, repo := range a.repos {
		where := repo.Root
		if where == w.Root() {
			where = ""
		}
		s, err := inventory.StayingSettings(ctx, repo)
		a.unsure(w, where, err)
		unseen := func(kinds []string) []string { // worktrees share most
			return slices.DeleteFunc(kinds, func(kind string) bool {
				known := seen[[2]string{repo.CommonDir, kind}]
				seen[[2]string{repo.CommonDir, kind}] = true
				return known
			})
		}
		if stored {
			a.add(LocalSettings, where, unseen(s.Others))
		}
		excepted.add(GitSettings, where, unseen(slices.Concat(s.Commands, s.Others)))
	}
	a.settings = excepted.risks
}

// ignoredFiles returns what git ignores in a worktree and looks made by a person,
// but for the journals that count. Preview may be nil.
func ignoredFiles(ctx context.Context, w *workspace.Workspace, taken capture.Taken, preview *private.Preview, journals []string, where string) []Risk {
	if preview == nil {
		preview = private.Survey(ctx, w.Store(), taken, w.Repo()) // it stores nothing
	}
	names, counted := slices.Concat(preview.Repos, slices.DeleteFunc(slices.Clone(preview.Kept), taken.Filtered)), skips.Whole(taken.Skipped)
	for _, passed := range preview.Passed {
		names = append(names, passed.Path)
	}
	var a audit
	a.add(IgnoredFiles, where, slices.DeleteFunc(names, func(path string) bool {
		return counted.Reason(strings.TrimSuffix(path, "/")) != "" || lists.Has(journals, path)
	}))
	return a.risks
}
