package capture

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// Untouched reports whether the files and the index look as the last save left them. It starts
// no process, and says no where only a save can tell. The monitor may be nil. With uncommitted,
// it says yes at once if that save found no uncommitted work.
func Untouched(ctx context.Context, s *refs.Store, monitor Monitor, uncommitted bool) bool {
	last := readRecalled(s)
	switch {
	case last == nil || len(last.Unreached) > 0 || !isConfirmed(s, last.Anchor.ID):
		return false
	case slices.ContainsFunc(last.Repos, func(path string) bool { return hasOwnFiles(s.Git, path) }):
		return false
	case uncommitted && last.Bytes == 0 && last.Index == "":
		return true
	}
	return statcache.Lstat(s.Git.IndexPath()).Stamp == last.IndexStamp && len(statcache.Scan(s.Git.Root, last.findSuspects(ctx, monitor))) == 0
}

// hasOwnFiles reports whether a nested repository has files that saves read, and that no stat
// cache holds. A submodule that is not checked out has none, nor has another worktree.
func hasOwnFiles(repo *git.Repo, path string) bool {
	entries, _ := os.ReadDir(repo.Path(path)) // one that cannot be read cannot be saved
	return len(entries) > 0 && !disk.SameFile(filepath.Dir(git.DirOf(repo.Path(path))), filepath.Join(repo.CommonDir, "worktrees"))
}

// Confirm tells Untouched that a save has returned this checkpoint. The stat cache alone
// does not prove that, since it is written while the refs move.
func Confirm(s *refs.Store, saved git.ID) {
	if !isConfirmed(s, saved) {
		_ = disk.WriteCache(confirmedPath(s), []byte(saved)) // at worst it is saved again
	}
}

func isConfirmed(s *refs.Store, id git.ID) bool {
	confirmed, _ := os.ReadFile(confirmedPath(s)) // there may be none
	return id == git.ID(confirmed) || id == s.LastCall().ID
}

func confirmedPath(s *refs.Store) string { return filepath.Join(s.Path(state.Indexes), "confirmed") }
