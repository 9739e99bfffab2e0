package refs

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Readmit takes back Exclude.
func (s *Store) Readmit(name string) error {
	unlock, err := lockInTime(context.Background(), s.excludeFile()+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	paths, err := s.excludedPaths()
	if err != nil || !slices.Contains(paths, name) {
		return err
	}
	var data []byte
	for _, path := range paths {
		if path != name {
			data = append(append(data, git.Quote(path)...), '\n')
		}
	}
	return disk.WriteFile(s.excludeFile(), data, 0o644)
}

// StateDirs returns the WorktreeDir of each of the clone's worktrees that has one.
func (s *Store) StateDirs() []string {
	dirs := []string{s.Dir}
	linked := filepath.Join(s.Git.CommonDir, "worktrees")
	entries, _ := os.ReadDir(linked) // most clones have none
	for _, entry := range entries {
		dirs = append(dirs, filepath.Join(linked, entry.Name(), filepath.Base(s.Dir)))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !disk.Exists(dir) })
}

// ForgetCaches waits for the save or restore that is under way in each worktree,
// and makes the next one there look at every file afresh.
func (s *Store) ForgetCaches(ctx context.Context) error {
	for _, dir := range s.StateDirs() {
		there := Store{Git: s.Git, Dir: s.Dir, WorktreeDir: dir}
		unlock, err := disk.Lock(ctx, there.worktreeLock())
		if err != nil {
			return err
		}
		there.forgetCache()
		unlock()
	}
	return nil
}
