package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// Owner is who a file belongs to.
type Owner struct {
	User  uint32 `json:"user"`
	Group uint32 `json:"group"`
}

// self is this process's user and group.
var self = sync.OnceValue(func() Owner { return Owner{uint32(max(os.Geteuid(), 0)), uint32(max(os.Getegid(), 0))} })

// OwnerOfNew returns whom a file belongs to that this process brings into a folder.
func OwnerOfNew(folder fs.FileInfo) Owner {
	switch {
	case self().User == 0 && isUsers(folder):
		return OwnerOf(folder)
	case folder.Mode()&fs.ModeSetgid != 0 || runtime.GOOS == "darwin":
		return Owner{self().User, OwnerOf(folder).Group}
	}
	return self()
}

// Give makes a path an owner's, as far as this process may, and returns what it may have of
// the permissions perm: a group that cannot be set does not pass its rights to another.
func Give(path string, to Owner, perm fs.FileMode) fs.FileMode {
	if info, err := os.Lstat(path); err == nil && OwnerOf(info) != to &&
		os.Lchown(path, int(to.User), int(to.Group)) != nil && OwnerOf(info).Group != to.Group && os.Lchown(path, -1, int(to.Group)) != nil {
		return perm &^ (0o070 &^ (perm << 3))
	}
	return perm
}

// Inherit readies fresh to be renamed to target. It gets the permissions perm, and
// the owner, group and access list of what it replaces; if that is nothing, it
// belongs to whom a file made in that folder should.
func Inherit(fresh, target string, perm fs.FileMode) error {
	info, err := os.Lstat(fresh)
	if err != nil {
		return err
	}
	old, err := os.Lstat(target)
	if err != nil || old.IsDir() {
		adopt(fresh, filepath.Dir(target))
	} else if was := OwnerOf(old); was != OwnerOf(info) {
		perm = Give(fresh, was, perm)
	}
	if !IsFile(info) {
		return nil
	}
	if listed := err == nil && IsFile(old) && copyAccessList(target, fresh); !listed && info.Mode().Perm() == perm {
		return nil
	}
	return os.Chmod(fresh, perm)
}

// Adopt gives what root has just made to the owner of the folder that it is in.
func Adopt(path string) {
	if os.Geteuid() == 0 {
		adopt(path, filepath.Dir(path))
	}
}

// adopt ignores failure: some filesystems have no owners, or let root set none.
func adopt(path, folder string) {
	place, err := os.Stat(folder)
	switch {
	case err != nil:
	case os.Geteuid() == 0 && isUsers(place):
		_ = os.Lchown(path, int(OwnerOf(place).User), int(OwnerOf(place).Group))
	case place.Mode()&fs.ModeSetgid != 0:
		_ = os.Lchown(path, -1, int(OwnerOf(place).Group))
	}
}

// isUsers reports whether a folder is one user's own: not root's, nor one like /tmp.
func isUsers(folder fs.FileInfo) bool {
	return OwnerOf(folder).User != 0 && folder.Mode()&fs.ModeSticky == 0
}

// MkdirAll is os.MkdirAll, but each folder that it makes is adopted. It makes no .git
// for local state, or a process that outlives a project would bring its folder back.
func MkdirAll(dir string, perm fs.FileMode) error {
	if dotGit := state.DotGitOf(dir); dotGit != "" {
		if _, err := os.Stat(dotGit); err != nil {
			return err
		}
	}
	var missing []string
	if os.Geteuid() == 0 {
		missing = Missing(dir)
	}
	err := os.MkdirAll(dir, perm)
	for _, path := range slices.Backward(missing) {
		Adopt(path)
	}
	return err
}

// Mine reports whether a file belongs to this process's user. On Windows none is known to.
func Mine(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && int(OwnerOf(info).User) == os.Geteuid()
}
