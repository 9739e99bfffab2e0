package capture

import (
	"context"
	"encoding/gob"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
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
func recallAhead(ctx context.Context, s *refs.Store, opts Options) (wait func() *recalled) {
	wait = sync.OnceValue(func() *recalled {
		if opts.NoCache {
			return nil
		}
		r := readRecalled(s)
		if r != nil {
			r.suspects = r.findSuspects(ctx, opts.Monitor)
		}
		return r
	})
	go wait()
	return wait
}

// readRecalled returns nil if there is no cache to use.
func readRecalled(s *refs.Store) *recalled {
	cache, header := statcache.Read(s.Path(state.StatCache))
	r := &recalled{cache: cache}
	if cache == nil || gob.NewDecoder(strings.NewReader(header)).Decode(&r.findings) != nil {
		return nil
	}
	return r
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

// startFromLast adopts the last save's findings if they still apply, and returns them as they were.
func (c *capture) startFromLast() (*recalled, error) {
	switch {
	case len(c.Recheck) > 0:
		return nil, doubt("some files must be read again")
	case c.NoCache && !c.cacheable():
		return nil, doubt("the filesystem rules out the stat cache")
	case c.NoCache:
		return nil, doubt("the stat cache is turned off for this capture")
	case c.ahead == nil:
		c.ahead = recallAhead(c.Ctx, c.Store, c.Options)
	}
	old := c.ahead()
	if old == nil {
		return nil, doubt("there is no stat cache")
	}
	if id, err := c.Reader.Resolve(old.Anchor.Name); err != nil || id == "" || id != old.Anchor.ID {
		return nil, doubt("the checkpoint that the stat cache describes is gone")
	}
	if c.oldLFS = old.LFS; old.Rules != c.Rules {
		return nil, doubt("settings, or attributes outside the worktree, changed")
	}
	head := c.Base
	c.findings, c.cache = old.findings, old.cache
	c.Base, c.Left, c.Raw, c.Judged = head, orNew(old.Left), orNew(old.Raw), orNew(old.Judged)
	c.Ignoring = orNew(old.Ignoring)
	if c.lacksUnreached() {
		return nil, doubt("an object that was stored ahead is gone")
	}
	return old, c.checkVerdicts()
}

func orNew[V refs.Reason | bool](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

// Monitor asks a running watcher where files may have changed, so that a save
// need not look everywhere. Its answer must cover every change made before the
// call. After an error the save looks everywhere.
type Monitor func(context.Context, Query) (Report, error)

// Query is a question to a Monitor. Folders are slash-separated paths from the
// top of the worktree, which is "".
type Query struct {
	// Token comes from an earlier Report, or is empty.
	Token string
	// Folders are those that the save has come to rely on since that Report. The
	// watcher must watch them from now on, or never report Complete again.
	Folders []string
}

// Report is a Monitor's answer.
type Report struct {
	// Token stands for this moment, in the next Query.
	Token string
	// Complete is false when the watcher cannot vouch for all the time since the
	// Query's token: it is empty or another watcher's, or events were lost.
	Complete bool
	// Folders are those with an entry that was written, created, removed or
	// renamed since the token, and each that was not watched for all that time.
	Folders []string
}
