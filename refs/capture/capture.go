// Package capture turns a worktree into a snapshot, and saves that as a checkpoint.
package capture

import (
	"maps"
	"os"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/object"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/skips"
)

// What a capture knows of an entry in its stat cache.
const (
	flagTracked    statcache.Flags = 2 << iota
	flagPinned                     // only the index can say what a change of its kind means
	flagRepository                 // a submodule or nested repository
	flagLF                         // git converts its line endings, and checks out LF
	flagCRLF                       // git converts its line endings, and checks out CRLF
	flagAuto                       // but not if it is binary
	flagFiltered
	flagLFS
	flagIgnored // passed over because git ignores it
)

// capture is one attempt to turn a worktree into a Snapshot. The reference path
// lets git find the changes and build the tree, and serves every repository.
// The fast path starts from the findings of the last save instead. Both decide
// what to keep by the same code, and give the same snapshot.
type capture struct {
	*refs.Session
	Request
	findings
	policy policy
	clock  statcache.Clock
	cache  *statcache.Cache
	branch string
	oldLFS git.ID // the last save's LFS content, which need not be stored again
	base   *object.Tree
	files  []file      // to be stored
	edits  []git.Entry // to be put in the tree as they are
	nested []nestedRepo
	idle   bool            // the fast path had nothing to look at
	staged map[string]bool // the paths whose entry in the index is not HEAD's
}

// file is a path as the capture saw it.
type file struct {
	path  string
	stat  statcache.Stat
	flags statcache.Flags
}

func newCapture(x *refs.Session, req Request, p policy) (c *capture, err error) {
	if err := os.MkdirAll(x.WorktreeDir, 0o777); err != nil {
		return nil, err
	}
	c = &capture{Session: x, Request: req, policy: p, clock: statcache.Now(x.WorktreeDir)}
	c.NoCache = c.NoCache || !c.cacheable()
	if !req.foreign {
		if c.Base, err = x.Reader.Resolve("HEAD"); err != nil {
			return nil, err
		}
		if c.branch, err = x.Git.Branch(x.Ctx); err != nil {
			return nil, err
		}
	}
	c.Rules, c.Ignores = c.rulesDigest(), c.ignoresDigest()
	c.base = x.OpenTree(c.Base)
	return c, nil
}

// snapshot joins the findings with those of nested repositories.
func (c *capture) snapshot() (s refs.Snapshot, err error) {
	s = refs.Snapshot{
		Tree: c.Tree, Index: c.Index, Base: c.Base, Branch: c.branch, IntentToAdd: c.IntentToAdd,
		Skipped: slices.Clone(c.Partial), Raw: slices.Collect(maps.Keys(c.Raw)),
	}
	for path, reason := range c.Left {
		s.Skipped = append(s.Skipped, refs.Skip{Path: path, Reason: reason})
	}
	for _, repo := range c.nested {
		s.Skipped, s.Raw = append(s.Skipped, repo.skipped...), append(s.Raw, repo.raw...)
	}
	s.Modes = c.modes()
	skips.Sort(s.Skipped)
	slices.Sort(s.Raw)
	s.Extra, err = c.extraTree()
	return s, err
}

// note puts a path in the stat cache.
func (c *capture) note(f file) {
	c.cache.Set(f.path, c.clock.Entry(f.stat, f.flags))
}

// refusal says why a changed path cannot be stored, or "" if it can.
func (c *capture) refusal(f file) refs.Reason {
	switch {
	case f.flags&flagTracked != 0 && c.policy.excludes(f.path, false):
		return refs.ReasonExcluded
	case f.stat.Kind == statcache.Unknown:
		return refs.ReasonUnreadable
	case f.stat.Kind == statcache.Other:
		return refs.ReasonSpecial
	case f.stat.Kind == statcache.File && c.MaxFile > 0 && f.stat.Size > c.MaxFile:
		return refs.ReasonTooLarge
	}
	return ""
}

// admit decides on a file or link that is new, changed or gone.
func (c *capture) admit(f file) error {
	c.note(f)
	delete(c.Left, f.path)
	delete(c.Raw, f.path)
	switch reason := c.refusal(f); {
	case reason != "":
		return c.leaveOut(f, reason)
	case f.stat.Kind == statcache.Absent:
		c.edits = append(c.edits, git.Entry{Path: f.path})
	default:
		if !c.NoCache && f.stat.Kind == statcache.File && openForWriting(c.Git.Path(f.path)) {
			f.stat.Stamp = 0 // so that the next save reads it again
			c.note(f)
		}
		c.files = append(c.files, f)
	}
	return nil
}

// leaveOut names a file as skipped. A tracked one keeps HEAD's entry, so that
// the checkpoint does not show it as deleted.
func (c *capture) leaveOut(f file, reason refs.Reason) (err error) {
	c.Left[f.path] = reason
	entry := git.Entry{Path: f.path}
	if f.flags&flagTracked != 0 {
		c.Fragile = true
		entry, err = c.committed(f.path)
	}
	c.edits = append(c.edits, entry)
	return err
}

// committed returns HEAD's entry for a path, if that is not a folder.
func (c *capture) committed(path string) (git.Entry, error) {
	entry, err := c.base.Get(path)
	if entry.Mode == git.ModeTree {
		entry = git.Entry{Path: path}
	}
	return entry, err
}
