package capture

import (
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/owners"
)

// noteOwners records the owners that the capture has seen. Order is as for owners.Record.Write.
// It looks again at folders only, and a failure fails no save.
func (c *capture) noteOwners(order time.Time) {
	folders := map[string]fs.FileInfo{}
	look := func(path string) fs.FileInfo {
		if folders[path] == nil {
			folders[path], _ = os.Stat(c.Git.Path(path))
		}
		return folders[path]
	}
	record := owners.Read(c.Store)
	note := func(path string, owner disk.Owner) {
		above, _ := statcache.Split(path)
		if folder, top := look(above), look(""); folder != nil && top != nil {
			record.Note(path, owner, folder, top)
		}
	}
	noteFolder := func(path string) {
		if info := look(path); info != nil && path != "" {
			note(path, disk.OwnerOf(info))
		}
	}
	for _, repo := range c.withNested() {
		for _, folder := range repo.cache.Folders {
			if !folder.LookedInto() {
				continue
			}
			noteFolder(strings.TrimSuffix(repo.policy.prefix+folder.Path, "/"))
			for name, entry := range folder.All() {
				if entry.Kind != statcache.Dir && entry.Changed == 0 {
					continue
				}
				if path := statcache.Join(folder.Path, name); repo.cache.Folders[path] != nil {
					noteFolder(repo.policy.prefix + path)
				} else if repo.holds(path, entry) {
					note(repo.policy.prefix+path, entry.Owner)
				}
			}
		}
	}
	_ = record.Write(order)
}
