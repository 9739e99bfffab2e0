// Package statcache remembers how every file and folder of a worktree looked,
// and finds those that look different now.
package statcache

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// Kind is what stands at a path.
type Kind uint8

// The kinds.
const (
	Absent Kind = iota
	File
	Link
	Dir
	Other
	Unknown // the path cannot be looked at
)

// Stamp sums up an entry's size, times, inode and mode. Zero matches nothing.
type Stamp uint64

const absentStamp Stamp = 1

// Stat is one look at a path.
type Stat struct {
	Kind       Kind
	Executable bool
	Size       int64
	Stamp      Stamp
	Owner      disk.Owner

	changed int64 // ctime, in nanoseconds
	device  uint64
}

// Changed returns when the path was last written, moved or given other permissions.
func (s Stat) Changed() time.Time { return time.Unix(0, s.changed) }

// stamp mixes values so that a change in any of them changes the result.
func stamp(values ...uint64) Stamp {
	var h uint64
	for _, v := range values {
		h = (h ^ v) * 0x9e3779b97f4a7c15
		h ^= h >> 29
	}
	return max(Stamp(h), absentStamp+1)
}

func failed(err error) Stat {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return Stat{Stamp: absentStamp}
	}
	return Stat{Kind: Unknown}
}

// KindOf returns the kind of a directory entry's type.
func KindOf(mode fs.FileMode) Kind {
	switch mode.Type() {
	case 0:
		return File
	case fs.ModeSymlink:
		return Link
	case fs.ModeDir:
		return Dir
	}
	return Other
}

// Clock is a moment by the filesystem's own clock.
type Clock struct {
	now    int64
	device uint64
}

// Now reads the clock by writing a file in dir. If it cannot, the Clock trusts nothing.
func Now(dir string) Clock {
	path := state.Clock.In(dir)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return Clock{}
	}
	_, err = file.Write([]byte{'\n'})
	if errors.Join(err, file.Close()) != nil {
		return Clock{}
	}
	stat := Lstat(path)
	return Clock{now: stat.changed, device: stat.device}
}

// Trust returns the stamp to remember for a look taken after the moment. It is
// zero if the path could change again and still look the same, within one tick.
func (c Clock) Trust(stat Stat) Stamp {
	limit := c.now
	if stat.device != c.device {
		limit -= int64(3 * time.Second) // that filesystem may tick more slowly
	}
	if stat.Kind != Absent && stat.changed >= limit {
		return 0
	}
	return stat.Stamp
}
