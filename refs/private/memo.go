package private

import (
	"bytes"
	"encoding/gob"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// memo is what one Keep leaves for the next, in the worktree's local state. It holds
// no content.
type memo struct {
	Tree     git.ID
	Set      Set
	Stamps   map[string]statcache.Stamp // of files that are kept as they are, or are a program's
	Folders  map[string]statcache.Stamp // for Untouched
	Listings map[string]listing         // of crowds and builds
	Repos    map[string]repoLook
	Excludes []string // the user's lines in info/exclude
	Aside    []File   // from SetAside, for the next set to hold
	Day      string
	Spent    int64 // bytes stored that day
}

// memoPath is among the caches, so that after a purge each file is judged afresh.
func memoPath(s *refs.Store) string { return filepath.Join(s.Path(state.Indexes), "private") }

func readMemo(s *refs.Store) *memo {
	m := &memo{}
	data, err := os.ReadFile(memoPath(s))
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(m) != nil {
		return &memo{}
	}
	return m
}

// write stores the memo if it has news. It is a cache, so a failure is no error.
func (m *memo) write(s *refs.Store, old *memo) {
	if m.Tree == old.Tree && len(old.Aside) == 0 && maps.Equal(m.Stamps, old.Stamps) && maps.Equal(m.Folders, old.Folders) && slices.Equal(m.Excludes, old.Excludes) &&
		maps.EqualFunc(m.Listings, old.Listings, func(a, b listing) bool { return a.Until.Equal(b.Until) }) &&
		maps.EqualFunc(m.Repos, old.Repos, func(a, b repoLook) bool { return a.Sum == b.Sum && a.Until.Equal(b.Until) }) {
		return
	}
	m.store(s)
}

func (m *memo) store(s *refs.Store) {
	var data bytes.Buffer
	if gob.NewEncoder(&data).Encode(m) == nil {
		_ = os.Remove(memoPath(s)) // ext4 writes a file out before it may replace another
		_ = disk.WriteCache(memoPath(s), data.Bytes())
	}
}

func (m *memo) pass(path string, limit Limit) {
	m.Set.Passed = append(m.Set.Passed, Passed{Path: path, Limit: limit})
}

// Last returns the private files as this worktree's last save found them. It
// starts no process and opens no spare. Content reads one as it is now.
func Last(s *refs.Store) Set { return readMemo(s).Set }
