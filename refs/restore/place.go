package restore

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
)

// holdsOnly reports whether every file below a folder passes the test.
func holdsOnly(root, folder string, test func(path string) bool) bool {
	top := filepath.Join(root, folder)
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !test(folder+filepath.ToSlash(strings.TrimPrefix(path, top))) {
			return fs.ErrExist
		}
		return err
	}) == nil
}

// removeEmpty removes a folder that holds nothing but folders.
func removeEmpty(dir string) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			_ = removeEmpty(filepath.Join(dir, entry.Name()))
		}
	}
	return os.Remove(dir)
}

// removeFile removes a file, and as git does the folders that this leaves
// empty, but for the one that the user's shell is in.
func removeFile(root, path, keep string) error {
	if err := disk.Clear(filepath.Join(root, path)); err != nil {
		return err
	}
	for folder, _ := statcache.Split(path); folder != "" && folder+"/" != keep; folder, _ = statcache.Split(folder) {
		if statcache.Lstat(filepath.Join(root, folder)).Kind != statcache.Dir || os.Remove(filepath.Join(root, folder)) != nil {
			break
		}
	}
	return nil
}

// makeFolders makes the missing folders above path, whose and as private as they were. It returns
// what the file must withhold in the stead of one that has been opened up since.
func makeFolders(root, path string, had func(string) rights) (lacks fs.FileMode, err error) {
	for _, folder := range worktree.FoldersAbove(path) {
		dir, closed := filepath.Join(root, folder), had(folder).withheld&0o077
		if info, err := os.Lstat(dir); err == nil {
			lacks |= (info.Mode() & closed & 0o011) * 7 // all three bits of whoever can enter now
		} else if err := disk.MkdirAll(dir, 0o777&^closed); err != nil {
			return 0, err
		} else if info, err := os.Lstat(dir); err == nil {
			if perm := had(folder).give(dir, info.Mode()); perm != info.Mode() {
				_ = os.Chmod(dir, perm) // not every filesystem has modes
			}
		}
	}
	return lacks, nil
}

// placeFile moves a prepared file or link to path in one step. It goes through no
// link. A file that it replaces passes on its owner and permissions, less those that
// the new content was kept from. Where there is none, it gets the owner that it had.
func placeFile(prepared, root, path string, had func(string) rights) error {
	if worktree.BlockedAbove(root, path) != "" {
		return fs.ErrExist
	}
	target := filepath.Join(root, path)
	lacks, err := makeFolders(root, path, had)
	if err != nil {
		return err
	}
	fresh, err := os.Lstat(prepared)
	if err != nil {
		return err
	}
	former := had(path)
	lacks |= former.withheld
	perm := fresh.Mode().Perm() &^ lacks
	switch old, err := os.Lstat(target); {
	case err != nil:
	case old.IsDir():
		if err := removeEmpty(target); err != nil {
			return err
		}
	case !disk.IsFile(old) || !disk.IsFile(fresh):
		former.owner = nil
	default:
		former.owner, perm = nil, old.Mode().Perm()&^(lacks&0o077)
		if fresh.Mode()&0o100 == 0 {
			perm &^= 0o111
		} else if perm&0o100 == 0 {
			perm |= perm&0o444>>2 | 0o100
		}
	}
	former.ready(prepared, target, perm)
	// Windows settles whether a link is to a file or a folder where it is made.
	if remake := runtime.GOOS == "windows" && !disk.IsFile(fresh); !remake && disk.Rename(prepared, target) == nil {
		return nil
	}
	// The git directory may be on another filesystem, too.
	beside := filepath.Join(filepath.Dir(target), disk.TempPrefix+"restore")
	_ = os.Remove(beside)
	if err = copyFile(prepared, beside); err == nil {
		former.ready(beside, target, perm)
		err = disk.Rename(beside, target)
	}
	if err != nil {
		_ = os.Remove(beside)
	}
	return err
}

func copyFile(from, to string) error {
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	return worktree.Read(from, func(_ int64, content io.Reader) error {
		if err := createFile(to, content, info.Mode().Perm()); err != nil {
			return err
		}
		return os.Chmod(to, info.Mode().Perm())
	})
}

func createFile(path string, content io.Reader, perm fs.FileMode) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	return errors.Join(err, out.Close())
}
