//go:build linux || darwin

package statcache

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// Lstat looks at a path without following a link at its end.
func Lstat(path string) Stat { return handle(unix.AT_FDCWD).lstat(path) }

// handle is an open folder, in which a look need not walk the whole path again.
type handle int

func open(path string) (handle, bool) { return handle(unix.AT_FDCWD).open(path) }

func (h handle) open(path string) (handle, bool) {
	for {
		fd, err := unix.Openat(int(h), path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return handle(fd), err == nil
		}
	}
}

func (h handle) close() { _ = unix.Close(int(h)) }

func (h handle) lstat(name string) Stat {
	var st unix.Stat_t
	err := unix.Fstatat(int(h), name, &st, unix.AT_SYMLINK_NOFOLLOW)
	for err != nil && errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(int(h), name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return failed(err)
	}
	stat := Stat{
		Kind: Other, Executable: st.Mode&0o100 != 0, Size: st.Size, Owner: disk.Owner{User: st.Uid, Group: st.Gid},
		Stamp:   stamp(uint64(st.Size), uint64(st.Mtim.Nano()), uint64(st.Ctim.Nano()), st.Ino, uint64(st.Mode)),
		changed: st.Ctim.Nano(),
		device:  uint64(st.Dev), //nolint:unconvert // narrower on some systems
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		stat.Kind = File
	case unix.S_IFLNK:
		stat.Kind = Link
	case unix.S_IFDIR:
		stat.Kind = Dir
	}
	stat.Stamp = stat.Stamp.with(fs.FileMode(st.Mode), stat.Kind == Dir)
	return stat
}
