package loss

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// judge compares saves, through one git process.
type judge struct {
	*refs.Session
	holders []git.ID                // see findHolders
	unsaved map[git.ID]private.File // present private files, which the spare may lack
}

func newJudge(ctx context.Context, store *refs.Store) *judge {
	return &judge{Session: store.BeginReading(ctx), unsaved: map[git.ID]private.File{}}
}

// step is two saves that follow each other.
type step struct {
	*judge
	before, after Save
	changes       []change
	was, now      repos             // see readRepos
	arrived       *arrivals         // see arrivals
	deleted       map[git.ID]change // see movedOnto
	had           map[git.ID]bool   // see hadFile
	calls         []Call            // those that were under way
	authors       map[Path]author   // see record.Authors
	rebuilt       map[string]bool   // the files that excuseOutput found to be a program's
}

// change is a file that a step changed.
type change struct {
	git.Change
	place     Place
	committed git.ID // its version in the HEAD before
	putBack   bool   // it is now as a HEAD has it
	movedTo   string // in an Undoing, the lost file that this one overwrote
	renamed   rename // in an Undoing, where the file has gone since
	// A private file that git tracks is judged as a checkpoint's file is.
	tracked bool
	repo    string // the ignored repository that holds it
	output  bool   // it is ignored, and in a folder that builds use
}

// unversioned reports whether no commit can have an earlier version of the file.
func (c change) unversioned() bool { return c.place == Private && !c.tracked }

func (j *judge) step(before, after Save) (*step, error) {
	s := &step{judge: j, before: before, after: after, calls: callsUpTo(after, nil)}
	for _, read := range []func() error{s.addFiles, s.addStaged, s.compareWithHeads, s.addPrivate, s.readRepos} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// addFiles adds the changes of the files that checkpoints hold.
func (s *step) addFiles() error {
	for _, part := range []struct {
		place    Place
		from, to git.ID
	}{{"", s.before.Tree, s.after.Tree}, {Nested, s.before.Extra, s.after.Extra}} {
		if part.from == part.to {
			continue
		}
		changes, err := treediff.Changes(s.Git, s.Reader, part.from, part.to)
		if err != nil {
			return err
		}
		for _, c := range changes {
			counts := c.OldMode != git.ModeGitlink && c.NewMode != git.ModeGitlink
			if counts && part.place == Nested {
				c.Path, counts = extra.NestedFile(c.Path)
			}
			if counts {
				s.changes = append(s.changes, change{Change: c, place: part.place})
			}
		}
	}
	return nil
}

// addStaged counts as changed the files whose work was only in the index, and has left it.
func (s *step) addStaged() error {
	if s.before.Index == "" || s.before.Index == s.after.Index || s.before.Index == s.before.Tree {
		return nil
	}
	unstaged, err := treediff.Changes(s.Git, s.Reader, s.before.Index, s.before.Tree)
	if err != nil {
		return err
	}
	head, index, files := s.lookIn(s.before.Base), s.lookIn(s.after.Staged()), s.lookIn(s.after.Tree)
	for _, c := range unstaged {
		committed := head.at(c.Path).ID
		if !c.OldMode.IsFile() || c.Old == committed || c.New != "" && c.New != committed || index.at(c.Path).ID == c.Old {
			continue
		}
		now := files.at(c.Path)
		c.New, c.NewMode = now.ID, now.Mode
		s.changes = slices.DeleteFunc(s.changes, func(other change) bool { return other.Path == c.Path })
		s.changes = append(s.changes, change{Change: c})
	}
	return s.Ctx.Err()
}

func (s *step) compareWithHeads() error {
	if len(s.changes) == 0 {
		return nil
	}
	before := s.lookIn(s.before.Base)
	after := before
	if s.after.Base != s.before.Base {
		after = s.lookIn(s.after.Base)
	}
	// What a step has edited and committed is as HEAD has it, too.
	commits := sync.OnceValue(func() bool { return s.after.Kind == refs.KindCommit || madeHere(s.Ctx, s.Git, s.after.Base) })
	for i := range s.changes {
		if c := &s.changes[i]; c.place == "" {
			c.committed = before.at(c.Path).ID
			c.putBack = c.New != "" && (c.New == c.committed || c.Old != c.committed && c.New == after.at(c.Path).ID && !commits())
		}
	}
	return s.Ctx.Err()
}

// lookup finds the files of a tree or commit. One that is gone has none.
type lookup func(path string) (git.Entry, error)

func (j *judge) lookIn(id git.ID) lookup {
	tree := j.OpenTree(id)
	if tree.Err() != nil {
		return func(path string) (git.Entry, error) { return git.Entry{Path: path}, nil }
	}
	return tree.Get
}

func (l lookup) at(path string) git.Entry {
	if entry, err := l(path); err == nil && entry.Mode != git.ModeTree {
		return entry
	}
	return git.Entry{Path: path}
}

// above returns the file that stands where a path needs a folder, or "".
func (l lookup) above(file string) string {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if l.at(dir).Mode.IsFile() {
			return dir
		}
	}
	return ""
}

// arrivals returns what the step wrote, but for files that it put back.
func (s *step) arrivals() (*arrivals, error) {
	const most = 16 << 20 // bytes
	if s.arrived != nil {
		return s.arrived, nil
	}
	s.arrived = new(arrivals)
	var read int64
	for _, c := range s.changes {
		if c.New == "" || c.putBack {
			continue
		}
		if s.arrived.add(lines{string(c.New): 1}); read > most {
			continue
		}
		old, fresh, err := s.versions(c.Old, c.New)
		if err != nil {
			return nil, err
		}
		if !fresh.whole {
			read += fresh.size
			s.arrived.add(fresh.lines.without(old.lines))
		}
	}
	return s.arrived, nil
}

func (j *judge) versions(a, b git.ID) (first, second content, err error) {
	if first, err = j.read(a); err == nil {
		second, err = j.read(b)
	}
	return first, second, err
}
