package private

import (
	"context"
	"maps"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/rules"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// Ruled holds the files, and folders with a slash, that an ignore rule makes or made private.
// A rule can go with a checkout or a wreck, which is no wish to send what it covered.
// The keys are quoted, and a value is true if the path has outlasted its rule.
type Ruled map[string]bool

// ReadRuled returns those of all worktrees.
func ReadRuled(s *refs.Store) Ruled {
	all := Ruled{}
	for _, dir := range s.StateDirs() {
		one, _ := disk.ReadJSON[Ruled](state.Ruled.In(dir)) // a worktree may have none
		maps.Copy(all, one)
	}
	return all
}

// Covering returns the path itself or the outermost folder above it that is among them, or "".
func (r Ruled) Covering(path string) string {
	if _, ok := r[git.Quote(path)]; ok {
		return path
	}
	for _, folder := range append(worktree.FoldersAbove(path), path) {
		if _, ok := r[git.Quote(folder+"/")]; ok {
			return folder
		}
	}
	return ""
}

// Exempt returns those whose rule no checkout can have taken, named as by Covering. Git
// ignores them still, or their line has gone from info/exclude, which only an edit does.
func (r Ruled) Exempt(ctx context.Context, repo *git.Repo) (map[string]bool, error) {
	inv, err := inventory.Read(ctx, repo)
	if err != nil {
		return nil, err
	}
	var released, asked []string
	dropped := rules.Parse(inv.DroppedExcludes, false)
	for quoted := range r {
		key, err := git.Unquote(quoted)
		switch path, isDir := strings.CutSuffix(key, "/"); {
		case err != nil:
		case dropped.Match(path, isDir) == rules.Exclude:
			released = append(released, path)
		case worktree.BlockedAbove(repo.Root, path) == "": // git refuses a path beyond a link
			asked = append(asked, path)
		}
	}
	found, err := repo.Ignored(ctx, asked)
	maps.Copy(found, lists.Set(released))
	return found, err
}

// noteRuled records a set's. Folders are the left-out ones: each that holds a private file stands
// for later ones too. What was deleted while its rule stands can be in no checkpoint, and is forgotten.
func noteRuled(ctx context.Context, s *refs.Store, set Set, folders []string) error {
	now, file := Ruled{}, s.Path(state.Ruled)
	old, _ := disk.ReadJSON[Ruled](file) // one that is damaged is begun anew
	for _, path := range set.ruled(lists.Set(folders)) {
		now[git.Quote(path)] = old[git.Quote(path)]
	}
	var deleted []string
	for quoted, outlasted := range old {
		path, err := git.Unquote(quoted)
		if _, still := now[quoted]; still || err != nil {
			continue
		}
		if now[quoted] = true; !outlasted && !disk.Exists(s.Git.Path(path)) {
			deleted = append(deleted, path)
		}
	}
	ignored, _ := s.Git.Ignored(ctx, deleted) // without an answer they stay
	for path := range ignored {
		delete(now, git.Quote(path))
	}
	if maps.Equal(now, old) {
		return nil
	}
	return disk.CacheJSON(file, now)
}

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
