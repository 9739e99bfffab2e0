// Package rescue brings back what a loss destroyed, and keeps all that was done since.
//
// It is not stable API, and may change in any release.
package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/merge"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// Options choose a loss, and how much of it comes back.
type Options struct {
	After   string   // the first loss after this checkpoint; "" for the last of all
	Paths   []string // only these, from the last loss that has any; from the top of the worktree
	Markers bool     // write conflict markers, where a conflict otherwise leaves that file alone
	DryRun  bool
	// Refill, if set, stands in for the loss: all that has gone since that state comes back.
	// Where WithoutGit is set, so do the last loss without .git and all that went with .git.
	Refill *spare.State
}

// Rescued is what a rescue did.
type Rescued struct {
	workspace.Restored
	Loss      loss.Loss     // Empty if there was none
	Repos     []string      // the nested repositories that were made again
	Conflicts []string      // files in which later edits overlap the lost work
	Others    []loss.Loss   // those that are still to be made good
	Previous  *loss.Version // where the paths have no loss, the version before their last change
	InIndex   []string      // where there is no loss, the deleted files that git can bring back
}

// Losses returns the losses that are not made good, newest first.
func Losses(ctx context.Context, w *workspace.Workspace) ([]loss.Loss, error) {
	_, losses, err := lossesNow(ctx, w)
	return losses, err
}

func lossesNow(ctx context.Context, w *workspace.Workspace) (present loss.Save, losses []loss.Loss, err error) {
	if present.Snapshot, err = w.Capture(ctx); err == nil {
		losses, err = loss.List(ctx, w.Store(), present)
	}
	return present, losses, err
}

// rescue is one call of Run.
type rescue struct {
	Options
	Rescued
	w       *workspace.Workspace
	store   *refs.Store
	spare   *spare.Spare // nil if there is none
	undoing loss.Undoing
	until   *spare.State // where Refill ends, if not at the present
	since   time.Time    // if nothing is to be refilled, the last loss after this will do
	head    *git.Head    // where the present branch goes forward to
}

// Run rescues one loss. It is one restore, so one undo takes it back, but for the
// repositories that it made again. Files that went with .git take a restore of their own.
func Run(ctx context.Context, w *workspace.Workspace, opts Options) (Rescued, error) {
	if opts.Refill == nil || !opts.Refill.WithoutGit {
		return (&rescue{Options: opts, w: w}).run(ctx)
	}
	sp, err := spare.Open(w.Repo())
	if err != nil {
		return Rescued{}, err
	}
	var first spare.State
	whole, err := sp.Search(1, func(s spare.State) bool {
		own := s.Writer == opts.Refill.Writer && s.Worktree == opts.Refill.Worktree && !s.Time.After(opts.Refill.Time)
		if own && s.WithoutGit {
			first = s
		}
		return own && !s.WithoutGit
	})
	if err != nil {
		return Rescued{}, err
	}
	late, err := (&rescue{Options: opts, w: w, since: first.Time}).run(ctx)
	if err != nil || len(whole) == 0 {
		return late, err
	}
	opts.Refill = &whole[0]
	early, err := (&rescue{Options: opts, w: w, until: &first}).run(ctx)
	if !early.Changed && len(early.Conflicts) == 0 {
		return late, err
	}
	early.Changed = early.Changed || late.Changed
	early.Files, early.Repos, early.Conflicts = append(late.Files, early.Files...), append(late.Repos, early.Repos...), append(late.Conflicts, early.Conflicts...)
	return early, err
}

func (r *rescue) run(ctx context.Context) (Rescued, error) {
	w, opts := r.w, r.Options
	r.store = w.Store()
	r.Restored = workspace.Restored{Action: "rescue", Staging: refs.StagingUnchanged}
	r.spare, _ = spare.Open(r.store.Git)
	present, losses, err := lossesNow(ctx, w)
	if err == nil {
		err = r.choose(ctx, present, losses)
	}
	if err == nil && r.undoing.Idle() && len(r.Paths) > 0 {
		r.Previous, err = loss.Previous(ctx, r.store, present, r.Paths)
	}
	if err == nil && r.undoing.Idle() && len(r.Paths) == 0 {
		r.InIndex = deletedFiles(ctx, r.store.Git)
	}
	if err != nil || r.undoing.Idle() {
		return r.Rescued, err
	}
	r.Loss = r.undoing.Loss
	if !opts.DryRun && (r.Refill == nil || r.until != nil) {
		// The loss is then on record, and the spare has the private files to merge with.
		if _, err := w.Save(ctx, workspace.SaveOptions{Kind: refs.KindTool}); err != nil {
			return r.Rescued, err
		}
	}
	if err = r.bringBack(ctx, present.Snapshot); err == nil && !opts.DryRun {
		w.NoteRestored(ctx, r.Action)
	}
	return r.Rescued, err
}

// deletedFiles lists the files of the index that are gone.
func deletedFiles(ctx context.Context, repo *git.Repo) (paths []string) {
	modified, _ := repo.Index().Modified(ctx) // they only make a hint
	for path, letter := range modified {
		if letter == 'D' {
			paths = append(paths, path)
		}
	}
	return lists.Sorted(paths)
}

// choose finds the loss that the options ask for.
func (r *rescue) choose(ctx context.Context, present loss.Save, losses []loss.Loss) (err error) {
	if r.Others = losses; r.Refill != nil {
		later := present
		if r.until != nil {
			if later, err = loss.SaveOf(ctx, r.store, *r.until); err != nil {
				return err
			}
		}
		r.Others = slices.DeleteFunc(slices.Clone(losses), func(l loss.Loss) bool { return l.After.Checkpoint == later.ID })
		r.undoing, err = loss.Refill(ctx, r.store, *r.Refill, later)
		if r.undoing = r.named(r.undoing); err != nil || r.since.IsZero() || r.undoing.HasFiles() {
			return err
		}
	}
	order := slices.All(losses)
	var since refs.Checkpoint
	if r.After != "" {
		if since, err = r.w.Resolve(ctx, r.After); err != nil {
			return err
		}
		order = slices.Backward(losses)
	}
	for i, l := range order {
		if since.ID != "" && l.Before.Checkpoint != since.ID && l.Before.Order.Before(since.Order()) {
			continue
		}
		if l.After.Checkpoint != "" && !l.After.Order.After(r.since) {
			break
		}
		u, err := loss.Undo(ctx, r.store, l, present)
		if errors.Is(err, refs.ErrNotFound) {
			continue // it was purged or dropped
		} else if err != nil {
			return advice.With(fmt.Errorf("cannot rescue %s: %w", l.What(), err), "'git checkpoint rescue --list' shows the other losses")
		}
		if u = r.named(u); !u.Idle() {
			r.Refill, r.undoing, r.Others = nil, u, slices.Delete(losses, i, i+1)
			return nil
		}
	}
	return nil
}

// named returns the part of an undoing that Paths name, with the lost rules that keep it private.
func (r *rescue) named(u loss.Undoing) loss.Undoing {
	r.Paths = slices.Concat(r.Paths, u.RulesFor(r.Paths))
	return u.Only(r.Paths)
}

func (r *rescue) bringBack(ctx context.Context, present refs.Snapshot) error {
	if err := r.supply(ctx); err != nil {
		return err
	}
	if err := r.makeRepos(ctx); err != nil {
		return err
	}
	if err := r.checkOutIgnored(ctx); err != nil {
		return err
	}
	moves, err := r.planRefs(ctx, present)
	if err != nil {
		return err
	}
	files, clashes := r.planPrivate(ctx)
	paths, err := r.pathsToRestore(ctx, present)
	if err != nil {
		return err
	}
	r.Restored, err = r.w.Restore(ctx, r.undoing.To.Checkpoint, workspace.RestoreOptions{
		Action: "rescue", FilesOnly: true, Paths: paths, DryRun: r.DryRun, Derive: r.derive, Private: files, Refs: moves, MoveHead: r.head,
	})
	r.Differs, r.Conflicts = refs.Checkpoint{}, slices.Compact(slices.Sorted(slices.Values(append(r.Conflicts, clashes...))))
	if err != nil || r.DryRun {
		return err
	}
	return r.setUpstreams(ctx, moves)
}

// pathsToRestore returns the named paths, and those that cannot be parted from them.
func (r *rescue) pathsToRestore(ctx context.Context, present refs.Snapshot) ([]string, error) {
	if len(r.Paths) == 0 || r.DryRun && len(r.Repos) > 0 { // the repositories are not there to be named
		return nil, nil
	}
	paths := r.undoing.PresentNames(r.Paths)
	_, conflicts, err := r.merge(ctx, r.undoing, present)
	displaced := labels.Displaced(conflicts)
	if len(displaced) == 0 || r.Markers {
		return append(paths, displaced...), err
	}
	// What is in a contested folder stays away, so only its name can be found.
	names := lists.Map(displaced, labels.Contested)
	return append(slices.DeleteFunc(paths, pathspec.Match(names)), names...), err
}

// supply fetches from the spare what a gc has taken.
func (r *rescue) supply(ctx context.Context) error {
	if r.spare == nil {
		return nil
	}
	wanted := map[*git.Repo][]git.ID{r.store.Git: {r.undoing.To.ID}}
	if r.undoing.From.ID != "" {
		wanted[r.store.Git] = append(wanted[r.store.Git], r.undoing.From.ID)
	}
	for _, tip := range r.undoing.Tips {
		if repo := r.repoOf(ctx, tip); repo != nil {
			wanted[repo] = append(wanted[repo], tip.ID)
		}
	}
	for repo, ids := range wanted {
		if err := r.spare.Supply(ctx, repo, ids...); err != nil {
			return fmt.Errorf("cannot take the lost work from the spare: %w", err)
		}
	}
	return nil
}

var labels = merge.Labels{Ours: "now", Theirs: loss.RescuedLabel}

// derive returns the present state with the lost files in it, but for those in conflict.
func (r *rescue) derive(ctx context.Context, present refs.Snapshot) (merged refs.Snapshot, err error) {
	if r.head != nil {
		var conflicts []string
		if present, conflicts, err = r.forward(ctx, present, r.head.Commit); err != nil || len(conflicts) > 0 {
			return present, cmp.Or(err, errors.New("the files changed meanwhile, so nothing was rescued"))
		}
	}
	if merged, r.Conflicts, err = r.merge(ctx, r.undoing, present); err == nil && len(r.Conflicts) > 0 && !r.Markers {
		r.Conflicts = lists.Sorted(lists.Map(r.Conflicts, labels.Contested))
		var conflicts []string
		if merged, conflicts, err = r.merge(ctx, r.undoing.Without(pathspec.Match(r.Conflicts)), present); len(conflicts) > 0 {
			merged = present
		}
	}
	if err != nil {
		return present, err
	}
	return r.fillExtra(ctx, merged)
}

func (r *rescue) merge(ctx context.Context, u loss.Undoing, present refs.Snapshot) (refs.Snapshot, []string, error) {
	base, good, err := u.Sides(ctx, r.store, present)
	if err != nil {
		return present, nil, err
	}
	return merge.Snapshots(ctx, r.store, base, present, good, labels)
}
