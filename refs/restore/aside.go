package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// asideFolder holds, under the id of a safety checkpoint, the sidecars that
// stood beside its files. They stay on this machine, since git may ignore them.
func (p *plan) asideFolder(safety git.ID) string {
	return filepath.Join(p.Path(state.Aside), string(safety))
}

// keptFile is where a sidecar of the state being restored is kept; "" is their folder.
func (p *plan) keptFile(name string) string {
	id := p.Checkpoint
	if p.Undo != nil {
		id = p.Undo.Safety // a purge may have given the checkpoint another since
	}
	return filepath.Join(p.asideFolder(id), name)
}

// findKept lists the wanted sidecars that were set aside from the state being restored.
func (p *plan) findKept() (names []string) {
	if p.Undo == nil && (p.Saved.IsZero() || p.Checkpoint == "") {
		return nil
	}
	_ = fs.WalkDir(os.DirFS(p.keptFile("")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && databaseOf(p.Git.Root, name) != name && p.wanted(name) {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// placeAll changes the files. Sidecars go first and come back last, so that wherever
// it stops, no database stands beside one that is not its own.
func (p *plan) placeAll(safety git.ID) (err error) {
	moved := map[string]string{}
	for _, name := range p.done.SetAside {
		to := filepath.Join(p.asideFolder(safety), name)
		if disk.Exists(to) { // from an attempt that was cut off
			to = filepath.Join(p.asideFolder(p.done.Safety.ID), name)
		}
		switch err := moveFile(p.Git.Path(name), to); {
		case err == nil:
			moved[name] = to
		case disk.Exists(p.Git.Path(name)):
			return fmt.Errorf("cannot set '%s' aside: %w", git.Quote(name), disk.Cause(err))
		}
	}
	for _, site := range p.sites {
		err = errors.Join(err, site.placeFiles(p))
	}
	err = errors.Join(err, p.placePrivate())
	// A database that changed under the restore has stayed, and keeps its sidecars.
	stayed := func(name string) bool { return p.left[databaseOf(p.Git.Root, name)] != "" }
	for name, aside := range moved {
		if stayed(name) && !disk.Exists(p.Git.Path(name)) {
			err = errors.Join(err, moveFile(aside, p.Git.Path(name)))
		}
	}
	p.done.SetAside, p.done.PutBack = slices.DeleteFunc(p.done.SetAside, stayed), slices.DeleteFunc(p.done.PutBack, stayed)
	for _, name := range p.done.PutBack {
		if err == nil {
			err = p.putBack(name)
		}
	}
	return err
}

// putBack leaves the sidecar with its checkpoint too, which may be restored again.
func (p *plan) putBack(name string) error {
	dir, err := p.newFolder()
	prepared := filepath.Join(dir, "sidecar")
	if err == nil {
		err = copyFile(p.keptFile(name), prepared)
	}
	if err == nil {
		owner := statcache.Lstat(p.keptFile(name)).Owner // it was moved there
		err = placeFile(prepared, p.Git.Root, name, func(path string) rights {
			if path == name {
				return rights{owner: &owner}
			}
			return rights{}
		})
	}
	if err != nil {
		return fmt.Errorf("cannot put '%s' back: %w", git.Quote(name), disk.Cause(err))
	}
	return nil
}

func moveFile(from, to string) error {
	if err := disk.MkdirAll(filepath.Dir(to), state.Aside.Mode()); err != nil {
		return err
	}
	if disk.Rename(from, to) == nil {
		return disk.SyncDir(filepath.Dir(to))
	}
	// The git directory may be on another filesystem.
	if err := copyFile(from, to); err != nil {
		_ = os.Remove(to)
		return err
	}
	if info, err := os.Lstat(from); err == nil && disk.IsFile(info) {
		_ = os.Chmod(to, disk.Give(to, disk.OwnerOf(info), info.Mode().Perm())) // not every filesystem has modes
	}
	return disk.Remove(from)
}

// dropAside removes the sidecars of safety checkpoints that are gone.
func (p *plan) dropAside() {
	folders, _ := os.ReadDir(p.asideFolder(""))
	if len(folders) == 0 {
		return
	}
	safeties, err := p.List(p.Ctx, refs.Filter{Match: func(cp refs.Checkpoint) bool { return cp.Kind == refs.KindSafety }})
	for _, folder := range folders {
		id := git.ID(folder.Name())
		if err == nil && id != p.last.Safety && !slices.ContainsFunc(safeties, func(cp refs.Checkpoint) bool { return cp.ID == id }) {
			_ = os.RemoveAll(p.asideFolder(id))
		}
	}
}
