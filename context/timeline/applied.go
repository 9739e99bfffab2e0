package timeline

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/attempt"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/merge"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// earlierApply is an apply here of one of an attempt's checkpoints.
type earlierApply struct {
	cp, safety refs.Checkpoint
}

// withApplied returns start with the attempt's files that were applied here before, up to cp,
// so that a second apply merges only what is new. They are those that an apply wrote, unless
// it was wholly taken back, and those whose work the present files have anyway.
func withApplied(ctx context.Context, store *refs.Store, start git.ID, present refs.Snapshot, cp refs.Checkpoint, from attempt.Attempt) (git.ID, error) {
	applies, err := earlierApplies(ctx, store, from)
	if err != nil || len(applies) == 0 {
		return start, err
	}
	had := map[string]git.Entry{}
	var last refs.Checkpoint
	for _, a := range applies {
		written, err := a.standing(ctx, store, start, present)
		if err != nil {
			return "", err
		}
		written = lists.Map(written, merge.Labels{Ours: oursLabel, Theirs: labelOf(from, a.cp)}.Contested)
		if a.cp.Ref > cp.Ref { // those files have gone past cp
			maps.DeleteFunc(had, func(path string, _ git.Entry) bool { return slices.Contains(written, path) })
			continue
		}
		last = a.cp
		if err := addVersions(ctx, store, had, start, present, a.cp, written); err != nil {
			return "", err
		}
	}
	if last.ID != "" {
		here, err := workHere(ctx, store, present, last)
		if err == nil {
			err = addVersions(ctx, store, had, start, present, last, here)
		}
		if err != nil {
			return "", err
		}
	}
	removalsFirst := func(a, b git.Entry) int { return cmp.Compare(a.Mode, b.Mode) }
	return store.Rewrite(ctx, start, slices.SortedFunc(maps.Values(had), removalsFirst)...)
}

// earlierApplies returns the applies here of another worktree's attempt, oldest first.
func earlierApplies(ctx context.Context, store *refs.Store, from attempt.Attempt) (applies []earlierApply, err error) {
	if from.Here {
		return nil, nil
	}
	saved, here := map[string]refs.Checkpoint{}, store.Here()
	for _, cp := range slices.Concat(from.Saved, from.Steps) {
		saved[workspace.SafetyMessage("apply", cp.ID)] = cp
	}
	safeties, err := store.List(ctx, refs.Filter{Match: func(cp refs.Checkpoint) bool {
		return cp.Kind == refs.KindSafety && here(cp) && saved[cp.Message].ID != ""
	}})
	for _, safety := range slices.Backward(safeties) {
		applies = append(applies, earlierApply{cp: saved[safety.Message], safety: safety})
	}
	return applies, err
}

// standing returns the files that an apply wrote, or none if it was undone or all its work was thrown away.
func (a earlierApply) standing(ctx context.Context, store *refs.Store, start git.ID, present refs.Snapshot) ([]string, error) {
	since, err := store.TimelineSince(ctx, a.safety.Order())
	if err != nil || a.safety.Result == "" {
		return nil, err
	}
	var states []refs.Snapshot
	for _, cp := range slices.Backward(since) {
		if cp.ID != a.safety.ID {
			states = append(states, cp.Snapshot)
		}
		if cp.Result != "" {
			states = append(states, refs.Snapshot{Tree: cp.Result, Branch: cp.Branch})
		}
	}
	x := store.BeginReading(ctx)
	defer x.Close()
	written, err := treediff.Changes(x.Git, x.Reader, a.safety.Tree, a.safety.Result)
	if errors.Is(err, git.ErrMissing) { // gc has been there
		return nil, nil
	} else if err != nil || a.thrownAway(x, written, start, append(states, present)) {
		return nil, err
	}
	// It may have been thrown away between two saves, and the files edited anew.
	without, conflicts, err := merge.Snapshots(ctx, store, refs.Snapshot{Tree: a.safety.Result}, refs.Snapshot{Tree: present.Tree}, refs.Snapshot{Tree: a.safety.Tree}, merge.Labels{})
	if err != nil || len(conflicts) == 0 && without.Tree == present.Tree {
		return nil, err
	}
	return git.Paths(written), nil
}

// thrownAway follows the written files through later states. It reports whether they all were as
// before the apply at once, or stayed behind on a branch, and none has returned to a version with its work.
func (a earlierApply) thrownAway(x *refs.Session, written []git.Change, start git.ID, states []refs.Snapshot) (gone bool) {
	versions := func(id git.ID) (files []git.Entry) {
		tree := x.OpenTree(id)
		for _, c := range written {
			entry, err := tree.Get(c.Path)
			if err != nil { // gc has been there
				return nil
			} else if entry.Mode == git.ModeTree {
				entry = git.Entry{Path: c.Path}
			}
			files = append(files, entry)
		}
		return files
	}
	without := lists.Set(slices.Concat(versions(a.safety.Tree), versions(a.safety.Base), versions(start)))
	with, branch := map[git.Entry]bool{}, a.safety.Branch
	for _, state := range slices.CompactFunc(states, func(a, b refs.Snapshot) bool { return a.Tree == b.Tree && a.Branch == b.Branch }) {
		files := versions(state.Tree)
		if files == nil {
			continue
		}
		files = slices.DeleteFunc(files, func(e git.Entry) bool { return without[e] })
		gone = len(files) == 0 || (gone || state.Branch != branch) && !slices.ContainsFunc(files, func(e git.Entry) bool { return with[e] })
		if branch = state.Branch; !gone {
			maps.Copy(with, lists.Set(files))
		}
	}
	return gone
}

// workHere returns the files of a checkpoint's work that a merge would leave as they are.
func workHere(ctx context.Context, store *refs.Store, present refs.Snapshot, cp refs.Checkpoint) ([]string, error) {
	then, err := attempt.StartOf(ctx, store.Git, present.Base, cp)
	if err != nil {
		return nil, err
	}
	again, lacking, err := mergeWork(ctx, store, then.Commit, present.Tree, cp)
	if err != nil {
		return nil, err
	}
	undone, undoneErr := store.Git.DiffTrees(ctx, present.Tree, again)
	work, workErr := store.Git.DiffTrees(ctx, then.Commit, cp.Tree)
	maps.Copy(lacking, lists.Set(git.Paths(undone)))
	return slices.DeleteFunc(git.Paths(work), func(path string) bool { return lacking[path] }), cmp.Or(undoneErr, workErr)
}

// addVersions notes some files as they are with a checkpoint's work on top of start,
// which is newer than its own if the attempt was rebased since.
func addVersions(ctx context.Context, store *refs.Store, had map[string]git.Entry, start git.ID, present refs.Snapshot, cp refs.Checkpoint, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	then, err := attempt.StartOf(ctx, store.Git, present.Base, cp)
	if err != nil {
		return err
	}
	rebased, unmerged, err := mergeWork(ctx, store, then.Commit, start, cp)
	if err != nil {
		return err
	}
	work, err := store.Git.DiffTrees(ctx, start, rebased)
	wanted := lists.Set(paths)
	maps.DeleteFunc(had, func(path string, _ git.Entry) bool { return wanted[path] })
	for _, c := range work {
		if wanted[c.Path] && !unmerged[c.Path] {
			had[c.Path] = c.After()
		}
	}
	return err
}

// mergeWork merges a checkpoint's work since a commit into a tree. It also returns
// the files that are in conflict or were left out.
func mergeWork(ctx context.Context, store *refs.Store, since, into git.ID, cp refs.Checkpoint) (git.ID, map[string]bool, error) {
	merged, conflicts, err := merge.Snapshots(ctx, store, refs.Snapshot{Tree: since}, refs.Snapshot{Tree: into}, refs.Snapshot{Tree: cp.Tree, Skipped: cp.Skipped}, merge.Labels{})
	skipped := lists.Map(merged.Skipped, func(skip refs.Skip) string { return skip.Path })
	return merged.Tree, lists.Set(append(conflicts, skipped...)), err
}
