package capture

import (
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
)

// Stamps tell whether files have been touched, even if they hold the same bytes again. Keys are paths.
type Stamps map[string]statcache.Stamp

// Stamps returns those of the files that the snapshot holds, in nested repositories too.
func (t Taken) Stamps() Stamps {
	stamps := Stamps{}
	for _, c := range t.c.withNested() {
		for _, folder := range c.cache.Folders {
			for name, entry := range folder.All() {
				if path := statcache.Join(folder.Path, name); c.holds(path, entry) {
					if entry.Stamp == 0 {
						entry.Stamp = statcache.Lstat(c.Git.Path(path)).Stamp
					}
					stamps[c.policy.prefix+path] = entry.Stamp
				}
			}
		}
	}
	return stamps
}

// withNested returns the capture, and those of the repositories in it.
func (c *capture) withNested() []*capture {
	all := []*capture{c}
	for _, repo := range c.nested {
		if repo.seen != nil {
			all = append(all, repo.seen)
		}
	}
	return all
}

// holds reports whether an entry of the stat cache is a file of the snapshot.
func (c *capture) holds(path string, entry statcache.Entry) bool {
	return entry.Flags&(statcache.Ignored|flagIgnored) == 0 && storable(entry.Kind) && c.Left[path] == ""
}

// Touched returns when a file or folder was last written, moved or given other
// permissions. No program can set that time back. It is 1970 for one that is missing.
func Touched(file string) time.Time { return statcache.Lstat(file).Changed() }
