package private

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/rules"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// mostRuled is how many paths a worktree remembers before it forgets those that are gone.
const mostRuled = 5000

// Ruled holds the files, and folders with a slash, that an ignore rule makes or made private.
// A rule can go with a checkout or a wreck, which is no wish to send what it covered. A path
// stays when it is deleted, since a stash may hold it. The keys are quoted.
type Ruled map[string]bool

// ReadRuled returns those of all worktrees.
func ReadRuled(s *refs.Store) Ruled {
	all := Ruled{}
	for _, dir := range s.StateDirs() {
		one, _ := disk.ReadJSON[[]string](state.Ruled.In(dir)) // a worktree may have none
		maps.Copy(all, lists.Set(one))
	}
	return all
}

// Covering returns those that are a path or a folder above it, outermost first and with no slash.
func (r Ruled) Covering(path string) []string {
	return slices.DeleteFunc(append(worktree.FoldersAbove(path), path), func(name string) bool {
		return !r[git.Quote(name+"/")] && (name != path || !r[git.Quote(name)])
	})
}

// Ignored returns those that git ignores now, named as by Covering.
func (r Ruled) Ignored(ctx context.Context, repo *git.Repo) (map[string]bool, error) {
	var paths []string
	for quoted := range r {
		path, err := git.Unquote(quoted)
		if path = strings.TrimSuffix(path, "/"); err == nil && worktree.BlockedAbove(repo.Root, path) == "" { // git refuses a path beyond a link
			paths = append(paths, path)
		}
	}
	return repo.Ignored(ctx, paths)
}

// noteRuled adds the paths that a rule makes private now. It forgets those whose line has just
// gone from info/exclude, since no checkout does that, but only an edit.
func (k *keeper) noteRuled() error {
	file := k.store.Path(state.Ruled)
	old, _ := disk.ReadJSON[[]string](file) // one that is damaged is begun anew
	before, after := rules.Parse(k.old.Excludes, false), rules.Parse(k.next.Excludes, false)
	// The last set is from the spare, which outlasts the file when .git is made again.
	now := slices.DeleteFunc(slices.Concat(old, lists.Map(k.old.Set.ruled(nil), git.Quote)), func(quoted string) bool {
		key, _ := git.Unquote(quoted)
		path, isDir := strings.CutSuffix(key, "/")
		return path == "" || before.Match(path, isDir) == rules.Exclude && after.Match(path, isDir) != rules.Exclude ||
			len(old) > mostRuled && !disk.Exists(k.repo.Path(path))
	})
	if now = lists.Sorted(append(now, lists.Map(k.next.Set.ruled(lists.Set(k.entered)), git.Quote)...)); slices.Equal(now, old) {
		return nil
	}
	return disk.CacheJSON(file, now)
}

// ruled returns the set's paths that a rule makes private. Folders are the left-out ones:
// each that holds such a file stands for later ones too.
func (s Set) ruled(folders map[string]bool) (paths []string) {
	for _, f := range s.Files {
		if (f.Reason == refs.ReasonIgnored || f.Reason == refs.ReasonExcluded) && s.RepoOf(f.Path).Path == "" {
			paths = append(paths, f.Path)
			for _, folder := range worktree.FoldersAbove(f.Path) {
				if folders[folder] {
					paths = append(paths, folder+"/")
				}
			}
		}
	}
	for _, repo := range s.Repos {
		paths = append(paths, repo.Path+"/")
	}
	for _, p := range s.Passed {
		if p.Limit == LimitSmall || p.Limit == LimitRepos || p.Limit == LimitCrowd && strings.HasSuffix(p.Path, "/") {
			paths = append(paths, p.Path)
		}
	}
	return paths
}
