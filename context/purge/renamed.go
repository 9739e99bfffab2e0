package purge

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/conversation/keep"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// runFor is run for a target that the user has just named.
func (j *job) runFor(ctx context.Context, target Target) (Result, error) {
	same, _ := j.sameContent(ctx, target.Paths) // only advice, which must not stand in a purge's way
	result, err := j.run(ctx)
	result.SameContent = append([]string{}, same...)
	result.Private = append([]string{}, j.privateFound(ctx)...)
	var talkErr error
	result.Conversations, talkErr = keep.Purge(ctx, j.w, j.rules, j.preview)
	return result, errors.Join(err, talkErr, j.purgeSpare(ctx))
}

// sameContent returns the other paths at which checkpoints have, uncommitted, the
// content of a file below one of the paths. It must look before they are purged.
func (j *job) sameContent(ctx context.Context, paths []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	store := j.store
	all, err := store.List(ctx, refs.Filter{})
	if err != nil {
		return nil, err
	}
	below := func(dirs []string, path string) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return strings.HasPrefix(path+"/", dir+"/") })
	}
	keptOut := j.rules.Paths()
	purged, others := map[git.ID]bool{}, map[git.ID]map[string]bool{}
	for _, cp := range slices.CompactFunc(all, func(a, b refs.Checkpoint) bool { return a.Tree == b.Tree && a.Base == b.Base }) {
		changes, err := store.Git.DiffTrees(ctx, cp.Base, cp.Tree)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			switch file := change.After(); {
			case !file.Mode.IsFile():
			case below(paths, file.Path):
				purged[file.ID] = true
			case below(keptOut, file.Path):
			case others[file.ID] == nil:
				others[file.ID] = map[string]bool{file.Path: true}
			default:
				others[file.ID][file.Path] = true
			}
		}
	}
	maps.DeleteFunc(purged, func(id git.ID, _ bool) bool { return others[id] == nil })
	same := map[string]bool{}
	err = store.Git.ReadBlobs(ctx, slices.Collect(maps.Keys(purged)), func(id git.ID, data []byte) error {
		if len(data) > 0 {
			maps.Copy(same, others[id])
		}
		return nil
	})
	return slices.Sorted(maps.Keys(same)), err
}
