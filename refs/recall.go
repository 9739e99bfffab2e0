package refs

import (
	"context"
	"encoding/gob"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
)

// recalled is what the last save left for the fast path, which must still check
// that it applies.
type recalled struct {
	findings
	cache    *statcache.Cache
	suspects []*statcache.Folder // those that no watcher vouches for
}

// recallAhead loads the stat cache and asks the watcher, while the caller waits
// for git. The result is nil if there is no cache to use.
func (s *Store) recallAhead(ctx context.Context, opts Options) (wait func() *recalled) {
	wait = sync.OnceValue(func() *recalled {
		if opts.NoCache {
			return nil
		}
		cache, header := statcache.Read(s.cacheFile())
		r := &recalled{cache: cache}
		if cache == nil || gob.NewDecoder(strings.NewReader(header)).Decode(&r.findings) != nil {
			return nil
		}
		r.suspects = r.findSuspects(ctx, opts.Monitor)
		return r
	})
	go wait()
	return wait
}

func (r *recalled) findSuspects(ctx context.Context, monitor Monitor) []*statcache.Folder {
	all := func() []*statcache.Folder { return slices.Collect(maps.Values(r.cache.Folders)) }
	if monitor == nil {
		return all()
	}
	var some []*statcache.Folder
	for _, folder := range r.cache.Folders {
		if !folder.Announced {
			some = append(some, folder)
		}
	}
	report, err := r.announce(ctx, monitor, some)
	if err == nil && !report.Complete && len(some) < len(r.cache.Folders) {
		_, err = r.announce(ctx, monitor, all()) // it may be another watcher, which has heard of none
	}
	if err != nil {
		r.Token = ""
	}
	if err != nil || !report.Complete {
		return all()
	}
	// A repository has no folder in the cache, so only its entry can show that it is none now.
	for _, repo := range r.Repos {
		parent, _ := statcache.Split(repo)
		report.Folders = append(report.Folders, parent)
	}
	for _, path := range report.Folders {
		if folder := r.cache.Folders[path]; folder != nil {
			some = append(some, folder)
		}
	}
	return some
}

// announce asks the watcher what changed, and tells it of folders to watch.
func (r *recalled) announce(ctx context.Context, monitor Monitor, folders []*statcache.Folder) (Report, error) {
	query := Query{Token: r.Token}
	for _, folder := range folders {
		query.Folders, folder.Announced = append(query.Folders, folder.Path), true
	}
	report, err := monitor(ctx, query)
	report.Complete, r.Token = report.Complete && r.Token != "", report.Token
	return report, err
}
