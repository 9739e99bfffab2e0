package statcache

import (
	"maps"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// Flags is what the cache's user knows of an entry.
type Flags uint16

// Ignored marks an entry that a scan does not look at. Other bits are the user's.
const Ignored Flags = 1

// Entry is a name in a folder. A folder that is entered has a Folder as well,
// and its Entry is Ignored.
type Entry struct {
	Kind  Kind
	Flags Flags
	Stamp Stamp
	// The rest is known only of an entry that has just been looked at, and is not stored.
	Size    int64
	Changed int64 // in nanoseconds; see Stat.Changed
	Owner   disk.Owner
}

// Entry returns the entry for a look taken after the moment.
func (c Clock) Entry(stat Stat, flags Flags) Entry {
	return Entry{Kind: stat.Kind, Flags: flags, Stamp: c.Trust(stat), Size: stat.Size, Changed: stat.changed, Owner: stat.Owner}
}

// Folder is one folder's entries, without those of the folders in it.
type Folder struct {
	Path      string // from the top, which is ""
	Stamp     Stamp
	Tracked   bool // git tracks something below it
	Announced bool // the watcher has been told of it

	packed  string // the entries as stored, until they are asked for
	entries map[string]Entry
	stored  marks
	wide    bool // as stored, it has all its stamps, and none of them withholds anything
}

// marks is what a folder holds besides its path and its entries.
type marks struct {
	stamp              Stamp
	tracked, announced bool
	present            bool // false in a folder that is new, and in a record of one that is gone
}

func (f *Folder) marks() marks { return marks{f.Stamp, f.Tracked, f.Announced, true} }

// Entries returns the folder's entries by name, for reading and changing.
func (f *Folder) Entries() map[string]Entry {
	if f.entries == nil {
		f.entries = map[string]Entry{}
		maps.Insert(f.entries, unpack(f.packed))
	}
	return f.entries
}

// LookedInto reports whether an entry may have changed since the cache was read.
func (f *Folder) LookedInto() bool { return f.entries != nil || !f.stored.present }

// Cache is the folders of a worktree, by path.
type Cache struct {
	Folders map[string]*Folder

	removed []string // folders, since the cache was read
	file    extent
}

// New returns a cache that holds only the empty top folder.
func New() *Cache { return &Cache{Folders: map[string]*Folder{"": {}}} }

// Split returns the folder that holds a path, and the name in it.
func Split(path string) (folder, name string) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:]
}

// Join reverses Split.
func Join(folder, name string) string {
	if folder == "" {
		return name
	}
	return folder + "/" + name
}

// Enter returns the folder at path, adding it and those above it if need be.
func (c *Cache) Enter(path string) *Folder {
	folder := c.Folders[path]
	if folder == nil {
		folder = &Folder{Path: path}
		c.Folders[path] = folder
		c.Set(path, Entry{Kind: Dir, Flags: Ignored})
	}
	return folder
}

// Get returns the entry at path.
func (c *Cache) Get(path string) (Entry, bool) {
	parent, name := Split(path)
	if folder := c.Folders[parent]; folder != nil {
		entry, ok := folder.Entries()[name]
		return entry, ok
	}
	return Entry{}, false
}

// Set puts an entry at path.
func (c *Cache) Set(path string, entry Entry) {
	parent, name := Split(path)
	c.Enter(parent).Entries()[name] = entry
}

// Remove forgets path and all below it.
func (c *Cache) Remove(path string) {
	if folder := c.Folders[path]; folder != nil {
		for name := range folder.Entries() {
			c.Remove(Join(path, name))
		}
		delete(c.Folders, path)
		c.removed = append(c.removed, path)
	}
	if parent, name := Split(path); c.Folders[parent] != nil {
		delete(c.Folders[parent].Entries(), name)
	}
}

// Paths lists the folders, each before those in it.
func (c *Cache) Paths() []string { return slices.Sorted(maps.Keys(c.Folders)) }
