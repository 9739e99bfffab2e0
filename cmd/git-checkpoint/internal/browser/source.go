package browser

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/timeline"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Describer writes a context for people, as seen from one task.
type Describer func(to io.Writer, c *memory.Context, task string)

// SourceOf shows a workspace's checkpoints. Kept is called after each keep.
func SourceOf(w *workspace.Workspace, list workspace.ListOptions, describe Describer, kept func()) Source {
	f := &feed{w: w, list: list, describe: describe}
	return Source{Rows: f.rows, Sizes: f.sizes, Pane: f.pane, Keep: func(ctx context.Context, id git.ID, name string) error {
		cp, _ := f.step(id)
		err := w.Keep(ctx, cp, name)
		if err == nil {
			kept()
		}
		return err
	}}
}

type feed struct {
	w        *workspace.Workspace
	list     workspace.ListOptions
	describe Describer

	mu    sync.Mutex
	known map[git.ID]link
}

// link is a checkpoint and, if that was listed too, the one before it.
type link struct{ cp, before refs.Checkpoint }

func (f *feed) rows(ctx context.Context, limit int) ([]Row, error) {
	list := f.list
	list.Limit = limit
	checkpoints, err := f.w.List(ctx, list)
	if err != nil {
		return nil, err
	}
	ledger, err := f.w.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	f.remember(checkpoints)
	rows := make([]Row, len(checkpoints))
	for i, step := range timeline.Steps(checkpoints) {
		record := ledger[step.ID]
		rows[i] = Row{
			ID: step.ID, Time: step.Time, Kind: string(step.Kind), Branch: step.Branch, Agent: step.Agent, Message: step.Message,
			Kept: record.Kept, Name: record.Name(), Result: result(record),
		}
		// In a list with gaps, the turn that was under way cannot be told.
		if step.Message == "" && len(list.Paths) == 0 {
			rows[i].Agent, rows[i].Message = cmp.Or(step.Agent, step.By.Agent), step.By.Prompt
		}
	}
	return rows, nil
}

func result(record memory.Record) string {
	switch {
	case record.Green():
		return "pass"
	case len(record.Latest()) > 0:
		return "fail"
	}
	return ""
}

func (f *feed) remember(checkpoints []refs.Checkpoint) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.known == nil {
		f.known = map[git.ID]link{}
	}
	last := map[[2]string]refs.Checkpoint{}
	for _, cp := range slices.Backward(checkpoints) {
		worktree := [2]string{cp.Writer, cp.Worktree}
		if f.known[cp.ID] = (link{cp, last[worktree]}); cp.Kind != refs.KindSafety {
			last[worktree] = cp
		}
	}
}

func (f *feed) step(id git.ID) (cp, before refs.Checkpoint) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.known[id].cp, f.known[id].before
}

func (f *feed) ends(ctx context.Context, id git.ID) (before, after refs.Snapshot, err error) {
	cp, previous := f.step(id)
	if previous.ID == "" || len(f.list.Paths) > 0 {
		previous, err = f.w.Previous(ctx, cp)
	}
	return previous.Snapshot, cp.Snapshot, err
}

func (f *feed) sizes(ctx context.Context, ids []git.ID) ([]git.LineCount, error) {
	pairs := make([][2]git.ID, len(ids))
	for i, id := range ids {
		before, after, err := f.ends(ctx, id)
		if err != nil {
			return nil, err
		}
		pairs[i] = [2]git.ID{before.Tree, after.Tree}
	}
	return f.w.Store().Git.CountLines(ctx, pairs)
}

func (f *feed) pane(ctx context.Context, to io.Writer, id git.ID, pane Pane) (err error) {
	cp, _ := f.step(id)
	var from refs.Snapshot
	switch pane {
	case SavedContext:
		known, err := f.w.ContextAt(ctx, cp)
		if err == nil {
			f.describe(to, known, cp.Task)
		}
		return err
	case SinceThen:
		from, err = f.w.Capture(ctx)
	default:
		from, _, err = f.ends(ctx, id)
	}
	if err == nil {
		flags := []string{"--color=never", "--no-ext-diff", "--stat=72", "--patch"}
		_, err = f.w.Diff(ctx, from, cp.Snapshot, workspace.DiffOptions{Paths: f.list.Paths, Patch: to, Flags: flags})
	}
	return err
}
