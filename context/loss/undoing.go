package loss

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// RescuedLabel marks the lost side of a conflict. A file whose name is now a folder's
// comes back as "<name>~rescued".
const RescuedLabel = "rescued"

// Undoing is what takes a loss back: the lost work, and with it the committed
// files and the repositories that the same step destroyed.
type Undoing struct {
	Loss
	From, To Save // the step's ends, the later first
	// Repos is the nested repositories to make again or fill, outermost first. No Tip is theirs.
	Repos []string
	// Had is the inventory of To's own repository, under "", and of each nested one.
	Had map[string]inventory.Inventory
	// Private is To's private files.
	Private private.Set
	changes []change
}

// Undo works out how to take back a loss that List gave for the same present.
func Undo(ctx context.Context, store *refs.Store, l Loss, present Save) (u Undoing, err error) {
	src := sourceOf(store)
	u = Undoing{Loss: l, From: present}
	if u.To, err = src.load(ctx, l.Before); err == nil && l.After.Checkpoint != "" {
		u.From, err = src.load(ctx, l.After)
	}
	if err != nil {
		return u, err
	}
	j := newJudge(ctx, src.Store)
	defer j.Close()
	s, err := j.step(u.To, u.From)
	if err == nil {
		err = u.gather(s, false)
	}
	if err != nil {
		return u, err
	}
	renames, err := j.renamedIn(present.Tree, l.Files, u.To.Base, u.From.Tree)
	for i, c := range u.changes {
		u.changes[i].renamed = renames[Path(c.Path)]
	}
	return u, err
}

// SaveOf returns the save that added a state to the spare.
func SaveOf(ctx context.Context, store *refs.Store, state spare.State) (Save, error) {
	save, err := sourceOf(store).load(ctx, Point{Checkpoint: state.Checkpoint, Beside: besideOf(state)})
	save.Call = state.Label.Call
	return save, err
}

// BetweenStates is Between for two states of the spare.
func BetweenStates(ctx context.Context, store *refs.Store, before, after spare.State) (Loss, error) {
	first, err := SaveOf(ctx, store, before)
	second, secondErr := SaveOf(ctx, store, after)
	if err := errors.Join(err, secondErr); err != nil {
		return Loss{}, err
	}
	return Between(ctx, store, first, second)
}

// Refill is the Undoing of all that was lost or deleted from a state of the spare to a later save.
func Refill(ctx context.Context, store *refs.Store, state spare.State, later Save) (u Undoing, err error) {
	src := sourceOf(store)
	u = Undoing{From: later}
	if u.To, err = SaveOf(ctx, store, state); err != nil {
		return u, err
	}
	j := newJudge(ctx, src.Store)
	defer j.Close()
	s, err := j.step(u.To, u.From)
	if err == nil {
		u.Loss, err = s.loss()
	}
	if u.Time = state.Time; err == nil {
		err = u.gather(s, true)
	}
	return u, err
}

// gather takes the changes that lost work, and the others of the wreck. To refill is to count every deletion.
func (u *Undoing) gather(s *step, refill bool) (err error) {
	if u.Had, err = s.reposAt(u.To); err != nil {
		return err
	}
	if u.Private, err = s.privateFiles(u.To.Private); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(u.Had)) {
		if _, stayed := s.now[path]; path != "" && (refill || s.now != nil && !stayed && vacant(s.Git.Path(path))) {
			u.Repos = append(u.Repos, path)
		}
	}
	lost := map[Path]bool{}
	for _, f := range u.Files {
		lost[f.Path] = true
	}
	movedTo := map[string]string{}
	for _, c := range s.changes {
		if source, moved := s.movedOnto(c); moved && lost[Path(c.Path)] {
			movedTo[source.Path] = c.Path
		}
	}
	for _, c := range s.changes {
		c.movedTo = movedTo[c.Path] // it goes back, or the rescue would overwrite it in turn
		wanted := c.Old != "" && (lost[Path(c.Path)] || c.movedTo != "" || refill && c.New == "")
		if !wanted && (c.Old != "" || c.putBack && !refill) {
			if wanted, err = s.alsoDestroyed(c); err != nil {
				return err
			}
		}
		if wanted && (c.place != Nested || !u.InRepos(c.Path)) {
			u.changes = append(u.changes, c)
		}
	}
	return nil
}

// vacant reports whether a folder has no repository, or only the .git that a killed rescue gave it.
func vacant(dir string) bool {
	entries, _ := os.ReadDir(dir) // it may be gone
	return len(entries) == 1 || !git.IsWorktree(dir)
}

// InRepos reports whether a path is, or is in, one of Repos.
func (u Undoing) InRepos(path string) bool {
	return slices.ContainsFunc(u.Repos, func(repo string) bool { return strings.HasPrefix(path+"/", repo+"/") })
}

// alsoDestroyed reports whether a change that lost no work is part of the wreck.
func (s *step) alsoDestroyed(c change) (bool, error) {
	switch {
	case c.place == Private && c.New == "":
		arrived, err := s.arrivals()
		return err == nil && arrived.lines[string(c.Old)] == 0, err
	case c.place != "" || s.before.Base != s.after.Base:
		return false, nil
	case c.Old != c.New && (c.Old == c.committed || s.staysStaged(c)):
		f, err := s.examine(c, "")
		return c.New == "" && len(f.gone) == 0 && s.isBlank(c.Old) || f.lost(), err
	case !c.putBack && c.New != "":
		return false, nil
	}
	old, committed, err := s.versions(c.Old, c.committed)
	return len(old.lines.without(committed.lines)) == 0, err
}

// staysStaged reports whether the index still has uncommitted work of a file.
func (s *step) staysStaged(c change) bool {
	staged := s.lookIn(s.after.Staged()).at(c.Path).ID
	return c.Old != "" && staged != "" && staged != c.committed
}

func (s *step) isBlank(blob git.ID) bool {
	c, err := s.read(blob)
	return err == nil && len(c.lines) == 0
}

// Idle reports whether nothing would come back.
func (u Undoing) Idle() bool { return len(u.changes)+len(u.Tips)+len(u.Repos) == 0 }

// HasFiles reports whether any file would come back.
func (u Undoing) HasFiles() bool { return len(u.changes) > 0 }

// Only returns the part that concerns some paths: no ref but those of a repository among them.
func (u Undoing) Only(paths []string) Undoing {
	if len(paths) == 0 {
		return u
	}
	wanted := pathspec.Match(paths)
	u.Tips = slices.DeleteFunc(slices.Clone(u.Tips), func(t Tip) bool { return t.Repo == "" || !wanted(string(t.Repo)) })
	u.Repos = slices.DeleteFunc(slices.Clone(u.Repos), func(repo string) bool {
		return !wanted(repo) && !slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, repo+"/") })
	})
	u.changes = slices.DeleteFunc(slices.Clone(u.changes), func(c change) bool { return !c.concerns(wanted) })
	return u
}

// concerns reports whether a change is to a matching file, under any of its names.
func (c change) concerns(match func(path string) bool) bool {
	return slices.ContainsFunc([]string{c.Path, c.movedTo, c.renamed.to}, func(path string) bool { return path != "" && match(path) })
}

// RulesFor lists the files that are to come back and may hold the rules
// by which private files among some paths were private.
func (u Undoing) RulesFor(paths []string) (rules []string) {
	if len(paths) == 0 {
		return nil
	}
	part := u.Only(paths)
	kept := git.Paths(part.PrivateChanges())
	kept = append(kept, u.Private.IgnoredAmong(part.Repos)...)
	for _, c := range u.changes {
		folder, name := path.Split(c.Path)
		if strings.HasPrefix(name, ".") && slices.ContainsFunc(kept, func(file string) bool { return strings.HasPrefix(file, folder) && u.restsOn(file, name) }) {
			rules = append(rules, c.Path)
		}
	}
	return rules
}

// restsOn reports whether files of a name can have the rule that made a path private.
func (u Undoing) restsOn(file, name string) bool {
	switch f, _ := u.Private.Find(file); f.Reason {
	case refs.ReasonLossy:
		return name == ".gitattributes"
	case refs.ReasonExcluded:
		return name == ".checkpointignore"
	}
	return name == ".gitignore" && len(u.Private.IgnoredAmong([]string{strings.TrimSuffix(file, "/")})) > 0
}

// PresentNames returns paths with all else that changes along with them: the files that were moved
// onto lost ones, and get their own names again, and the new names of lost ones in place of the old.
func (u Undoing) PresentNames(paths []string) (names []string) {
	var renamed []string
	for _, c := range u.changes {
		if c.movedTo != "" {
			names = append(names, c.Path)
		}
		if c.renamed.to != "" {
			names, renamed = append(names, c.renamed.to), append(renamed, c.Path)
		}
	}
	for _, spec := range paths {
		match := pathspec.Match([]string{spec})
		if !slices.ContainsFunc(renamed, match) || slices.ContainsFunc(u.Repos, match) ||
			slices.ContainsFunc(u.changes, func(c change) bool { return c.renamed.to == "" && match(c.Path) }) {
			names = append(names, spec)
		}
	}
	return names
}

// Without returns the undoing less some files.
func (u Undoing) Without(left func(path string) bool) Undoing {
	u.changes = slices.DeleteFunc(slices.Clone(u.changes), func(c change) bool { return c.concerns(left) })
	return u
}

// PrivateChanges returns what the step did to the private files that are to come back.
func (u Undoing) PrivateChanges() (changes []git.Change) {
	for _, c := range u.changes {
		if c.place != Private {
			continue
		}
		if i := slices.IndexFunc(u.Files, func(f File) bool { return string(f.Path) == c.Path }); i >= 0 {
			c.New = u.Files[i].Wrecked
		}
		changes = append(changes, c.Change)
	}
	return changes
}

// Sides returns the two snapshots whose difference, merged into the present one,
// brings the files back.
func (u Undoing) Sides(ctx context.Context, store *refs.Store, present refs.Snapshot) (base, good refs.Snapshot, err error) {
	base, good = u.From.Snapshot, u.To.Snapshot
	if !slices.ContainsFunc(u.changes, func(c change) bool { return c.place == Nested }) {
		good.Extra = base.Extra
	}
	if present.Base == good.Base && base.Base != good.Base { // HEAD is back already
		base.Base, base.Index = good.Base, ""
	}
	err = store.Within(ctx, func(x *refs.Session) error {
		j := judge{Session: x}
		now, head, index := j.lookIn(present.Tree), j.lookIn(good.Base), j.lookIn(good.Staged())
		left, leftStaged := j.lookIn(base.Tree), j.lookIn(base.Staged())
		var wrecked, whole, staged []git.Entry
		for _, c := range u.changes {
			if c.place != "" {
				continue
			}
			// Where git has brought the committed version back, or HEAD has moved
			// on, only the uncommitted work is wanting.
			from, committed := c.After(), head.at(c.Path)
			there := now.at(cmp.Or(c.renamed.to, c.Path))         // the merge follows a rename
			if c.New == "" && leftStaged.at(c.Path).ID == c.Old { // git has all of it
				committed = c.Before()
			}
			if committed.ID != "" && there.ID != "" && (c.New == "" || there == committed || c.putBack || c.renamed.committed) {
				from = committed
			} else if there.ID == "" && slices.ContainsFunc(u.Files, func(f File) bool { return string(f.Path) == c.Path }) {
				from = git.Entry{Path: c.Path} // what the step left has gone too
			}
			// A file that the step put in a folder's place is work too, so the merge must not take it out.
			if file := left.above(c.Path); file != "" {
				from = git.Entry{Path: file}
			}
			wrecked, whole, staged = append(wrecked, from), append(whole, c.Before()), append(staged, index.at(c.Path))
		}
		if good.Index != base.Index && good.Base == base.Base {
			if good.Index, err = x.EditTree(base.Staged(), staged...); err != nil {
				return err
			}
		}
		if good.Tree, err = x.EditTree(base.Tree, whole...); err == nil {
			base.Tree, err = x.EditTree(base.Tree, wrecked...)
		}
		return err
	})
	return base, good, err
}
