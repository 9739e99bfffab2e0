package purge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// purgeSpare follows run. It also reaches a spare that has been turned off.
func (j *job) purgeSpare(ctx context.Context) error {
	sp, err := spare.Open(j.store.Git)
	if j.preview || j.idle() || errors.Is(err, spare.ErrNone) {
		return nil
	}
	var p spare.Purge
	if j.rules.HasTexts() || j.rules.HasRemovals() {
		p.Text = func(data []byte) bool { _, holds := j.rules.Scrub(data); return holds || j.quotesRemoved(data) }
	}
	if len(j.rules.Paths()) > 0 {
		p.Path = func(path string) bool { return j.rules.Covering(path) != "" }
	}
	p.Edit = func(store *refs.Store, states []spare.State) ([]spare.State, error) {
		there := &job{w: j.w, store: store, rules: j.rules, removed: j.removed}
		return there.cleanStates(ctx, j.store, states)
	}
	// With the clean checkpoints in it first, a wreck right after the purge loses none.
	refresh := func() error {
		if !j.w.Config().Spare.Enabled {
			return nil
		}
		return spare.Refresh(ctx, j.store)
	}
	if err == nil {
		err = errors.Join(refresh(), sp.Purge(ctx, j.store, p), refresh())
	}
	if err != nil {
		return advice.With(fmt.Errorf("the checkpoints are purged, but the spare is not: %w", err), "mend that, and run the purge again")
	}
	return nil
}

// cleanStates works in the spare, on states that are newest first.
func (j *job) cleanStates(ctx context.Context, project *refs.Store, states []spare.State) ([]spare.State, error) {
	replaced, err := j.replacements(ctx, project, states)
	if err != nil {
		return nil, err
	}
	// Notes and settings are of use only as they last were, so older states take those.
	shared, local := map[string]spare.State{}, map[[2]string]git.ID{}
	for i := range states {
		s := &states[i]
		last, known := shared[s.Writer]
		if !known {
			last.Notes, err = j.cleanTree(ctx, s.Notes, replaced, j.contextNote)
			if err == nil {
				last.Ledger, err = j.cleanTree(ctx, s.Ledger, replaced, j.note)
			}
			shared[s.Writer] = last
		}
		line := [2]string{s.Writer, s.Worktree}
		if local[line] == "" && err == nil {
			local[line], err = j.cleanTree(ctx, s.Local, nil, j.localFile)
		}
		if err != nil {
			return nil, err
		}
		s.Notes, s.Ledger, s.Local = last.Notes, last.Ledger, local[line]
		if by := replaced[s.Checkpoint]; by != "" {
			s.Checkpoint = by
		}
		label := &s.Label
		label.Session, label.Call.Text = j.rules.ScrubText(label.Session), j.rules.ScrubText(label.Call.Text)
	}
	return states, j.cleanPrivate(ctx, states)
}

// replacements returns a clean copy's id for each checkpoint of the states that needs
// one. A copy keeps its Order, by which those that the project has made are known.
func (j *job) replacements(ctx context.Context, project *refs.Store, states []spare.State) (map[git.ID]git.ID, error) {
	ids, err := spare.Noted(ctx, j.store, states)
	if err != nil {
		return nil, err
	}
	for _, s := range states {
		ids = append(ids, s.Checkpoint)
	}
	held, err := spare.Checkpoints(ctx, j.store, ids)
	if err != nil {
		return nil, err
	}
	copies, err := j.copies(ctx, held)
	if err != nil {
		return nil, err
	}
	saved, err := project.All(ctx)
	steps, stepsErr := project.ToolSteps(ctx)
	if err := errors.Join(err, stepsErr); err != nil {
		return nil, err
	}
	place := func(cp refs.Checkpoint) string {
		return fmt.Sprintln(cp.Writer, cp.Worktree, cp.Order().UnixMilli(), cp.Tree, cp.Index)
	}
	theirs, replaced := map[string]git.ID{}, map[git.ID]git.ID{}
	for _, cp := range slices.Concat(steps, saved) {
		theirs[place(cp)] = cp.ID
	}
	for id, clean := range copies {
		if replaced[id] = theirs[place(*clean)]; replaced[id] == "" || copies[replaced[id]] != nil {
			replaced[id] = clean.ID
		}
	}
	return replaced, nil
}

// cleanTree returns a tree, or a commit, with each file cleaned, and each note of a
// replaced checkpoint moved to its replacement.
func (j *job) cleanTree(ctx context.Context, tree git.ID, replaced map[git.ID]git.ID, clean func([]byte) []byte) (git.ID, error) {
	if tree == "" {
		return "", nil
	}
	entries, err := j.store.Git.ListTree(ctx, tree)
	if err != nil {
		return "", err
	}
	byPath, blobs := map[string]bool{}, map[git.ID]bool{}
	for _, entry := range entries {
		byPath[entry.Path], blobs[entry.ID] = true, true
	}
	changed, err := j.changedNotes(ctx, slices.Collect(maps.Keys(blobs)), clean, j.forHuge())
	if err != nil {
		return "", err
	}
	err = j.store.Within(ctx, func(x *refs.Session) (err error) {
		var edits []git.Entry
		for _, was := range entries {
			now := was
			if data := changed[was.ID]; data != nil {
				if now.ID, err = x.Batch.Put("blob", data); err != nil {
					return err
				}
			}
			if by := string(replaced[git.ID(strings.ReplaceAll(was.Path, "/", ""))]); by != "" && !byPath[by[:2]+"/"+by[2:]] {
				now.Path, edits = by[:2]+"/"+by[2:], append(edits, git.Entry{Path: was.Path})
			}
			if now != was {
				edits = append(edits, now)
			}
		}
		if len(edits) > 0 {
			tree, err = x.EditTree(tree, edits...)
		}
		return err
	})
	return tree, err
}

// localFile cleans a file of local state, which may be the context.
func (j *job) localFile(data []byte) []byte {
	if bytes.Contains(data, []byte("version:")) {
		return j.contextNote(data)
	}
	data, _ = j.rules.Scrub(data)
	return data
}
