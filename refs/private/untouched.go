package private

import (
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
)

// Untouched reports whether the private files, and the left-out folders in which more
// could appear, look as the last save left them. It starts no process.
func Untouched(s *refs.Store) bool {
	m := readMemo(s)
	for _, stamps := range []map[string]statcache.Stamp{m.Stamps, m.Folders} {
		for path, stamp := range stamps {
			if stamp == 0 || statcache.Lstat(s.Git.Path(path)).Stamp != stamp {
				return false
			}
		}
	}
	for root, look := range m.Repos {
		if look.Refused == "" && (look.Sum == 0 || look.Sum != look.sum(s.Git.Path(root), func(stat statcache.Stat) statcache.Stamp { return stat.Stamp })) {
			return false
		}
	}
	return true
}

// folderStamps returns how the folders look that have been entered, and the crowds.
func (f *finder) folderStamps() map[string]statcache.Stamp {
	stamps := map[string]statcache.Stamp{}
	for _, folder := range f.entered {
		stamps[folder] = f.taken.Clock().Trust(statcache.Lstat(f.repo.Path(folder)))
	}
	for folder, l := range f.next.Listings {
		if !l.Built {
			stamps[folder] = l.Stamp
		}
	}
	return stamps
}
