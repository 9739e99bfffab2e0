package capture

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"hash"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/recognise"
	"github.com/git-checkpoint/git-checkpoint/refs/room"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// findings is what a capture learns besides how each path looks. A save stores
// them with its stat cache, for the next one to start from.
type findings struct {
	Anchor  git.Ref // the checkpoint that keeps a gc from the objects named here
	Rules   string  // a digest of the settings, and of the attributes outside the worktree
	Ignores string  // a digest of the ignore rules outside it
	Token   string  // from the watcher

	Unreached []git.ID // the objects named here that were stored ahead, which the anchor does not keep
	Unsaved   int64    // the size of the files among them

	IndexStamp statcache.Stamp
	Special    string // see specialDigest
	Fragile    bool   // any change to HEAD or the index calls for the reference path

	Base, Tree, Index, LFS git.ID
	Left                   map[string]refs.Reason // by Skip.Path
	Partial                []refs.Skip            // of the index and of LFS content
	Raw                    map[string]bool
	OneWay                 map[string]git.ID // see Taken.OneWay
	Judged                 map[string]bool   // whether a program made each path that is named as if so
	Ignoring               map[string]bool   // the folders in which git has ignored something
	IntentToAdd            []string
	Repos                  []string // submodules and nested repositories
	Bytes                  int64    // the size of the changed files, or more
}

// cacheable reports whether stamps alone can say what git would see.
func (c *capture) cacheable() bool { return statcache.Local(c.Git.Root) }

// remember stores the findings, which count once the anchor's ref exists. They are
// a cache, so a failure is no error.
func (c *capture) remember(anchor refs.Checkpoint) {
	room.KeepReserve(c.Git)
	c.noteOwners(anchor.Order())
	if c.NoCache || c.idle && c.Anchor.ID == anchor.ID && len(c.Unreached) == 0 {
		return
	}
	c.Anchor, c.Unreached, c.Unsaved = git.Ref{Name: anchor.Ref, ID: anchor.ID}, nil, 0
	if anchor.Kind == refs.KindTool { // which has no ref
		c.Anchor.Name = string(anchor.ID)
	}
	c.store()
}

func (c *capture) store() {
	c.cache.DoubtMoved(c.Git.Root, c.clock)
	var header bytes.Buffer
	if gob.NewEncoder(&header).Encode(c.findings) == nil {
		_ = c.cache.Write(c.Path(state.StatCache), header.Bytes())
	}
}

// rulesDigest sums up all that decides what is captured and how, apart from the
// index, git's ignore rules and the .gitattributes files in the worktree.
func (c *capture) rulesDigest() string {
	h := sha256.New()
	_, _ = fmt.Fprintf(h, "%q %q %#v %#v %d %d %d\n", c.Git.Root, c.Ignore, c.Generated, c.Secrets, c.MaxFile, c.MaxTotal, os.Geteuid())
	_, _ = fmt.Fprintf(h, "%q %q %q %d\n", recognise.Generated(), recognise.Secrets(), c.Own, flagIgnored)
	for _, key := range slices.Sorted(maps.Keys(c.Config)) {
		if section, _, _ := strings.Cut(key, "."); slices.Contains([]string{"core", "filter", "lfs", "attr"}, section) {
			_, _ = fmt.Fprintf(h, "%q %q\n", key, c.Config[key])
		}
	}
	return digestFiles(h, c.Path(state.Exclude), filepath.Join(c.Git.CommonDir, "info", "attributes"),
		c.Config.UserFile(c.Git, "core.attributesfile", "attributes"), "/etc/gitattributes")
}

func (c *capture) ignoresDigest() string {
	return digestFiles(sha256.New(), filepath.Join(c.Git.CommonDir, "info", "exclude"), c.Config.UserFile(c.Git, "core.excludesfile", "ignore"))
}

func digestFiles(h hash.Hash, paths ...string) string {
	for _, path := range paths {
		data, _ := disk.ReadFile(path)
		_, _ = fmt.Fprintf(h, "%d %s", len(data), data)
	}
	return string(h.Sum(nil))
}

// ForgetCaches waits for the save or restore that is under way in each worktree,
// and makes the next one there look at every file afresh.
func ForgetCaches(ctx context.Context, s *refs.Store) error {
	for _, dir := range s.StateDirs() {
		unlock, err := disk.Lock(ctx, state.WorktreeLock.In(dir))
		if err != nil {
			return err
		}
		_ = os.Remove(state.StatCache.In(dir))
		unlock()
	}
	return nil
}
