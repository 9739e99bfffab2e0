package refs

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/object"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
)

// openFile opens a file for reading without waiting on a pipe that has taken its place.
func openFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// readContent hands use the bytes that git would store for a file or link,
// unconverted. A failure to read them is an *object.ReadError.
func readContent(path string, use func(size int64, content io.Reader) error) error {
	if target, err := os.Readlink(path); err == nil {
		return use(int64(len(target)), strings.NewReader(filepath.ToSlash(target)))
	}
	content, err := openFile(path)
	if err != nil {
		return &object.ReadError{Err: err}
	}
	defer func() { _ = content.Close() }()
	info, err := content.Stat()
	if err != nil || !disk.IsFile(info) {
		return &object.ReadError{Err: cmp.Or(err, errors.New("not a file"))}
	}
	return use(info.Size(), content)
}

// hashContent returns the id that a file's bytes have as a blob, or "" if they cannot be read.
func hashContent(repo *git.Repo, path string) (id git.ID) {
	_ = readContent(path, func(size int64, content io.Reader) error {
		h := repo.NewHash("blob", size)
		if n, err := io.Copy(h, content); err == nil && n == size {
			id = git.Sum(h)
		}
		return nil
	})
	return id
}

// storeContent stores a file's bytes unconverted. Known is a blob that is
// stored already and may well be the same.
func (x *session) storeContent(path string, known git.ID) (id git.ID, err error) {
	if known != "" && hashContent(x.Git, path) == known {
		return known, nil
	}
	for range 3 { // it may be cut short while it is read
		err = readContent(path, func(size int64, content io.Reader) (err error) {
			id, err = x.batch.Stream("blob", size, content)
			return err
		})
		if _, unread := errors.AsType[*object.ReadError](err); !unread {
			break
		}
	}
	return id, err
}

// storeAsIs stores a file in this process, and decides on one that cannot be read.
func (c *capture) storeAsIs(f file, old git.Entry) error {
	id, err := c.storeContent(c.Git.Path(f.path), old.ID)
	if _, unread := errors.AsType[*object.ReadError](err); unread {
		delete(c.Raw, f.path)
		if now := statcache.Lstat(c.Git.Path(f.path)); now.Kind == statcache.Absent || now.Kind == statcache.Dir {
			c.edits = append(c.edits, git.Entry{Path: f.path})
			return nil
		}
		f.stat.Stamp = 0 // access can come back with no change to the file
		c.note(f)
		return c.leaveOut(f, ReasonUnreadable)
	}
	entry := git.Entry{Path: f.path, Mode: modeOf(f.stat), ID: id}
	switch {
	case entry.Mode.IsFile() && old.Mode == git.ModeSymlink && !c.config.Bool("core.symlinks", true):
		entry.Mode = old.Mode
	case entry.Mode.IsFile() && !c.config.Bool("core.filemode", true):
		if entry.Mode = git.ModeFile; old.Mode.IsFile() {
			entry.Mode = old.Mode
		}
	}
	c.edits = append(c.edits, entry)
	return err
}
