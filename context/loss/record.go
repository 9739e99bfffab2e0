package loss

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// OwnTool is the Tool of a step that ends one of our restores. Its Text is the action.
const OwnTool = "git checkpoint"

// mostSteps is how far back saves are judged when there is no record.
const mostSteps = 2000

// record is a worktree's losses, oldest first. It spares judging a step twice, and
// holds on to the verdict when retention has taken the saves around it.
type record struct {
	Last    cursor `json:"last"`
	Losses  []Loss `json:"losses"`
	Running []Call `json:"running"` // the calls that are under way at Last
	// Authors says, where it is known, what wrote the private files in output folders.
	Authors map[Path]author `json:"authors,omitempty"`
}

// update judges the saves that are new, and lets use read or change the record.
// A record that cannot be written is only worked out again.
func update(ctx context.Context, store *refs.Store, use func(r *record, last Save) (changed bool)) error {
	path := store.Path(state.Losses)
	if !disk.Exists(store.Dir) {
		use(new(record), Save{})
		return nil
	}
	if unlock, err := disk.LockWithin(ctx, path+".lock", 5*time.Second); err == nil {
		defer unlock()
	}
	r, _ := disk.ReadJSON[record](path)
	src, was := sourceOf(store), r.Last
	saves, err := src.savesSince(ctx, &r.Last)
	if err != nil {
		return err
	}
	if err := r.judge(ctx, src.Store, saves); err != nil {
		return err
	}
	r.Losses = slices.DeleteFunc(r.Losses, Loss.expired)
	var last Save
	if len(saves) > 0 {
		last = saves[len(saves)-1]
	}
	// Passing over a few saves that found nothing new costs less than a new file.
	const fewRepeats = 4
	news := slices.ContainsFunc(saves, func(s Save) bool { return s.ID != last.ID || s.Beside != last.Beside })
	if use(&r, last) || news || len(saves) > fewRepeats || was.Beside != r.Last.Beside {
		_ = disk.CacheJSON(path, r)
	}
	return nil
}

func (s Save) holdsSame(other Save) bool {
	return s.Tree == other.Tree && s.Index == other.Index && s.Extra == other.Extra && s.Beside == other.Beside
}

// judge takes in the steps between saves, and the calls that begin and end at them.
func (r *record) judge(ctx context.Context, store *refs.Store, saves []Save) error {
	var j *judge
	if slices.ContainsFunc(saves, func(s Save) bool { return s.Result != "" || !s.holdsSame(saves[0]) }) {
		j = newJudge(ctx, store)
		defer j.Close()
	}
	for i, save := range saves {
		if i > 0 && j != nil {
			if err := r.judgeStep(j, saves[i-1], save); err != nil {
				return err
			}
		}
		r.noteEnd(save)
		r.noteCall(save)
	}
	return nil
}

func (r *record) judgeStep(j *judge, before, after Save) (err error) {
	from := before
	if before.Kind == refs.KindSafety && before.Result != "" {
		from = before.restored()
		err = r.advance(j, before, from, true)
	}
	if err == nil {
		err = r.advance(j, from, after, after.Kind == refs.KindResume || after.Call.Tool == OwnTool)
	}
	if errors.Is(err, git.ErrMissing) { // gc has been there, so the step can only make good
		err = r.advance(j, before, after, true)
	}
	if errors.Is(err, git.ErrMissing) {
		return nil
	}
	return err
}

// advance takes in one step. One of our own restores loses nothing, but an undo
// opens again what it takes back.
func (r *record) advance(j *judge, before, after Save, ours bool) error {
	s, err := j.step(before, after)
	if err != nil {
		return err
	}
	undoes := ours && (strings.HasPrefix(before.Message, "before undo") || after.Call.Text == "undo")
	if ours && strings.HasPrefix(before.Message, "before rescue") {
		for _, l := range r.Losses {
			if err := s.noteRenames(l); err != nil {
				return err
			}
		}
	}
	if undoes {
		if err := r.renew(s); err != nil {
			return err
		}
	}
	if err := cmp.Or(r.follow(s, undoes), r.followTips(s, undoes)); err != nil || ours {
		return err
	}
	s.calls, s.authors = callsUpTo(after, r.Running), r.Authors
	l, err := s.loss()
	r.noteAuthors(s)
	l = s.ownShare(l)
	if l.Files = slices.DeleteFunc(l.Files, func(f File) bool { return r.repeats(l.Calls, f) }); !l.Empty() {
		r.Losses = append(r.Losses, l)
	}
	return err
}

// renew is for an undo that takes rescued files away together with lines that were added to
// them since. They become a loss of that undo, so that a rescue brings back both.
func (r *record) renew(s *step) error {
	undo := Call{Call: refs.Call{Tool: OwnTool, Text: OwnTool + " undo", After: true}}
	renewed := Loss{Before: s.before.point(), After: s.after.point(), Time: s.after.Time, Calls: []Call{undo}}
	changes := map[Path]change{}
	for _, c := range s.changes {
		changes[Path(c.Path)] = c
	}
	for i, l := range r.Losses {
		var rest []File
		for _, f := range l.Files {
			grown, err := s.grown(f, changes[f.Path])
			if err != nil {
				return err
			} else if grown.Path == "" {
				rest = append(rest, f)
				continue
			}
			renewed.Files = append(renewed.Files, grown)
			delete(changes, f.Path)
		}
		r.Losses[i].Files = rest
	}
	switch last := len(r.Losses) - 1; {
	case renewed.Empty():
	case r.Losses[last].Before.Checkpoint == s.before.ID && r.Losses[last].After.Restored: // private files go in a step of their own
		r.Losses[last].After, r.Losses[last].Files = renewed.After, append(r.Losses[last].Files, renewed.Files...)
	default:
		r.Losses = append(r.Losses, renewed)
	}
	return nil
}

// repeats reports whether the same cause has only written a private file anew, as a
// program does with its output. The earlier loss then stands for both.
func (r *record) repeats(calls []Call, f File) bool {
	for _, l := range r.Losses {
		same := slices.EqualFunc(l.Calls, calls, func(a, b Call) bool { return a.String() == b.String() })
		for i, was := range l.Files {
			if f.Place == Private && f.Wrecked != "" && same && was.Path == f.Path && was.Wrecked == f.Good && !was.Back {
				l.Files[i].Wrecked = f.Wrecked
				return true
			}
		}
	}
	return false
}

// follow notes the lost work that a step brought back.
func (r *record) follow(s *step, undoes bool) (err error) {
	if len(r.Losses) == 0 {
		return nil
	}
	now := make(map[Path]git.ID, len(s.changes))
	for _, c := range s.changes {
		if c.New != "" || now[Path(c.Path)] == "" { // a file can pass from one place to another
			now[Path(c.Path)] = c.New
		}
	}
	for _, l := range r.Losses {
		for i, f := range l.Files {
			version, changed := now[f.Path]
			for _, name := range []Path{f.Path + "~" + RescuedLabel, f.Renamed} {
				if other, ok := now[name]; ok && version == "" {
					version, changed = other, true
				}
			}
			if changed && (!f.Back || undoes) {
				if l.Files[i].Back, err = s.holdsWork(f, version); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// followTips notes the lost commits that a ref reaches again.
func (r *record) followTips(s *step, undoes bool) error {
	if s.now == nil {
		return nil
	}
	var open []*Tip
	var tips []Tip
	for _, l := range r.Losses {
		for i, tip := range l.Tips {
			if !tip.Back || undoes && s.historyOf(s.was).named[tip.ID] {
				open, tips = append(open, &l.Tips[i]), append(tips, tip)
			}
		}
	}
	unreached, _, err := s.historyOf(s.now).beyond(tips...)
	for _, tip := range open {
		commit, _ := s.Reader.Resolve(string(tip.ID) + "^{commit}")
		tip.Back = err == nil && !slices.Contains(unreached, commit)
	}
	return err
}

// open returns what is not made good, newest first.
func (r *record) open() []Loss {
	var open []Loss
	for _, l := range slices.Backward(r.Losses) {
		if l = l.remaining(); !l.Empty() {
			open = append(open, l)
		}
	}
	return open
}

// Between returns what the step between two saves destroyed, which may be Empty.
func Between(ctx context.Context, store *refs.Store, before, after Save) (Loss, error) {
	j := newJudge(ctx, store)
	defer j.Close()
	s, err := j.step(before, after)
	if err != nil {
		return Loss{}, err
	}
	return s.loss()
}

// loss returns what the step destroyed.
func (s *step) loss() (l Loss, err error) {
	l = Loss{Before: s.before.point(), After: s.after.point(), Time: s.after.Time}
	if l.Files, err = s.lostFiles(); err == nil {
		l.Tips, err = s.lostTips()
	}
	l.Calls = ableCalls(s.calls, l.Files)
	return l, err
}
