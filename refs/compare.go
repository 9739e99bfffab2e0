package refs

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Comparable returns trees whose difference is that of two snapshots, with the
// files that differ inside nested repositories in place of their gitlinks. The
// trees are only for comparing.
func (s *Store) Comparable(ctx context.Context, from, to Snapshot) (before, after git.ID, err error) {
	if from.Extra == to.Extra {
		return from.Tree, to.Tree, nil
	}
	err = s.within(ctx, func(x *session) error {
		was, err := x.readNested(from.Extra)
		if err != nil {
			return err
		}
		is, err := x.readNested(to.Extra)
		if err != nil {
			return err
		}
		var old, fresh []git.Entry
		for _, path := range slices.Sorted(maps.Keys(is)) {
			// One that cannot be opened shows as its gitlink.
			if was[path] != nil && !slices.Equal(was[path].files, is[path].files) {
				if a, b, err := x.nestedDifference(was[path], is[path]); err == nil {
					old, fresh = slices.Concat(old, []git.Entry{{Path: path}}, a), slices.Concat(fresh, []git.Entry{{Path: path}}, b)
				}
			}
		}
		if before, err = x.rewrite(from.Tree, old...); err == nil {
			after, err = x.rewrite(to.Tree, fresh...)
		}
		return err
	})
	return before, after, err
}

// nestedDifference copies both sides of each file that differs into this repository.
func (x *session) nestedDifference(from, to *nestedRepo) (old, fresh []git.Entry, err error) {
	site, err := x.nestedSite(from, to)
	if err != nil {
		return nil, nil, err
	}
	defer site.close()
	changes, err := site.Git.DiffTrees(x.ctx, site.from, site.to)
	for _, change := range changes {
		if change.Path = site.prefix + change.Path; change.OldMode != git.ModeGitlink && change.NewMode != git.ModeGitlink {
			old, fresh = append(old, change.Before()), append(fresh, change.After())
		}
	}
	return old, fresh, cmp.Or(err, x.copyBlobs(site.Git, slices.Concat(old, fresh)))
}
