//go:build !linux && !darwin && !windows

package statcache

import (
	"os"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// Local is false on this system: with no change time or inode to go by, a stamp
// can miss a change.
func Local(string) bool { return false }

// Lstat looks at a path without following a link at its end.
func Lstat(path string) Stat {
	info, err := os.Lstat(path)
	if err != nil {
		return failed(err)
	}
	return Stat{
		Kind: KindOf(disk.Mode(info)), Executable: info.Mode()&0o100 != 0, Size: info.Size(), Owner: disk.OwnerOf(info),
		Stamp:   stamp(uint64(info.Size()), uint64(info.ModTime().UnixNano()), uint64(info.Mode())).with(info.Mode(), info.IsDir()),
		changed: info.ModTime().UnixNano(),
	}
}
