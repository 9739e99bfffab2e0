// Package owners remembers whom a worktree's files and folders belong to, where their
// folder does not tell, so that what is brought back is theirs again. Users' and groups'
// numbers mean something on one machine only, so they are local state and in no checkpoint.
//
// It is not stable API, and may change in any release.
package owners

import (
	"io/fs"
	"maps"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// maxRules is how many rules there may be before those for paths that are gone are dropped.
const maxRules = 20_000

// rule is whom a path belonged to when a save last saw it.
type rule struct {
	disk.Owner
	// Since is the Order of the first checkpoint with that group; zero until there is one.
	Since time.Time `json:"since,omitzero"`
}

// Record is the rules of one worktree. A key is a quoted path, or with a slash a folder's
// entries that have no key. A rule outlasts its path.
type Record struct {
	store   *refs.Store
	rules   map[string]rule
	changed bool
}

// Read returns a worktree's record, which is empty if it cannot be read.
func Read(s *refs.Store) *Record {
	rules, _ := disk.ReadJSON[map[string]rule](s.Path(state.Owners))
	if rules == nil {
		rules = map[string]rule{}
	}
	return &Record{store: s, rules: rules}
}

// Usual reports whether an entry of a folder has the owner that any restore would give it.
func Usual(owner disk.Owner, folder, top fs.FileInfo) bool {
	return owner == disk.OwnerOf(folder) && owner == disk.OwnerOf(top) && owner == disk.OwnerOfNew(folder)
}

func folderKey(path string) string {
	folder, _ := statcache.Split(path)
	return git.Quote(folder + "/")
}

// Note takes in whom a path belongs to now. Top is that of the worktree.
func (r *Record) Note(path string, owner disk.Owner, folder, top fs.FileInfo) {
	usual := Usual(owner, folder, top)
	if usual && len(r.rules) == 0 {
		return
	}
	key := git.Quote(path)
	was, known := r.rules[key]
	if !known && owner == disk.OwnerOf(folder) {
		key = folderKey(path)
		if was, known = r.rules[key]; !known && usual {
			return
		}
	}
	if known && was.Owner == owner {
		return
	}
	if was.Group != owner.Group {
		was.Since = time.Time{}
	}
	r.rules[key], r.changed = rule{owner, was.Since}, true
}

// Write stores what has changed. Order is that of the checkpoint which holds the
// files as they were noted, or zero if none does yet.
func (r *Record) Write(order time.Time) error {
	for key, rule := range r.rules {
		if rule.Since.IsZero() && !order.IsZero() {
			rule.Since = order
			r.rules[key], r.changed = rule, true
		}
	}
	if !r.changed {
		return nil
	}
	if len(r.rules) > maxRules {
		maps.DeleteFunc(r.rules, func(key string, _ rule) bool {
			path, _ := git.Unquote(key)
			return !disk.Exists(r.store.Git.Path(path))
		})
	}
	return disk.WriteJSON(r.store.Path(state.Owners), r.rules)
}

func (r *Record) find(path string) (rule, bool) {
	if found, ok := r.rules[git.Quote(path)]; ok {
		return found, true
	}
	found, ok := r.rules[folderKey(path)]
	return found, ok
}

// Last returns whom a path last belonged to, unless that was the usual owner.
func (r *Record) Last(path string) (disk.Owner, bool) {
	found, ok := r.find(path)
	return found.Owner, ok
}

// Regrouped reports whether a path may have had another group at a checkpoint's Order.
func (r *Record) Regrouped(path string, order time.Time) bool {
	found, ok := r.find(path)
	return ok && (found.Since.IsZero() || found.Since.After(order))
}
