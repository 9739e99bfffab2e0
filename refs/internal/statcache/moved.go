package statcache

// DoubtMoved withdraws the stamps in each folder that was looked into, if it or
// one above it may have been moved since the moment. A file keeps its stamp while
// such a folder is away, and what was read at its path then was something else.
func (c *Cache) DoubtMoved(root string, moment Clock) {
	seen := map[string]bool{}
	stirred := func(path string) bool {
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
			if stirred(parent) && stirred(path) { // a move changes the times of both
				return true
			}
			path = parent
		}
		return false
	}
	for _, folder := range c.Folders {
		if lookedInto := folder.entries != nil || !folder.stored.present; !lookedInto || !moved(folder.Path) {
			continue
		}
		folder.Stamp = 0
		for name, entry := range folder.Entries() {
			entry.Stamp = 0
			folder.entries[name] = entry
		}
	}
}
