package timeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// maxCopied is how many bytes of left-out files a scratch worktree takes.
const maxCopied = 4 << 30

// leftOut lists what checkpoints lack of the worktree, and a command may need; a folder ends in a
// slash. Caches are not among them, nor what is brought along or was made by a trial that passed.
func (s *scratch) leftOut(ctx context.Context, w *workspace.Workspace) (files []string, err error) {
	taken, err := w.Look(ctx)
	if err != nil {
		return nil, err
	}
	repo, ours := s.store.Git, taken.Options().Ours
	var total, most int64
	var largest string
	for o := range taken.Outside() {
		if o.Reason.Partial() || o.Reason == refs.ReasonWorktree {
			continue
		}
		top, before := strings.TrimPrefix(o.Folder+"/"+o.Name, "/"), total
		_ = filepath.WalkDir(repo.Path(top), func(file string, entry fs.DirEntry, err error) error {
			path := top + filepath.ToSlash(strings.TrimPrefix(file, repo.Path(top)))
			switch {
			case err != nil: // the command cannot read it either
			case entry.Name() == ".git" || slices.Contains(s.with, path) || taken.Barred(path) || entry.IsDir() && isCache(file):
				if entry.IsDir() {
					return fs.SkipDir
				}
			case s.made[path]:
			case entry.IsDir():
				if names, err := os.ReadDir(file); err == nil && len(names) == 0 {
					files = append(files, path+"/")
				}
			case entry.Type()&^fs.ModeSymlink == 0 && !ours(path):
				if info, err := entry.Info(); err == nil {
					files, total = append(files, path), total+info.Size()
				}
			}
			return ctx.Err()
		})
		if total-before > most {
			largest, most = top, total-before
		}
	}
	if total > min(maxCopied, disk.Room(s.top)/2) {
		return nil, advice.With(errors.New("they are too large to copy"), "'--with %s' links the largest, if it is a folder", git.Quote(largest))
	}
	return files, ctx.Err()
}

// isCache reports whether a folder says that it can be made again. Some tools mark an environment of packages so too.
func isCache(dir string) bool {
	return filepath.Base(dir) == "__pycache__" || disk.Exists(filepath.Join(dir, "CACHEDIR.TAG")) && !disk.Exists(filepath.Join(dir, "pyvenv.cfg"))
}

// noteMade remembers what the last trial has added.
func (s *scratch) noteMade() {
	s.walk(func(path string, _ stamp) bool {
		if _, known := s.files[path]; !known {
			name, _ := filepath.Rel(s.repo.Root, path)
			s.made[filepath.ToSlash(name)] = true
		}
		return true
	})
}

// copyLeftOut adds each of the copies for which the snapshot leaves room. Unlike through a
// link, no trial can change the user's.
func (s *scratch) copyLeftOut(ctx context.Context, root *os.Root) error {
	for _, path := range s.copies {
		if _, err := root.Lstat(path); !errors.Is(err, fs.ErrNotExist) || root.MkdirAll(filepath.Dir(path), 0o777) != nil || strings.HasSuffix(path, "/") {
			continue
		}
		err := errors.Join(ctx.Err(), s.copyIn(root, path))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("cannot copy '%s': %w", git.Quote(path), disk.Cause(err))
		}
	}
	return nil
}

// copyIn keeps a file's time, so that a build sees it as older than the sources. A link
// into the worktree, as to a package of a workspace, leads into the scratch one.
func (s *scratch) copyIn(root *os.Root, path string) error {
	source := s.store.Git.Path(path)
	if target, err := os.Readlink(source); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(source), target)
		}
		if inside, ok := disk.Within(s.store.Git.Root, target); ok {
			target = s.repo.Path(inside)
		}
		return root.Symlink(target, path)
	}
	from, _, err := disk.OpenRegular(source)
	if err != nil {
		return err
	}
	defer func() { _ = from.Close() }()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close(), root.Chtimes(path, info.ModTime(), info.ModTime()))
}
