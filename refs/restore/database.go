package restore

import (
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
)

// sidecarSuffixes end the names of the files that SQLite and DuckDB keep beside a
// database, such as its write-ahead log. Read with any other state of that database, they corrupt it.
var sidecarSuffixes = [...]string{"-wal", "-wal2", "-shm", "-journal", ".wal", ".wal.checkpoint", ".wal.recovery"}

// databaseOf returns the database whose sidecar a file would be, or else its own name.
func databaseOf(root, name string) string {
	for _, suffix := range sidecarSuffixes {
		database, ok := strings.CutSuffix(name, suffix)
		// People keep a "work-journal" too.
		if ok && (suffix != "-journal" || path.Ext(database) != "" || isSQLite(root+"/"+database)) {
			return database
		}
	}
	return name
}

func isSQLite(file string) bool {
	const magic = "SQLite format 3\x00"
	start := make([]byte, len(magic))
	return worktree.Read(file, func(_ int64, content io.Reader) error {
		_, err := io.ReadFull(content, start)
		return err
	}) == nil && string(start) == magic
}

// LeftOutJournals lists the sidecars that a capture left out though it holds their
// database, which may lack what was committed to them. An index or an empty file holds nothing.
func LeftOutJournals(root string, taken capture.Taken) (names []string) {
	databases := map[string]bool{}
	for o := range taken.Outside() {
		if o.IsDir || o.Reason.Partial() || !strings.Contains(o.Name, "wal") && !strings.HasSuffix(o.Name, "-journal") {
			continue
		}
		name := statcache.Join(o.Folder, o.Name)
		database := databaseOf(root, name)
		if database != name && !strings.HasSuffix(name, "-shm") && holdsWrites(root+"/"+name) && statcache.Lstat(root+"/"+database).Kind == statcache.File {
			names, databases[database] = append(names, name), true
		}
	}
	if len(names) == 0 {
		return nil
	}
	for o := range taken.Outside() {
		if !o.Reason.Partial() {
			delete(databases, statcache.Join(o.Folder, o.Name))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return !databases[databaseOf(root, name)] })
}

// holdsWrites is false of an empty sidecar, and of a rollback journal whose header SQLite has zeroed.
func holdsWrites(file string) bool {
	var head []byte
	err := worktree.Read(file, func(_ int64, content io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(content, 28))
		return err
	})
	return err != nil || len(head) > 0 && (!strings.HasSuffix(file, "-journal") || slices.Max(head) > 0)
}

// withSidecars widens a test for paths, so that a database and its sidecars pass together.
func withSidecars(root string, wanted func(string) bool) func(string) bool {
	return func(name string) bool { return wanted(name) || slices.ContainsFunc(family(root, name), wanted) }
}

// family returns the names that a database and its sidecars can have, its own first.
func family(root, member string) []string {
	names := []string{databaseOf(root, member)}
	for _, suffix := range sidecarSuffixes {
		if databaseOf(root, names[0]+suffix) == names[0] {
			names = append(names, names[0]+suffix)
		}
	}
	return names
}

// planDatabases sees to it that a database and its sidecars change together or not at all.
func (s *site) planDatabases(p *plan) error {
	changing, databases := map[string]bool{}, map[string]bool{}
	for _, change := range s.changes {
		changing[change.Path], databases[databaseOf(s.Git.Root, change.Path)] = true, true
	}
	for _, full := range p.kept {
		if name, ok := strings.CutPrefix(full, s.prefix); ok && p.siteOf(full) == s {
			databases[databaseOf(s.Git.Root, name)] = true
		}
	}
	target := s.OpenTree(s.to)
	for _, name := range s.newerSidecars(p) {
		database := databaseOf(s.Git.Root, name)
		entry, err := target.Get(database)
		switch {
		case err != nil:
			return err
		case databases[database] || !entry.Mode.IsFile() || p.skipped.Reason(database) != "":
		case slices.Contains(p.Paths, database) || slices.Contains(p.Paths, name):
			databases[database] = true
		default: // it may hold older writes too, so only the user can give it up
			p.leave(name, refs.ReasonJournal)
		}
	}
	for _, database := range slices.Sorted(maps.Keys(databases)) {
		if err := s.planDatabase(p, family(s.Git.Root, database), changing, target.Get); err != nil {
			return err
		}
	}
	return nil
}

// newerSidecars lists the sidecars that no checkpoint holds, and that were written to
// since the one being restored. The database's own file may not show those writes.
func (s *site) newerSidecars(p *plan) (names []string) {
	if s.prefix != "" || p.Saved.IsZero() {
		return nil
	}
	for _, folder := range p.present.Seen.Folders {
		for base, entry := range folder.All() {
			if entry.Kind != statcache.File || !strings.HasSuffix(base, "wal") {
				continue
			}
			name := statcache.Join(folder.Path, base)
			if entry.Flags&statcache.Ignored == 0 && p.skipped.Reason(name) == "" || databaseOf(s.Git.Root, name) == name || !p.wanted(name) {
				continue
			}
			if info, err := os.Lstat(s.Git.Path(name)); err == nil && info.Size() > 0 && info.ModTime().After(p.Saved) {
				names = append(names, name)
			}
		}
	}
	return names
}

// planDatabase decides on one family, which most often is a lone file.
func (s *site) planDatabase(p *plan, names []string, changing map[string]bool, saved func(string) (git.Entry, error)) error {
	database := names[0]
	there := func(name string) bool {
		return statcache.Lstat(s.Git.Path(name)).Kind == statcache.File && worktree.BlockedAbove(s.Git.Root, name) == ""
	}
	kept := func(name string) bool { return slices.Contains(p.kept, s.prefix+name) }
	sidecars := slices.DeleteFunc(names[1:], func(name string) bool { return !changing[name] && !kept(name) && !there(name) })
	if len(sidecars) == 0 || !changing[database] && !there(database) {
		return nil
	}
	main, err := saved(database)
	if err != nil {
		return err
	}
	stuck := p.left[s.prefix+database] != "" || p.skipped.Reason(s.prefix+database) != "" || !changing[database] && main.Mode == 0
	var aside, back []string
	for _, name := range sidecars {
		entry, err := saved(name)
		if err != nil {
			return err
		}
		full := s.prefix + name
		held := entry.Mode != 0 && !slices.ContainsFunc(p.target.Skipped, func(skip refs.Skip) bool { return skip.Path == full })
		switch {
		case changing[name]:
		case held && p.left[full] != "":
			stuck = true
		case kept(name) && worktree.Hash(s.Git, s.Git.Path(name)) == worktree.Hash(s.Git, p.keptFile(full)):
		case held && (p.Undo != nil || !p.Saved.IsZero()): // it was saved with that database, as no merge can say
		default:
			if there(name) {
				aside = append(aside, full)
			}
			if kept(name) {
				back = append(back, full)
			}
		}
	}
	members := append(sidecars, database)
	reason := refs.ReasonJournal
	switch {
	case len(aside)+len(back) == 0 && !slices.ContainsFunc(members, func(name string) bool { return changing[name] }):
		return nil
	case disk.InUse(s.Git.Path(database)):
		reason = refs.ReasonInUse
	case !stuck:
		for _, full := range slices.Concat(aside, back) {
			delete(p.left, full)
		}
		p.done.SetAside, p.done.PutBack = append(p.done.SetAside, aside...), append(p.done.PutBack, back...)
		return nil
	}
	for _, name := range members {
		p.leave(s.prefix+name, reason)
	}
	return nil
}

// siteOf returns the innermost site that holds a path.
func (p *plan) siteOf(full string) (found *site) {
	for _, s := range p.sites {
		if strings.HasPrefix(full, s.prefix) {
			found = s
		}
	}
	return found
}
