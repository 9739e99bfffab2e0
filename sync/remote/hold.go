package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// holdBack returns those of the unsent checkpoints that captured an untracked
// file which the user has ignored since.
func holdBack(ctx context.Context, w *workspace.Workspace, unsent []git.ID) ([]Held, error) {
	if len(unsent) == 0 {
		return nil, nil
	}
	s := w.Store()
	added, err := s.Git.AddedPaths(ctx, unsent)
	if err != nil || len(added) == 0 {
		return nil, err
	}
	paths := map[string]bool{}
	for _, files := range added {
		for _, file := range files {
			paths[file] = true
		}
	}
	capture, err := w.CaptureOptions()
	if err != nil {
		return nil, err
	}
	left, err := s.LeftOut(ctx, capture, slices.Sorted(maps.Keys(paths)))
	if err != nil || len(left) == 0 {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, skip := range left {
		ignored[skip.Path] = true
	}
	checkpoints, err := s.Read(ctx, unsent...)
	if err != nil {
		return nil, err
	}
	objects := s.Git.NewReader(ctx)
	defer objects.Close()
	here := s.Here()
	var held []Held
	for _, cp := range slices.DeleteFunc(checkpoints, func(cp refs.Checkpoint) bool { return !here(cp) }) {
		for _, file := range added[cp.ID] {
			if !ignored[file] {
				continue
			}
			// A file that was staged in spite of the rules is meant to be kept.
			if staged, err := objects.Resolve(string(cmp.Or(cp.Staged(), s.Git.EmptyTree())) + ":" + file); err != nil {
				return nil, err
			} else if staged == "" {
				held = append(held, Held{ID: cp.ID, Path: file})
				break
			}
		}
	}
	return held, nil
}
