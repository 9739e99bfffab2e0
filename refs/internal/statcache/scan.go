package statcache

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// visit opens each folder and hands it to do, on all processors. Do is told
// when the folder cannot be opened.
func visit(root string, folders []*Folder, do func(i int, h handle, opened bool)) {
	top, rooted := open(root + "/.")
	if rooted {
		defer top.close()
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 16, len(folders)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(folders); i = int(next.Add(1)) - 1 {
				h, opened := top.open(cmp.Or(folders[i].Path, "."))
				do(i, h, opened && rooted)
				if opened {
					h.close()
				}
			}
		})
	}
	workers.Wait()
}

// Scan returns those of the folders in which something looks different, each
// before the folders in it. It reads no folder's listing: a folder that has
// gained or lost a name has a new stamp itself.
func Scan(root string, folders []*Folder) []*Folder {
	differs := make([]bool, len(folders))
	visit(root, folders, func(i int, h handle, opened bool) {
		differs[i] = !opened || !folders[i].same(h)
	})
	var found []*Folder
	for i, folder := range folders {
		if differs[i] {
			found = append(found, folder)
		}
	}
	slices.SortFunc(found, func(a, b *Folder) int { return cmp.Compare(a.Path, b.Path) })
	return found
}

func (f *Folder) same(h handle) bool {
	if f.Stamp == 0 || h.lstat(".").Stamp != f.Stamp {
		return false
	}
	for name, entry := range f.All() {
		if entry.Flags&Ignored == 0 && (entry.Stamp == 0 || h.lstat(name).Stamp != entry.Stamp) {
			return false
		}
	}
	return true
}

// Fill looks at every folder and every entry that is not Ignored, and records
// what it sees. It returns the folders that it could not open, outermost first.
func (c *Cache) Fill(root string, clock Clock) (closed []string) {
	folders := slices.Collect(maps.Values(c.Folders))
	var mu sync.Mutex
	visit(root, folders, func(i int, h handle, opened bool) {
		self := Stat{Kind: Unknown}
		if opened {
			self = h.lstat(".")
		}
		if self.Kind != Dir {
			mu.Lock()
			defer mu.Unlock()
			closed = append(closed, folders[i].Path)
			return
		}
		folders[i].Stamp = clock.Trust(self)
		for name, entry := range folders[i].Entries() {
			if entry.Flags&Ignored == 0 {
				folders[i].entries[name] = clock.Entry(h.lstat(name), entry.Flags)
			}
		}
	})
	slices.Sort(closed)
	return closed
}

// DoubtMoved withdraws the stamps in each folder that was looked into, if it or
// one above it may have been moved since the moment. A file keeps its stamp while
// such a folder is away, and what was read at its path then was something else.
func (c *Cache) DoubtMoved(root string, moment Clock) {
	seen := map[string]bool{}
	touched := func(path string) bool {
		is, known := seen[path]
		if !known {
			stat := Lstat(root + "/" + path)
			is = stat.Kind != Dir || moment.Trust(stat) == 0
			seen[path] = is
		}
		return is
	}
	moved := func(path string) bool {
		for path != "" {
			parent, _ := Split(path)
			if touched(parent) && touched(path) { // a move changes the times of both
				return true
			}
			path = parent
		}
		return false
	}
	for _, folder := range c.Folders {
		if !folder.LookedInto() || !moved(folder.Path) {
			continue
		}
		folder.Stamp = 0
		for name, entry := range folder.Entries() {
			entry.Stamp = 0
			folder.entries[name] = entry
		}
	}
}

// In returns Lstat for the names in one folder, which need not walk its path each time.
func In(dir string) (lstat func(name string) Stat, done func()) {
	if h, opened := open(dir + "/."); opened {
		return h.lstat, h.close
	}
	return func(name string) Stat { return Lstat(dir + "/" + name) }, func() {}
}

// LstatAll returns Lstat of each of the paths below a folder, using all processors for many.
func LstatAll(dir string, paths []string) []Stat {
	const leastShare = 1000
	stats := make([]Stat, len(paths))
	lstat, done := In(dir)
	defer done()
	var workers sync.WaitGroup
	for from, share := 0, max(leastShare, len(paths)/min(runtime.GOMAXPROCS(0), 16)+1); from < len(paths); from += share {
		workers.Go(func() {
			for i := from; i < min(from+share, len(paths)); i++ {
				stats[i] = lstat(paths[i])
			}
		})
	}
	workers.Wait()
	return stats
}
