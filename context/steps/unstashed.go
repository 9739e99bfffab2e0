package steps

import (
	"context"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/merge"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// withUnstashed is withPulled for the work that a step took out of a stash. It passes over
// a stash that is still there, and one that the turn made: taking the turn back loses neither.
func (s *sorting) withUnstashed(ctx context.Context, step *Step, from, to refs.Snapshot) (_ refs.Snapshot, mixed []string, err error) {
	before, after := s.beside.ends(step)
	had, has := s.beside.stashesIn(ctx, before), s.beside.stashesIn(ctx, after)
	for _, id := range has {
		// All worktrees share the list, so one that came while no file changed here is another's.
		if !slices.Contains(had, id) && s.alone(step, "") && !from.SameFiles(to) {
			s.beside.stashed[id] = true
		}
	}
	for _, id := range had {
		present, err := s.beside.present()
		if err != nil {
			return from, nil, err
		}
		if s.beside.stashed[id] || slices.ContainsFunc(present, func(stash git.Stash) bool { return stash.ID == id }) {
			continue
		}
		applied, conflicts, err := s.applied(ctx, id, from, to, !slices.Contains(has, id))
		if err == nil && len(applied) > 0 {
			from.Tree, err = s.store.Rewrite(ctx, from.Tree, applied...)
		}
		if mixed = append(mixed, conflicts...); err != nil {
			return from, nil, err
		}
	}
	return from, mixed, nil
}

// applied returns the files that a step changed by applying a stash, as that alone would have left
// them. Unless the step also dropped it, only a file that shows the stash's work counts.
func (s *sorting) applied(ctx context.Context, stash git.ID, from, to refs.Snapshot, dropped bool) (files []git.Entry, mixed []string, err error) {
	changed, err := treediff.Changes(s.store.Git, s.reader, from.Tree, to.Tree)
	if err != nil || len(changed) == 0 {
		return nil, nil, err
	}
	brings, conflicts, err := s.wouldApply(ctx, stash, from.Tree)
	if err != nil {
		return nil, nil, err
	}
	var lacks []git.Change
	if !dropped {
		if lacks, _, err = s.wouldApply(ctx, stash, to.Tree); err != nil {
			return nil, nil, err
		}
	}
	touched, lacking := lists.Set(git.Paths(changed)), lists.Set(git.Paths(lacks))
	for _, change := range brings {
		switch {
		case !touched[change.Path]:
		case slices.Contains(conflicts, change.Path):
			mixed = append(mixed, change.Path)
		case !lacking[change.Path] || change.Old == "":
			files = append(files, change.After())
		}
	}
	return files, mixed, nil
}

// wouldApply returns what applying a stash to a tree would change. One that gc has taken is read from the spare.
func (s *sorting) wouldApply(ctx context.Context, stash, tree git.ID) (changes []git.Change, conflicts []string, err error) {
	base, _ := s.reader.Resolve(string(stash) + "^1^{tree}")
	if base == "" {
		if err := s.beside.spare.Supply(ctx, s.store.Git, stash); err != nil {
			return nil, nil, err
		}
		if base, err = s.store.Git.Resolve(ctx, string(stash)+"^1^{tree}"); base == "" {
			return nil, nil, err
		}
	}
	merged := refs.Snapshot{Tree: tree}
	for _, part := range []struct {
		base git.ID
		name string
	}{{base, "^{tree}"}, {s.store.Git.EmptyTree(), "^3^{tree}"}} { // the third parent holds untracked files
		stashed, err := s.store.Git.Resolve(ctx, string(stash)+part.name)
		var overlaps []string
		if stashed != "" {
			merged, overlaps, err = merge.Snapshots(ctx, s.store, refs.Snapshot{Tree: part.base}, merged, refs.Snapshot{Tree: stashed}, merge.Labels{})
		}
		if conflicts = append(conflicts, overlaps...); err != nil {
			return nil, nil, err
		}
	}
	changes, err = s.store.Git.DiffTrees(ctx, tree, merged.Tree)
	return changes, conflicts, err
}
