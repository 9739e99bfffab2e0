package restore

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
)

// Private says which private files a restore writes. The zero value writes none.
type Private struct {
	Spare  *git.Repo      // holds their blobs, and gets those of what they replace
	Files  []private.File // one with no Blob is removed
	Set    private.Set    // where a database among them finds its sidecars
	ByName bool           // add the files of Set that Paths name
}

// swap replaces one private file. Either side may have no Blob.
type swap struct {
	from, to private.File
	stamp    statcache.Stamp
	prepared string
}

// planPrivate decides on the private files, and keeps the rest of the plan off their paths.
func (p *plan) planPrivate() error {
	p.swaps, p.settled = nil, nil
	files, err := p.askedPrivate()
	if err != nil || len(files) == 0 {
		return err
	}
	p.settled = slices.Sorted(maps.Keys(files))
	families := map[string][]string{}
	for _, name := range p.settled {
		database := databaseOf(p.Git.Root, name)
		families[database] = append(families[database], name)
	}
	for _, database := range slices.Sorted(maps.Keys(families)) {
		p.planFamily(database, families[database], files)
	}
	wanted := p.wanted
	p.wanted = func(path string) bool {
		_, settled := files[path]
		return !settled && wanted(path)
	}
	return nil
}

// askedPrivate returns, by path, what is to stand there. A private database brings
// its own sidecars, and no others.
func (p *plan) askedPrivate() (map[string]private.File, error) {
	files := map[string]private.File{}
	if p.Private.Spare == nil {
		return nil, nil
	}
	if p.Undo != nil {
		for _, f := range p.Undo.Private {
			if path, err := git.Unquote(f.Path); err == nil && git.ValidPath(path, f.Mode()) {
				f.Path = path
				files[path] = f
			}
		}
		return files, nil
	}
	named, err := p.namedPrivate()
	asked := slices.Concat(named, p.Private.Files)
	for _, f := range asked {
		names := family(p.Git.Root, f.Path)
		if _, held := p.Private.Set.Find(names[0]); !held && names[0] != f.Path {
			continue // its database is a checkpoint's, or was none's
		}
		for _, name := range names {
			member, held := p.Private.Set.Find(name)
			if _, known := files[name]; !known && (held || statcache.Lstat(p.Git.Path(name)).Kind == statcache.File) {
				files[name] = member
			}
		}
		files[f.Path] = f
	}
	return files, err
}

// namedPrivate returns the files that Paths name: by themselves, or through a folder
// or pattern under which the checkpoint has nothing. So 'src' leaves 'src/.env' alone.
func (p *plan) namedPrivate() (named []private.File, err error) {
	if !p.Private.ByName {
		return nil, nil
	}
	var saved []git.Entry
	for _, spec := range p.Paths {
		spec = strings.TrimSuffix(spec, "/")
		if f, ok := p.Private.Set.Find(spec); ok {
			named = append(named, f)
			continue
		}
		matches := pathspec.Match([]string{spec})
		below := slices.DeleteFunc(slices.Clone(p.Private.Set.Files), func(f private.File) bool { return !matches(f.Path) })
		if spec == "" || spec == "." || len(below) == 0 {
			continue
		}
		if saved == nil {
			if saved, err = p.Git.ListTree(p.Ctx, p.target.Tree); err != nil {
				return nil, err
			}
		}
		if !slices.ContainsFunc(saved, func(e git.Entry) bool {
			return matches(e.Path) || e.Mode == git.ModeGitlink && worktree.Within(spec, e.Path)
		}) {
			named = append(named, below...)
		}
	}
	return named, nil
}

// planFamily changes a database and its sidecars together or not at all. Most
// often it is a lone file.
func (p *plan) planFamily(database string, names []string, files map[string]private.File) {
	var swaps []swap
	var reason refs.Reason
	for _, name := range names {
		stat := statcache.Lstat(p.Git.Path(name))
		s := swap{from: private.File{Path: name}, to: files[name], stamp: stat.Stamp}
		if stat.Size <= private.MaxLarge {
			s.from = private.Present(p.Git, name)
		}
		switch {
		case p.present.Barred(name):
			reason = refs.ReasonExcluded
		case stat.Kind == statcache.Dir || stat.Kind == statcache.Other || worktree.BlockedAbove(p.Git.Root, name) != "":
			reason = refs.ReasonInTheWay
		case s.from.Blob == "" && stat.Kind != statcache.Absent:
			reason = refs.ReasonUnsaved
		case !s.from.Same(s.to):
			swaps = append(swaps, s)
		}
	}
	if reason == "" && len(swaps) > 0 && (len(names) > 1 || isSQLite(p.Git.Path(database))) && disk.InUse(p.Git.Path(database)) {
		reason = refs.ReasonInUse
	}
	if reason == "" {
		p.swaps = append(p.swaps, swaps...)
		return
	}
	for _, name := range names {
		p.leave(name, reason)
	}
}

// preparePrivate writes the new files aside, and puts those that they replace in the spare.
func (p *plan) preparePrivate() error {
	if len(p.swaps) == 0 {
		return nil
	}
	reader := p.Private.Spare.NewReader(p.Ctx)
	defer reader.Close()
	var replaced []private.File
	for i := range p.swaps {
		s := &p.swaps[i]
		if replaced = append(replaced, s.from); s.to.Blob == "" {
			continue
		}
		dir, err := p.newFolder()
		if err != nil {
			return err
		}
		s.prepared = filepath.Join(dir, "file")
		err = reader.Stream(string(s.to.Blob), func(_ git.Object, content io.Reader) error {
			if !s.to.Link {
				return createFile(s.prepared, content, 0o600)
			}
			target, err := io.ReadAll(content)
			return errors.Join(err, os.Symlink(filepath.FromSlash(string(target)), s.prepared))
		})
		if err != nil {
			return fmt.Errorf("'%s': %w", git.Quote(s.to.Path), err)
		}
	}
	return private.SetAside(p.Session, p.Private.Spare, replaced)
}

// replacedPrivate is Journal.Private. The undo of a rerun goes back to before the first attempt.
func (p *plan) replacedPrivate() (files []private.File) {
	if p.reruns() {
		files = slices.Clone(p.last.Private)
	}
	for _, s := range p.swaps {
		s.from.Path = git.Quote(s.from.Path)
		if !slices.ContainsFunc(files, func(f private.File) bool { return f.Path == s.from.Path }) {
			files = append(files, s.from)
		}
	}
	return files
}

// placePrivate replaces the files, but no family of which one has changed since it was
// saved. As in placeAll, sidecars go first and come back last.
func (p *plan) placePrivate() (err error) {
	touched := map[string]bool{}
	for _, s := range p.swaps {
		if now := statcache.Lstat(p.Git.Path(s.to.Path)); now.Kind != statcache.Absent && now.Stamp != s.stamp {
			touched[databaseOf(p.Git.Root, s.to.Path)] = true
		}
	}
	var swaps []swap
	for _, s := range p.swaps {
		database := databaseOf(p.Git.Root, s.to.Path)
		if touched[database] {
			p.leave(s.to.Path, refs.ReasonUnsaved)
			continue
		}
		if swaps = append(swaps, s); s.to.Blob == "" || database != s.to.Path {
			err = errors.Join(err, removeFile(p.Git.Root, s.to.Path, p.Git.Prefix))
		}
	}
	for _, s := range swaps {
		if err != nil || s.to.Blob == "" {
			continue
		}
		switch failure := s.place(p.Git.Root); {
		case errors.Is(failure, fs.ErrExist):
			p.leave(s.to.Path, refs.ReasonInTheWay)
		case failure != nil:
			err = fmt.Errorf("cannot change '%s': %w", git.Quote(s.to.Path), disk.Cause(failure))
		}
	}
	return err
}

// place gives the file the owner and permissions that it had, and is closed to others until then.
func (s swap) place(root string) error {
	had := func(path string) rights {
		r, depth := rights{withheld: 0o077}, strings.Count(path, "/")
		if path != s.to.Path && depth < len(s.to.Folders) {
			r.withheld = s.to.Folders[depth]
		}
		if owner, known := s.to.Owners[depth]; known {
			r.owner = &owner
		}
		return r
	}
	if err := placeFile(s.prepared, root, s.to.Path, had); err != nil || s.to.Link {
		return err
	}
	lacks, err := makeFolders(root, s.to.Path, had)
	file := filepath.Join(root, s.to.Path)
	_ = os.Chmod(file, had(s.to.Path).give(file, s.to.Perm&^lacks)) // not every filesystem has modes
	return err
}
