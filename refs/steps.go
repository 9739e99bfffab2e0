package refs

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/gcwatch"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// StepsHead is the ref whose reflog keeps a gc from the tool steps. It lies outside
// refs/, so 'git log --all', fetch and push never see it. Each worktree can have such a
// ref, but all use the main one's, since a linked worktree's goes when that is removed.
const StepsHead = "CHECKPOINT_HEAD"

// inMain returns the repository in which StepsHead is written. From a linked worktree git
// cannot delete it, and with reftable would file it under a name that no gc heeds.
func (s *Store) inMain() *git.Repo {
	if s.WorktreeDir == s.Dir {
		return s.Git
	}
	return s.Git.With("GIT_DIR=" + s.Git.CommonDir)
}

// stepsHead returns the name by which StepsHead is read from this worktree.
func (s *Store) stepsHead() string {
	if s.WorktreeDir == s.Dir {
		return StepsHead
	}
	return "main-worktree/" + StepsHead
}

// mayHaveStepsHead reports whether the ref can exist, whatever it leads to.
func (s *Store) mayHaveStepsHead() bool {
	return disk.Exists(filepath.Join(s.Git.CommonDir, StepsHead)) || disk.Exists(filepath.Join(s.Git.CommonDir, "reftable"))
}

// Call is the tool call that a tool step was saved around.
type Call struct {
	ID    string `json:"id,omitempty"` // the agent's own, if it gives one
	Tool  string `json:"tool,omitempty"`
	Text  string `json:"text,omitempty"`  // its command or path, redacted
	File  bool   `json:"file,omitempty"`  // Text is the one file that it writes, from the top of the worktree
	After bool   `json:"after,omitempty"` // the call has run
}

// ByWatcher reports whether a save is one of the watcher's steps, which belong to no call.
func ByWatcher(l Label) bool { return l.Kind == KindTool && l.Agent == "" && l.Call == Call{} }

// Calls returns one checkpoint for each save around a tool call in this worktree,
// newest first. For a save that found nothing new, that is a Repeat.
func (s *Store) Calls(ctx context.Context) ([]Checkpoint, error) {
	return s.calls(ctx, s.stepLog(), time.Time{})
}

func (s *Store) calls(ctx context.Context, log stepLog, since time.Time) ([]Checkpoint, error) {
	marks, err := log.readSince(since)
	if err != nil || len(marks) == 0 {
		return nil, err
	}
	read, err := s.readCommits(ctx, statesOf(marks))
	var calls []Checkpoint
	for _, m := range slices.Backward(marks) {
		if cp := read[m.State]; cp.ID != "" {
			if !cp.Order().Equal(m.Order) {
				cp.Label, cp.Time, cp.order, cp.Repeat = m.label(), m.Time, m.Order, true
			}
			calls = append(calls, cp)
		}
	}
	return calls, err
}

// Timeline returns this worktree's checkpoints, safety ones too, and its Calls, newest first.
func (s *Store) Timeline(ctx context.Context) ([]Checkpoint, error) {
	return s.TimelineSince(ctx, time.Time{})
}

// TimelineSince is the Timeline from an Order on. It reads no earlier commit.
func (s *Store) TimelineSince(ctx context.Context, since time.Time) ([]Checkpoint, error) {
	saved, err := s.listedSince(ctx, since)
	if err != nil {
		return nil, err
	}
	calls, err := s.calls(ctx, s.stepLog(), since)
	return Interleave(saved, calls), err
}

// Interleave joins checkpoints and calls, newest first. A tool step that is in both comes once.
func Interleave(saved, calls []Checkpoint) []Checkpoint {
	listed := lists.Set(IDs(saved))
	all := slices.Clone(saved)
	for _, call := range calls {
		if call.Repeat || !listed[call.ID] {
			all = append(all, call)
		}
	}
	slices.SortStableFunc(all, func(a, b Checkpoint) int { return b.Order().Compare(a.Order()) })
	return all
}

// StepIDs returns what the calls of all of the clone's worktrees found: each tool
// step, and the checkpoints that calls repeat. It starts no process.
func (s *Store) StepIDs() (ids []git.ID, err error) {
	for _, log := range s.stepLogs() {
		data, err := os.ReadFile(log.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		ids = append(ids, statesIn(data)...)
	}
	return ids, nil
}

// ToolSteps returns the tool steps of all of the clone's worktrees, removed ones too, newest first.
func (s *Store) ToolSteps(ctx context.Context) ([]Checkpoint, error) {
	ids, err := s.StepIDs()
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	read, err := s.readCommits(ctx, ids)
	var found []Checkpoint
	for _, id := range ids {
		if read[id].Kind == KindTool {
			found = append(found, read[id])
		}
	}
	return Interleave(found, nil), err
}

// LastCall returns the ID, Time and Label of the newest of Calls, or nothing. It starts no process.
func (s *Store) LastCall() Checkpoint {
	m := s.stepLog().last()
	return Checkpoint{ID: m.State, Time: m.Time, Label: m.label()}
}

// CallsSince returns the Order from which on Calls is whole. Earlier ones have expired.
func (s *Store) CallsSince() time.Time {
	marks, _ := s.stepLog().read()
	return wholeSince(marks)
}

// newestStep returns the tool step that holds a later state than last, if one does.
func (x *Session) newestStep(last Checkpoint) (Checkpoint, bool) {
	m := x.stepLog().last()
	if m.State == "" || m.State == last.ID || !m.Order.After(last.Order()) {
		return Checkpoint{}, false
	}
	return x.readCheckpoint(string(m.State))
}

// NoteCall records that a save around a tool call found the state that a checkpoint
// holds already. The caller holds the worktree's lock.
func (x *Session) NoteCall(label Label, state Checkpoint) error {
	if ByWatcher(label) {
		return nil
	}
	last, err := x.LastOrder(x.Ctx)
	if err != nil {
		return err
	}
	unlock, err := x.LockRefs(x.Ctx)
	if err != nil {
		return err
	}
	defer unlock()
	state.Label, state.Time = label, clock.Now().UTC().Truncate(time.Millisecond)
	state.order = clock.Next(last, state.Time)
	return x.stepLog().add(markOf(state))
}

// recordStep is apply for a tool step, which gets neither a ref of its own nor a note.
func (x *Session) recordStep(cp Checkpoint, watch gcwatch.Watch) error {
	unlock, err := x.LockRefs(x.Ctx)
	if err != nil {
		return err
	}
	defer unlock()
	log := x.stepLog()
	// A reflog must not name an object that a gc has taken.
	if held, _ := x.Reader.Resolve(x.stepsHead()); held == "" && x.mayHaveStepsHead() {
		if err := x.holdSteps(x.Ctx); err != nil {
			return err
		}
	}
	if err := x.Batch.FlushMost(); err != nil {
		return err
	}
	// Moving this ref changes the git directory as a gc would. One that comes and goes
	// meanwhile leaves the commit loose only if it has spared all that the commit needs.
	doubted := watch.InDoubt()
	if err := x.UpdateRefs([]git.RefUpdate{{Name: StepsHead, New: cp.ID, Force: true}}); err != nil {
		return err
	}
	if doubted || watch.Running() || !x.Batch.Loose(cp.ID) {
		if err := watch.Protect(x.Ctx, cp.ID); err != nil {
			return errors.Join(gcwatch.ErrPruned, cmp.Or(x.holdSteps(x.Ctx), err))
		}
	}
	err = log.add(markOf(cp))
	x.Batch.Meanwhile(log.flush)
	return err
}
