package loss

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/skips"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

const (
	// A file is cut down if it keeps a third of its size at most, and loses this many lines or all.
	fewestCut = 3
	// It is also cut down if it loses this many uncommitted lines, and they are nearly all that it had.
	fewestGutted = 20
	// An edit tool may take back fewer lines than this, as it does with a debugging aid.
	fewestEdited = 10
)

// suspect is a file that a step deleted, cut down, overwrote or put back, with the work that
// has not been found elsewhere yet.
type suspect struct {
	change
	whole bool
	cut   bool // it keeps a third of its size at most
	work  int  // lines
	gone  lines
}

// lost reports whether half of the work, or more, is gone.
func (f suspect) lost() bool { return f.work > 0 && 2*f.gone.count() >= f.work }

// lostFiles returns the files whose uncommitted work the step destroyed.
func (s *step) lostFiles() ([]File, error) {
	var suspects []suspect
	left := skips.Whole(s.after.Skipped)
	newTrees := sync.OnceValue(s.newTrees)
	for _, c := range s.changes {
		if c.Old == "" || c.Old == c.committed || c.Old == c.New || c.place != Private && left.Reason(c.Path) != "" || wentInto(newTrees(), c) {
			continue
		}
		f, err := s.examine(c, c.committed)
		if err != nil {
			return nil, err
		}
		if f.lost() {
			suspects = append(suspects, f)
		}
	}
	for _, excuse := range []func([]suspect) error{s.excuseNested, s.excuseIgnored, s.excuseOutput, s.excuseHeld, s.excuseHeldInIgnored, s.excuseCopied, s.excuseReplayed} {
		if len(suspects) == 0 {
			return nil, nil
		}
		if err := excuse(suspects); err != nil {
			return nil, err
		}
		suspects = slices.DeleteFunc(suspects, func(f suspect) bool { return !f.lost() })
	}
	var files []File
	whole := map[string]bool{} // a filtered file counts once, by its real bytes
	for _, f := range suspects {
		whole[f.Path] = whole[f.Path] || f.place == Private
	}
	for _, f := range suspects {
		if whole[f.Path] && f.place != Private {
			continue
		}
		file := File{Path: Path(f.Path), Place: f.place, Mode: f.OldMode, Good: f.Old, Committed: f.committed, Wrecked: f.New}
		if !f.whole {
			file.Lines = f.gone.count()
		}
		files = append(files, file)
	}
	return files, nil
}

// examine says how much a change destroyed of what the file had beyond the blob
// safe. Of ordinary editing it reports no work.
func (s *step) examine(c change, safe git.ID) (suspect, error) {
	f := suspect{change: c}
	if !s.mayLoseWork(c) {
		return f, nil
	}
	old, fresh, err := s.versions(c.Old, c.New)
	if err != nil {
		return f, err
	}
	kept, err := readContent(s.Reader, safe)
	if err != nil {
		return f, err
	}
	arrived, err := s.arrivals()
	if err != nil || arrived.lines[string(c.Old)] > 0 { // it was renamed
		return f, err
	}
	work := old.lines.without(kept.lines)
	f.whole, f.cut, f.gone = old.whole, 3*fresh.size <= old.size, arrived.missing(work.without(fresh.lines))
	gone, written := f.gone.count(), fresh.lines.without(old.lines).without(kept.lines).count()
	if c.unversioned() { // there, a line that differs in one word is another secret
		f.gone = work.without(fresh.lines).without(arrived.lines)
		gone = f.gone.count()
	}
	switch {
	case c.New == "":
	case c.place == Private && (s.isTemplate(c) || !old.whole && losesSecret(c.Path, f.gone, arrived.lines)):
		work = f.gone
	case f.cut && (old.lines.without(fresh.lines).count() >= fewestCut || fresh.lines.count() == 0 || old.whole):
	case c.unversioned() && !old.whole && (!s.after.edits() || gone >= fewestCut):
	case c.putBack && (gone >= fewestEdited || !s.after.edits()):
	case gone >= fewestGutted && 10*gone >= 9*work.count() && 10*written <= gone:
	case !c.unversioned() && 2*gone >= work.count() && gone > 0 && s.overwrites(c, old, fresh):
	default:
		return f, nil
	}
	f.work = work.count()
	return f, nil
}

// isTemplate reports whether a file is now a copy of the example beside it.
func (s *step) isTemplate(c change) bool {
	files := s.lookIn(s.after.Tree)
	return slices.ContainsFunc([]string{".example", ".sample", ".template", ".dist"}, func(end string) bool { return files.at(c.Path+end).ID == c.New })
}

// excuseNested passes over the files of a nested repository that has a new HEAD,
// since a checkpoint stops holding those that are committed there.
func (s *step) excuseNested(suspects []suspect) error {
	if !slices.ContainsFunc(suspects, func(f suspect) bool { return f.place == Nested }) {
		return nil
	}
	before, err := extra.Read(s.Session, s.before.Extra)
	if err != nil {
		return err
	}
	after, err := extra.Read(s.Session, s.after.Extra)
	for path, repo := range before {
		if after[path] == nil || after[path].Head == repo.Head {
			continue
		}
		for i, f := range suspects {
			if f.place == Nested && strings.HasPrefix(f.Path, path+"/") {
				suspects[i].work = 0
			}
		}
	}
	return err
}

// excuseIgnored passes over files that only left the checkpoint, as git now ignores them.
func (s *step) excuseIgnored(suspects []suspect) error {
	var there []string
	for _, f := range suspects {
		if f.New == "" && f.place == "" && disk.Exists(s.Git.Path(f.Path)) {
			there = append(there, f.Path)
		}
	}
	if len(there) == 0 {
		return nil
	}
	ignored, _ := s.Git.Ignored(s.Ctx, there) // it refuses a path behind a link, which is lost all the same
	for i, f := range suspects {
		if ignored[f.Path] {
			suspects[i].work = 0
		}
	}
	return s.Ctx.Err()
}

// excuseHeld takes out the lines that the index, a commit or a stash has.
func (s *step) excuseHeld(suspects []suspect) error {
	holders, err := s.findHolders()
	if err != nil {
		return err
	}
	return s.takeHeld(suspects, slices.Concat([]git.ID{s.after.Index, s.after.Base}, holders))
}

// excuseCopied passes over a file whose work an earlier step had put in other files.
func (s *step) excuseCopied(suspects []suspect) error {
	const most = 16 << 20 // bytes
	changes, err := treediff.Changes(s.Git, s.Reader, s.after.Base, s.after.Tree)
	copies, read := lines{}, int64(0)
	for _, c := range changes {
		if !c.NewMode.IsFile() || read > most || slices.ContainsFunc(suspects, func(f suspect) bool { return f.Path == c.Path }) {
			continue
		}
		old, fresh, err := s.versions(c.Old, c.New)
		if err != nil {
			return err
		}
		if maps.Copy(copies, fresh.lines.without(old.lines)); !fresh.whole {
			read += fresh.size
		}
	}
	for i, f := range suspects {
		if f.place != Private && 10*f.gone.without(copies).count() <= f.gone.count() {
			suspects[i].work = 0
		}
	}
	return err
}

// excuseReplayed takes out what git wrote where an operation stopped.
func (s *step) excuseReplayed(suspects []suspect) error {
	return s.takeReplayed(suspects, s.operationIn(""), nil)
}

// takeHeld takes out the lines that one of the trees has in the same file.
func (s *step) takeHeld(suspects []suspect, trees []git.ID) error {
	seen := map[git.Entry]bool{}
	for _, tree := range trees {
		if !slices.ContainsFunc(suspects, suspect.lost) {
			break
		}
		files := s.lookIn(tree)
		for i := range suspects {
			f := &suspects[i]
			entry := files.at(f.Path)
			if entry.ID == "" || entry.ID == f.committed || seen[entry] || len(f.gone) == 0 {
				continue
			}
			held, err := readContent(s.Reader, entry.ID)
			if err != nil {
				return err
			}
			f.gone, seen[entry] = f.gone.without(held.lines), true
		}
	}
	return s.Ctx.Err()
}

// findHolders returns the commits to which work is likely to have gone.
func (j *judge) findHolders() (_ []git.ID, err error) {
	if j.holders == nil {
		j.holders, err = newestCommits(j.Ctx, j.Git, 40)
	}
	return j.holders, err
}

// holdsWork reports whether a version of a file has most of what was lost of it.
func (j *judge) holdsWork(f File, version git.ID) (bool, error) {
	if version == f.Good || version == "" || version == f.Wrecked {
		return version == f.Good, nil
	}
	good, now, err := j.versions(f.Good, version)
	if err != nil {
		return false, err
	}
	committed, wrecked, err := j.versions(f.Committed, f.Wrecked)
	lost := good.lines.without(committed.lines).without(wrecked.lines)
	return len(lost) > 0 && 4*lost.without(now.lines.without(committed.lines)).count() <= lost.count(), err
}

// grown returns a rescued file as a change has lost it again, if later lines went with it. Else it is zero.
func (j *judge) grown(f File, c change) (File, error) {
	if !f.Back || c.Old == "" || c.Old == f.Good {
		return File{}, nil
	}
	if stays, err := j.holdsWork(f, c.New); stays || err != nil {
		return File{}, err
	}
	old, fresh, err := j.versions(c.Old, c.New)
	if err != nil {
		return File{}, err
	}
	good, committed, err := j.versions(f.Good, f.Committed)
	gone := old.lines.without(fresh.lines).without(committed.lines)
	maps.DeleteFunc(gone, func(line string, _ int) bool { return conflictMarker.MatchString(line) })
	if err != nil || len(gone.without(good.lines)) == 0 {
		return File{}, err
	}
	if f.Good, f.Mode, f.Wrecked, f.Back = c.Old, c.OldMode, c.New, false; !old.whole {
		f.Lines = gone.count()
	}
	return f, nil
}
