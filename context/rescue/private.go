package rescue

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/merge"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
)

// planPrivate returns the private files to write, and those in which later edits overlap the lost work.
func (r *rescue) planPrivate(ctx context.Context) (files restore.Private, conflicts []string) {
	files.Set = r.undoing.Private
	for _, c := range r.undoing.PrivateChanges() {
		good, _ := files.Set.Find(c.Path)
		if now := private.Present(r.store.Git, c.Path); now.Blob != "" && now.Blob != c.New && now.Blob != c.Old && !r.isCommitted(now) && !r.isFiltered(ctx, now, good) {
			merged, clean := r.mergePrivate(ctx, c.New, now, good)
			if !clean {
				conflicts = append(conflicts, c.Path)
			}
			if good.Blob = merged; merged == "" || !clean && !r.Markers {
				continue
			}
		}
		files.Files = append(files.Files, good)
	}
	return files, conflicts
}

// isCommitted reports whether git has put a lost file back as HEAD had it, which is no later edit.
func (r *rescue) isCommitted(now private.File) bool {
	return slices.ContainsFunc(r.undoing.Files, func(f loss.File) bool { return string(f.Path) == now.Path && f.Committed == now.Blob })
}

// isFiltered reports whether git has put back just what its filter kept of a lost file, as from a stash.
func (r *rescue) isFiltered(ctx context.Context, now, good private.File) bool {
	if good.Reason != refs.ReasonLossy {
		return false
	}
	kept, _ := r.store.Git.Resolve(ctx, string(r.undoing.To.Tree)+":"+good.Path) // without it, the versions are merged
	return kept == now.Blob
}

// checkOutIgnored writes the files that the ignored repositories, once made again, have
// in their indexes and lack. Their uncommitted files come back as private ones.
func (r *rescue) checkOutIgnored(ctx context.Context) error {
	set := r.undoing.Private
	coming := lists.Set(lists.Map(r.undoing.PrivateChanges(), func(c git.Change) string { return c.Path }))
	for _, had := range set.Repos {
		if r.DryRun || !slices.Contains(r.undoing.Repos, had.Path) {
			continue
		}
		repo, _ := extra.Open(ctx, r.store, had.Path)
		if repo == nil {
			continue
		}
		entries, err := repo.Index().Entries(ctx)
		var wanted []string
		deleted := lists.Set(had.Deleted)
		for _, e := range entries {
			if !e.Conflict && !e.SkipWorktree && !deleted[e.Path] && !coming[had.Path+"/"+e.Path] && !disk.Exists(repo.Path(e.Path)) {
				wanted = append(wanted, e.Path)
			}
		}
		if err := cmp.Or(err, repo.Index().Export(ctx, repo.Root, wanted), repo.Index().Refresh(ctx)); err != nil {
			return fmt.Errorf("cannot write the files of the repository '%s': %w", git.Quote(had.Path), err)
		}
	}
	return nil
}

// mergePrivate joins later edits with a lost version, within the spare. It gives no
// blob for files that cannot be merged, or that the spare lacks.
func (r *rescue) mergePrivate(ctx context.Context, wrecked git.ID, now, good private.File) (blob git.ID, clean bool) {
	if r.spare == nil || now.Link || good.Link || max(now.Size, good.Size) > private.MaxSmall {
		return "", false
	}
	return merge.Blobs(ctx, r.spare.Store(), wrecked, now.Blob, good.Blob, labels)
}
