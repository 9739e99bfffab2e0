package capture

import (
	"context"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
	"github.com/git-checkpoint/git-checkpoint/refs/trace"
)

// The most that is stored ahead of one save, since the files may change again before it.
const (
	aheadBytes = 2 << 20
	aheadFiles = 200
)

// Ahead does what it can of the next save without making a checkpoint: it stores a few
// changed files with their trees, and brings the stat cache up to them. It waits for
// no lock. An error only says why the save will have all of that to do.
func Ahead(ctx context.Context, s *refs.Store, opts Options) error {
	defer trace.Time("capture ahead")()
	if opts.Screen != nil {
		if screen, err := opts.Screen(); screen != nil || err != nil {
			return doubt("purged texts must be kept out")
		}
	}
	unlock, err := s.LockWorktree(disk.WithLockDeadline(ctx, 0))
	if err != nil {
		return err
	}
	defer unlock()
	return s.Within(ctx, func(x *refs.Session) error {
		p, err := newPolicy(x, opts)
		if err != nil {
			return err
		}
		c, err := newCapture(x, Request{Options: opts, early: true}, p)
		if err != nil {
			return err
		}
		if err := c.fast(); err != nil || c.idle {
			return err
		}
		if err := x.Batch.Flush(); err != nil {
			return err
		}
		c.Unreached, c.Unsaved = lists.Distinct(append(c.Unreached, x.Batch.Stored()...)), c.added()
		if slices.ContainsFunc(c.Unreached, func(id git.ID) bool { return !x.Batch.Loose(id) }) {
			return doubt("an object is only in a pack")
		}
		c.noteOwners(time.Time{})
		c.store()
		return nil
	})
}

// worthDoingAhead keeps Ahead to small changes. One that only deletes may be the start
// of the project's removal, which a new file in the git directory would make fail.
func (c *capture) worthDoingAhead() error {
	switch {
	case len(c.Repos) > 0:
		return doubt("each save reads the nested repositories afresh")
	case len(c.files)+len(c.Unreached) > aheadFiles || c.added() > aheadBytes:
		return doubt("too much has changed")
	case len(c.files) == 0 && len(c.edits) > 0:
		return doubt("files are only being deleted")
	}
	return nil
}

// added returns the bytes of the files that have been stored since the last save.
func (c *capture) added() int64 {
	n := c.Unsaved
	for _, f := range c.files {
		n += f.stat.Size
	}
	return n
}

// lacksUnreached looks for each object that was stored ahead, and renews it against
// a gc, as a save does with one that it finds stored already.
func (c *capture) lacksUnreached() bool {
	return slices.ContainsFunc(c.Unreached, func(id git.ID) bool { return !c.Batch.Has(id) })
}

// Preload has this process read the stat cache before its next capture, or with false frees that.
func Preload(s *refs.Store, wanted bool) {
	if path := s.Path(state.StatCache); wanted {
		statcache.Preload(path)
	} else {
		statcache.Unload(path)
	}
}
