package refs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
)

// CheckOut brings a scratch folder from one snapshot's files to another's, for
// the paths that specs match. From may be zero. It saves nothing first.
func (s *Store) CheckOut(ctx context.Context, dir string, from, to Snapshot, specs ...string) (done Restored, err error) {
	scratch, remove, err := s.TempDir()
	if err != nil {
		return done, err
	}
	defer remove()
	p := &plan{scratch: scratch, target: to, left: map[string]Reason{}, wanted: MatchPaths(specs)}
	if p.session, err = s.begin(ctx); err != nil {
		return done, err
	}
	defer p.close()
	p.sites = []*site{{session: p.session, from: from.Tree, to: to.Tree}}
	before, err := p.readNested(from.Extra)
	if err != nil {
		return done, err
	}
	after, err := p.readNested(to.Extra)
	if err != nil {
		return done, err
	}
	either := map[string]*nestedRepo{}
	maps.Copy(either, before)
	maps.Copy(either, after)
	for _, path := range slices.Sorted(maps.Keys(either)) {
		was, now := cmp.Or(before[path], &nestedRepo{}), cmp.Or(after[path], &nestedRepo{path: path})
		site, err := p.nestedSite(was, now)
		if err != nil {
			if site, err = p.uncommittedSite(was, now); err != nil {
				return done, err
			}
			if after[path] != nil && p.wanted(path) {
				p.left[path+"/"] = ReasonPartly
			}
		}
		if after[path] == nil { // it goes first, since other files may take its place
			p.sites = slices.Insert(p.sites, 0, site)
		} else {
			p.sites = append(p.sites, site)
		}
	}
	for _, site := range p.sites {
		if err := site.checkOut(p, dir, from.Raw); err != nil {
			return done, err
		}
	}
	return p.report(), nil
}

// uncommittedSite holds what checkpoints have of a nested repository that is not here.
func (x *session) uncommittedSite(from, to *nestedRepo) (s *site, err error) {
	s = &site{session: x}
	if s.from, err = x.rewrite("", from.files...); err == nil {
		s.to, err = x.rewrite("", to.files...)
	}
	return s, cmp.Or(err, x.batch.Flush())
}

func (s *site) checkOut(p *plan, dir string, fromRaw []string) error {
	all, err := s.differences(fromRaw, p.target.Raw)
	if err != nil {
		return err
	}
	for _, change := range all {
		switch full := s.prefix + change.Path; {
		case !p.wanted(full), change.OldMode == git.ModeGitlink, change.NewMode == git.ModeGitlink:
		case !holdable(full, change.NewMode):
			p.left[full] = ReasonBadName
		default:
			s.changes = append(s.changes, change)
		}
	}
	if err := s.refuseCollisions(p); err != nil {
		return err
	}
	if err := s.prepareFiles(p); err != nil {
		return err
	}
	for _, change := range s.removalsFirst() {
		full := s.prefix + change.Path
		switch there := statcache.Lstat(filepath.Join(dir, full)).Kind; {
		case s.from == "" && there == statcache.File: // dir may tell fewer names apart than the worktree does
			p.left[full] = ReasonBadName
		case change.NewMode != 0:
			err = placeFile(filepath.Join(s.prepared, change.Path), dir, full)
		case blockedAbove(dir, full) == "":
			err = removeFile(dir, full, "")
		}
		if err != nil {
			return fmt.Errorf("cannot write '%s': %w", git.Quote(filepath.Join(dir, full)), disk.Cause(err))
		}
	}
	return nil
}

// removalsFirst orders the changes, with links last: they may need their targets.
func (s *site) removalsFirst() []git.Change {
	rank := func(c git.Change) git.Mode { return c.NewMode &^ 0o777 }
	slices.SortStableFunc(s.changes, func(a, b git.Change) int { return cmp.Compare(rank(a), rank(b)) })
	return s.changes
}

// export writes entries of a tree into the empty folder dir, as a checkout of
// that tree would, but unconverted where prefix and the path are in raw.
func (x *session) export(dir string, tree git.ID, entries []git.Entry, prefix string, raw []string) error {
	var unconverted, converted []git.Entry
	var paths []string
	for _, entry := range entries {
		if _, ok := slices.BinarySearch(raw, prefix+entry.Path); ok && entry.Mode.IsFile() {
			unconverted = append(unconverted, entry)
		} else {
			converted, paths = append(converted, entry), append(paths, entry.Path)
		}
	}
	attributes, err := x.ruleFiles(tree, ".gitattributes", paths)
	if err != nil {
		return err
	}
	// Git prefers the worktree's attributes to the index's. Where they differ it
	// is given an empty worktree, though a filter may miss its own files there.
	repo := x.Git.Online() // a partial clone fetches what it lacks
	if slices.ContainsFunc(attributes, func(e git.Entry) bool { return hashContent(x.Git, x.Git.Path(e.Path)) != e.ID }) {
		if err := os.MkdirAll(dir+".empty", 0o777); err != nil {
			return err
		}
		repo = repo.InFolder(dir + ".empty")
		converted = append(slices.DeleteFunc(attributes, func(e git.Entry) bool { return e.Mode == 0 }), converted...)
	}
	slices.SortStableFunc(converted, func(a, b git.Entry) int { return cmp.Compare(a.Path, b.Path) })
	index := repo.NewIndex(dir + ".index")
	if err := index.Set(x.ctx, converted); err != nil {
		return err
	}
	if err := index.Export(x.ctx, dir, paths); err != nil {
		return err
	}
	for _, entry := range unconverted {
		if err := x.writeRaw(dir, entry); err != nil {
			return err
		}
	}
	// A tree can name one path twice, or two that are one on this system.
	for _, entry := range entries {
		if kind := statcache.Lstat(filepath.Join(dir, entry.Path)).Kind; kind != statcache.File && kind != statcache.Link || blockedAbove(dir, entry.Path) != "" {
			return fmt.Errorf("'%s' cannot be written on this system", git.Quote(prefix+entry.Path))
		}
	}
	return nil
}

// ruleFiles returns a tree's entry for the file of that name in each folder above
// the paths, with a zero Mode where it has none.
func (x *session) ruleFiles(from git.ID, name string, paths []string) ([]git.Entry, error) {
	tree, err := x.tree(from)
	if err != nil {
		return nil, err
	}
	var entries []git.Entry
	seen := map[string]bool{}
	for _, folder := range paths {
		for folder != "" {
			if folder, _ = statcache.Split(folder); seen[folder] {
				break
			}
			seen[folder] = true
			entry, err := tree.Get(statcache.Join(folder, name))
			if err != nil {
				return nil, err
			}
			if !entry.Mode.IsFile() {
				entry = git.Entry{Path: entry.Path}
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// writeRaw writes a blob as a new file below dir. An entry with no Mode is passed over.
func (x *session) writeRaw(dir string, entry git.Entry) error {
	if entry.Mode == 0 {
		return nil
	}
	if blockedAbove(dir, entry.Path) != "" {
		return fmt.Errorf("'%s' lies below a file or a link", git.Quote(entry.Path))
	}
	path, perm := filepath.Join(dir, entry.Path), fs.FileMode(0o666)
	if entry.Mode == git.ModeExecutable {
		perm = 0o777
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return x.reader.Stream(string(entry.ID), func(_ git.Object, content io.Reader) error { return createFile(path, content, perm) })
}
