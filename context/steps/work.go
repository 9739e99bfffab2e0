package steps

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// Work is what a turn changed.
type Work struct {
	Edits  []Edit  // oldest first; what others did lies between them
	Doubts []Doubt // changes that may be its own, and are not among the Edits
	// Private is oldest first too. A turn with only these is Idle.
	Private []PrivateEdit
}

// Edit is a change that only one turn had a hand in.
type Edit struct {
	From, To refs.Snapshot
	Paths    []string
}

// Doubt is a change to a file that cannot be attributed.
type Doubt struct {
	Path   string   `json:"path"`
	Others []Author `json:"others"` // who was at work too; with none, a person may have been
}

// Idle reports whether the turn is known to have left the files as they were.
func (w Work) Idle() bool {
	return len(w.Doubts) == 0 && !slices.ContainsFunc(w.Edits, func(e Edit) bool { return !e.From.SameFiles(e.To) })
}

// Work returns what the turn changed, less the commits and stashes that came in meanwhile. A doubtful
// change to one of the granted files counts as its own. Turns that share a Beside are read oldest first.
func (t *Turn) Work(ctx context.Context, store *refs.Store, beside *Beside, granted []string) (Work, error) {
	s := sorting{turn: t, store: store, beside: beside, reader: store.Git.NewReader(ctx), granted: granted}
	defer s.reader.Close()
	for _, step := range t.Steps {
		s.addPrivate(ctx, step)
		if err := s.add(ctx, step); err != nil {
			return Work{}, err
		}
	}
	slices.SortStableFunc(s.Doubts, func(a, b Doubt) int { return cmp.Compare(a.Path, b.Path) })
	s.Doubts = slices.CompactFunc(s.Doubts, func(a, b Doubt) bool { return a.Path == b.Path })
	return s.Work, nil
}

// sorting parts one turn's changes from all others.
type sorting struct {
	Work
	turn    *Turn
	store   *refs.Store
	beside  *Beside
	reader  *git.Reader
	granted []string
}

func (s *sorting) add(ctx context.Context, step *Step) error {
	from, to, blurred := step.previous.Snapshot, step.Snapshot, false
	// A restore is the agent's work only if one of its calls ran it.
	if result := step.previous.Result; result != "" && !slices.ContainsFunc(step.claims, func(c claim) bool { return c.call && c.sure }) {
		if tree, _ := s.reader.Resolve(string(result) + "^{tree}"); tree != "" {
			from, from.Tree = to, tree
		} else {
			blurred = true // gc has taken it
		}
	}
	if from.Same(to) {
		return nil
	}
	from, mixed, err := s.withIncoming(ctx, step, from, to)
	if err != nil {
		return err
	}
	changes, nested, err := s.changed(ctx, from, to)
	if err != nil {
		return err
	}
	edit := Edit{From: from, To: to}
	var foreign []git.Entry
	for _, change := range changes {
		if s.owns(step, change.Path, blurred || slices.Contains(mixed, change.Path)) {
			edit.Paths = append(edit.Paths, change.Path)
		} else {
			foreign = append(foreign, change.After())
			edit.From.Raw = asIn(to.Raw, edit.From.Raw, change.Path)
		}
	}
	if len(foreign) > 0 {
		if edit.From.Tree, err = s.store.Rewrite(ctx, from.Tree, foreign...); err != nil {
			return err
		}
	}
	// The files of nested repositories go back together or not at all.
	own := slices.DeleteFunc(slices.Clone(nested), func(path string) bool { return !s.owns(step, path, blurred) })
	if len(own) == len(nested) && len(edit.Paths)+len(own) > 0 {
		edit.Paths = append(edit.Paths, own...)
	} else if !s.alone(step, "") || len(own) < len(nested) {
		edit.From.Extra = to.Extra
		for _, path := range own {
			s.Doubts = append(s.Doubts, Doubt{Path: path, Others: []Author{}})
		}
	}
	if !s.alone(step, "") {
		edit.From.Base, edit.From.Index, edit.From.IntentToAdd = to.Base, to.Index, to.IntentToAdd
	}
	s.join(edit)
	return nil
}

// withIncoming returns a step's first state with the work of others that the step brought in. See withPulled.
func (s *sorting) withIncoming(ctx context.Context, step *Step, from, to refs.Snapshot) (refs.Snapshot, []string, error) {
	from, mixed, err := withPulled(ctx, s.store, *step.previous, from, to)
	if err != nil {
		return from, nil, err
	}
	from, more, err := s.withUnstashed(ctx, step, from, to)
	return from, append(mixed, more...), err
}

// join adds an edit, to the last one if nothing came between.
func (s *sorting) join(edit Edit) {
	if n := len(s.Edits); n > 0 && s.Edits[n-1].To.Same(edit.From) {
		s.Edits[n-1].To, s.Edits[n-1].Paths = edit.To, append(s.Edits[n-1].Paths, edit.Paths...)
	} else if !edit.From.Same(edit.To) {
		s.Edits = append(s.Edits, edit)
	}
}

// changed returns what differs in two snapshots' trees, and in their nested repositories.
func (s *sorting) changed(ctx context.Context, from, to refs.Snapshot) (changes []git.Change, nested []string, err error) {
	if changes, err = treediff.Changes(s.store.Git, s.reader, from.Tree, to.Tree); err != nil || from.Extra == to.Extra {
		return changes, nil, err
	}
	from.Tree = to.Tree
	before, after, err := extra.Comparable(ctx, s.store, from, to)
	if err != nil {
		return nil, nil, err
	}
	inside, err := treediff.Changes(s.store.Git, s.reader, before, after)
	nested = append(nested, git.Paths(inside)...)
	return changes, nested, err
}

func (s *sorting) alone(step *Step, path string) bool {
	turns, certain := step.Who(path)
	return certain && slices.Contains(turns, s.turn)
}

// owns reports whether a change is the turn's, and notes one that only may be.
func (s *sorting) owns(step *Step, path string, blurred bool) bool {
	turns, certain := step.Who(path)
	if !slices.Contains(turns, s.turn) {
		return false
	} else if certain && !blurred || slices.Contains(s.granted, path) {
		return true
	}
	doubt := Doubt{Path: path, Others: []Author{}}
	for _, other := range turns {
		if other != s.turn {
			doubt.Others = append(doubt.Others, other.Author())
		}
	}
	s.Doubts = append(s.Doubts, doubt)
	return false
}

// asIn returns a sorted list that has the path just if model has it.
func asIn(model, list []string, path string) []string {
	at, has := slices.BinarySearch(list, path)
	switch wanted := lists.Has(model, path); {
	case wanted && !has:
		return slices.Insert(slices.Clone(list), at, path)
	case has && !wanted:
		return slices.Delete(slices.Clone(list), at, at+1)
	}
	return list
}

// ModesBefore returns the permissions that files had before the first edit of each.
func ModesBefore(edits []Edit) refs.Modes {
	modes := refs.Modes{}
	if len(edits) > 0 {
		maps.Copy(modes, edits[0].From.Modes)
	}
	for _, edit := range slices.Backward(edits) {
		for _, path := range edit.Paths {
			if withheld := edit.From.Modes.Withheld(path); withheld != modes.Withheld(path) {
				modes[path] = withheld
			}
		}
	}
	return modes
}
