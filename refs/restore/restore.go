// Package restore brings a worktree, or a scratch folder, to the state of a snapshot.
package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/gcwatch"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/room"
	"github.com/git-checkpoint/git-checkpoint/refs/skips"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// Options describe a restore.
type Options struct {
	Capture    capture.Options
	Action     string // for the journal: "restore", "revert" or "resume"
	Checkpoint git.ID // for the journal
	// Saved is the checkpoint's time, if Target gives that very checkpoint.
	Saved time.Time
	// Order is the latest refs.Checkpoint.Order at which the target's files can have been saved.
	Order time.Time
	// Target returns the state to bring about. It is called under the lock, perhaps more than once.
	Target   func(ctx context.Context, present refs.Snapshot) (refs.Snapshot, error)
	Paths    []string  // as for pathspec.Match
	MoveHead *git.Head // switch to this branch, creating or moving it
	Refs     []RefMove
	Undo     *Journal // take this back, instead of following Action to MoveHead
	DryRun   bool
	Safety   refs.Draft
	Private  Private
	// Disposable reports whether a file that no checkpoint holds may be overwritten.
	Disposable func(path string) bool
	// Ignores, if set, reports whether the target was saved under rules outside its tree that ignore a file.
	Ignores func(path string) bool
	// Context says that Then has something to change, even if no file does.
	Context bool
	// Then is the last step of a restore that changes anything.
	Then func(Restored) error
}

// Restored is what a restore did, or in a dry run would do.
type Restored struct {
	Safety     refs.Checkpoint // the state before; zero if nothing changed
	Present    refs.Snapshot   // the same, also when nothing changed
	Changes    []git.Change    // files written and removed
	Private    []git.Change    // the same of private files, whose blobs the project lacks
	Left       []refs.Skip     // paths left alone
	Staging    refs.Staging
	Head       *git.Head // where HEAD was moved, if it was
	Refs       []RefMove
	Missed     []refs.Skip // those of Left that are known to differ
	NeverSaved []string    // those of Missed that the checkpoint left out
	// SetAside and PutBack are databases' sidecars that were moved out of the worktree, and into it.
	SetAside, PutBack []string
}

// Changed reports whether files, staging or HEAD changed.
func (r Restored) Changed() bool {
	return len(r.Changes)+len(r.Refs)+len(r.Private)+len(r.SetAside)+len(r.PutBack) > 0 || r.Staging == refs.StagingRestored || r.Head != nil
}

// Run brings the files and the index to another state. It writes only the
// paths that differ, and only once a safety checkpoint holds their present bytes.
func Run(ctx context.Context, s *refs.Store, opts Options) (Restored, error) {
	unlock, err := s.LockWorktree(ctx)
	if err != nil {
		return Restored{}, err
	}
	defer unlock()
	dir, remove, err := s.TempDir()
	if err != nil {
		return Restored{}, err
	}
	defer remove()
	var p *plan
	defer func() { p.close() }()
	err = s.OutlastGC(ctx, func(watch gcwatch.Watch) error {
		p.close()
		p = &plan{Options: opts, scratch: dir}
		p.Capture.Monitor, p.Capture.NoCache = nil, opts.Capture.NoCache || watch.Retry
		return p.prepare(ctx, s, watch)
	})
	switch {
	case err != nil:
		return Restored{}, err
	case opts.DryRun:
		return p.report(), nil
	case p.done.Safety.ID == "":
		return p.report(), p.settle()
	}
	return p.carryOut()
}

// prepare does all that leaves the worktree as it is: it plans, writes the new
// files aside, and saves the safety checkpoint.
func (p *plan) prepare(ctx context.Context, s *refs.Store, watch gcwatch.Watch) (err error) {
	if p.Session, err = s.Begin(ctx); err != nil {
		return err
	}
	p.last, _ = ReadJournal(s)
	if p.Undo != nil && p.last.Safety != p.Undo.Safety {
		return errors.New("another restore has run meanwhile")
	}
	err = p.make(nil)
	if err == nil && len(p.doubts) > 0 {
		err = p.make(p.doubts)
	}
	if err != nil || p.DryRun || !p.report().Changed() && !p.Context {
		return err
	}
	if err := p.staging.check(p.Session); err != nil {
		return err
	}
	for _, site := range p.sites {
		if err := site.prepareFiles(p); err != nil {
			return room.Explain(s.Git, fmt.Errorf("cannot prepare the files to restore, so nothing was changed: %w", err),
				"'git checkpoint verify' finds damaged checkpoints")
		}
	}
	if err := p.preparePrivate(); err != nil {
		return fmt.Errorf("cannot prepare the private files, so nothing was changed: %w", err)
	}
	entries := lists.Map(p.sites[0].removalsFirst(), git.Change.After)
	p.Safety.Kind = refs.KindSafety
	if p.Safety.Result, err = p.EditTree(p.done.Present.Tree, entries...); err != nil {
		return fmt.Errorf("cannot save the present state, so nothing was changed: %w", err)
	}
	before := p.present
	before.Modes = p.modesWithTarget()
	if p.done.Safety, err = before.Record(p.Safety, watch); err != nil {
		return fmt.Errorf("cannot save the present state, so nothing was changed: %w", err)
	}
	return nil
}

func (p *plan) carryOut() (Restored, error) {
	journal := p.journal()
	if err := disk.WriteJSON(p.Path(state.Journal), journal); err != nil {
		return Restored{}, fmt.Errorf("cannot record the %s, so nothing was changed: %w", journal.Action, err)
	}
	// From here on, finishing does less harm than stopping.
	p.Ctx = context.WithoutCancel(p.Ctx)
	err := p.placeAll(journal.Safety)
	if err == nil {
		err = p.staging.apply(p, "git checkpoint "+journal.Action)
	}
	if err == nil {
		err = p.moveRefs()
	}
	done := p.report()
	if err == nil && p.Then != nil {
		err = p.Then(done)
	}
	if err != nil {
		return done, advice.With(room.Explain(p.Git, fmt.Errorf("the %s is not complete: %w", journal.Action, err), ""),
			"run it again to finish it, or 'git checkpoint undo' to take it back")
	}
	p.dropAside()
	journal.Finished = true
	return done, disk.WriteJSON(p.Path(state.Journal), journal)
}

// settle closes the journal of a cut-off restore when no step of it is left.
func (p *plan) settle() error {
	if p.last.Safety == "" || p.last.Finished || p.Undo == nil && !p.reruns() {
		return nil
	}
	p.last.Finished = true
	return disk.WriteJSON(p.Path(state.Journal), p.last)
}

// reruns reports whether this restore finishes one that was cut off.
func (p *plan) reruns() bool {
	return p.Undo == nil && p.last.Safety != "" && !p.last.Finished && !p.last.Undone &&
		p.last.Action == p.Action && p.last.Checkpoint == p.Checkpoint
}

func (p *plan) journal() Journal {
	j := Journal{
		Action: p.Action, Checkpoint: p.Checkpoint, Safety: p.done.Safety.ID, Time: clock.Now().UTC(),
		Context: p.Context, Head: p.staging.head,
	}
	var earlier map[string]bool
	switch {
	case p.Undo != nil:
		j.Action, j.Checkpoint, j.Undone = p.last.Action, p.last.Checkpoint, !p.last.Undone
	case p.reruns(): // undo goes back to before the first attempt
		j.Safety, j.Context, j.Head, earlier = p.last.Safety, j.Context || p.last.Context, cmp.Or(p.last.Head, j.Head), p.last.paths()
	}
	if j.Private, j.Refs = p.replacedPrivate(), p.done.Refs; p.reruns() {
		j.Refs = slices.Concat(p.last.Refs, slices.DeleteFunc(slices.Clone(j.Refs), func(m RefMove) bool { return slices.Contains(p.last.Refs, m) }))
	}
	done := p.report()
	if j.Wrote = map[string]git.ID{}; p.reruns() {
		maps.Copy(j.Wrote, p.last.Wrote)
	}
	for _, c := range slices.Concat(done.Changes, done.Private) {
		j.Wrote[git.Quote(c.Path)] = c.New
	}
	paths := slices.Concat(git.Paths(done.Changes), p.staging.paths(), p.done.SetAside, p.done.PutBack)
	j.Paths = lists.Map(lists.Sorted(slices.AppendSeq(paths, maps.Keys(earlier))), git.Quote)
	return j
}

func (p *plan) report() Restored {
	done := p.done
	for _, site := range p.sites {
		for _, change := range site.changes {
			if change.Path = site.prefix + change.Path; p.left[change.Path] == "" {
				done.Changes = append(done.Changes, change)
			}
		}
	}
	slices.SortFunc(done.Changes, func(a, b git.Change) int { return strings.Compare(a.Path, b.Path) })
	for _, swap := range p.swaps {
		if p.left[swap.to.Path] == "" {
			done.Private = append(done.Private, git.Change{Path: swap.to.Path, Old: swap.from.Blob, OldMode: swap.from.Mode(), New: swap.to.Blob, NewMode: swap.to.Mode()})
		}
	}
	for path, reason := range p.left {
		done.Left = append(done.Left, refs.Skip{Path: path, Reason: reason})
	}
	skips.Sort(done.Left)
	for _, skip := range done.Left {
		if !p.alike[skip.Path] {
			done.Missed = append(done.Missed, skip)
		}
		if p.unsaved[skip.Path] && skip.Reason != refs.ReasonBlank {
			done.NeverSaved = append(done.NeverSaved, skip.Path)
		}
	}
	if done.Staging = p.staging.outcome; p.staging.head != nil {
		done.Head = &p.staging.head.To
	}
	return done
}
