package timeline

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// scratch is a worktree outside the project, in which one snapshot after another is tried.
type scratch struct {
	store *refs.Store
	with  []string // paths of the user's worktree to bring along
	top   string   // the temporary folder around it
	leave func()   // gives up the claim on top
	repo  *git.Repo
	holds refs.Snapshot
	files map[string]stamp // as they were checked out

	copies []string        // files of the user's worktree that checkpoints lack, to add to each snapshot
	made   map[string]bool // the paths that trials which passed have added
}

// stamp tells whether a command has touched a file.
type stamp struct {
	mode     fs.FileMode
	size     int64
	modified time.Time
}

// show makes the scratch worktree hold a snapshot and nothing else, and returns its root.
func (s *scratch) show(ctx context.Context, snapshot refs.Snapshot) (root string, err error) {
	if s.top != "" && (len(s.copies) > 0 || !s.tidy()) { // a copy may stand where this snapshot has a file
		s.remove()
	}
	if s.top == "" {
		if err := s.create(); err != nil {
			return "", err
		}
		// Some tools take a project's name from its folder.
		if s.repo, err = s.store.Git.Borrow(ctx, filepath.Join(s.top, filepath.Base(s.store.Git.Root))); err != nil {
			return "", err
		}
	}
	if _, err := restore.CheckOut(ctx, s.store, s.repo.Root, s.holds, snapshot); err != nil {
		return "", err
	}
	s.holds, s.files = snapshot, map[string]stamp{}
	top, err := os.OpenRoot(s.repo.Root)
	if err != nil {
		return "", err
	}
	defer func() { _ = top.Close() }()
	if err := s.copyLeftOut(ctx, top); err != nil {
		return "", err
	}
	for _, path := range s.with {
		if err := top.RemoveAll(path); err != nil {
			return "", err
		}
	}
	s.walk(func(path string, now stamp) bool { s.files[path] = now; return true })
	if err := s.bringWith(top); err != nil {
		return "", err
	}
	if snapshot.Base != "" {
		if err := s.repo.SetHead(ctx, git.Head{Commit: snapshot.Base}, "git checkpoint bisect"); err != nil {
			return "", err
		}
	}
	return s.repo.Root, s.repo.Index().Reset(ctx, snapshot.Staged())
}

// create makes the temporary folder, and claims it by a lock of the same name in
// the git directory. A claim that nobody holds was left by a bisect that was
// killed, so its folder goes.
func (s *scratch) create() error {
	const prefix = "git-checkpoint-bisect-"
	claims := s.store.Path(state.Bisect)
	old, _ := os.ReadDir(claims)
	for _, claim := range old {
		if !strings.HasPrefix(claim.Name(), prefix) {
			continue
		}
		if unlock, err := disk.TryLock(filepath.Join(claims, claim.Name())); err == nil {
			_ = removeAll(filepath.Join(os.TempDir(), claim.Name()))
			unlock()
			_ = os.Remove(filepath.Join(claims, claim.Name()))
		}
	}
	top, err := os.MkdirTemp("", prefix)
	if err != nil {
		return err
	}
	claim := filepath.Join(claims, filepath.Base(top))
	unlock, err := disk.TryLock(claim)
	if err != nil {
		_ = os.Remove(top)
		return err
	}
	s.top, s.leave = top, func() { unlock(); _ = os.Remove(claim) }
	return nil
}

// walk visits all but the git directory, and enters a folder if visit returns true.
func (s *scratch) walk(visit func(path string, now stamp) bool) {
	_ = filepath.WalkDir(s.repo.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be seen counts as changed
		}
		var now stamp
		if info, err := entry.Info(); err == nil && entry.IsDir() {
			now.mode = info.Mode()
		} else if err == nil {
			now = stamp{info.Mode(), info.Size(), info.ModTime()}
		}
		if (path == filepath.Join(s.repo.Root, ".git") || !visit(path, now)) && entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// tidy removes what the last trial added, since stale build output could decide
// the next. It reports whether the files are then as they were checked out.
func (s *scratch) tidy() bool {
	intact, clean := 0, true
	s.walk(func(path string, now stamp) bool {
		was, known := s.files[path]
		if !known {
			clean = removeAll(path) == nil && clean
		} else if was == now {
			intact++
		}
		return known
	})
	return clean && intact == len(s.files)
}

// bringWith links folders, which may be huge, and copies files, since a test
// that is reached through a link may look for the code beside its real place.
func (s *scratch) bringWith(root *os.Root) error {
	for _, path := range s.with {
		source := s.store.Git.Path(path)
		info, err := os.Stat(source)
		if err == nil {
			err = root.MkdirAll(filepath.Dir(path), 0o777)
		}
		var data []byte
		switch {
		case err != nil:
		case info.IsDir():
			err = disk.LinkFolder(source, s.repo.Path(path))
		case !disk.IsFile(info):
			err = root.Symlink(source, path)
		default:
			if data, err = os.ReadFile(source); err == nil {
				err = root.WriteFile(path, data, info.Mode().Perm())
			}
		}
		if err != nil {
			return fmt.Errorf("cannot bring '%s' along: %w", git.Quote(path), disk.Cause(err))
		}
	}
	return nil
}

func (s *scratch) remove() {
	if s.top != "" {
		_ = removeAll(s.top) // it is among the system's temporary files
		s.leave()
	}
	s.top, s.holds = "", refs.Snapshot{}
}

// removeAll also removes read-only folders, as build caches have them.
func removeAll(top string) error {
	if os.RemoveAll(top) == nil {
		return nil
	}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(top)
}
