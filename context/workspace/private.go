package workspace

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/internal/purged"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// privateFor returns what a restore is to take from the spare. Only one that names
// paths takes anything unasked.
func privateFor(ctx context.Context, store *refs.Store, cp refs.Checkpoint, opts RestoreOptions, undo *restore.Journal) (restore.Private, error) {
	p := opts.Private
	needed := len(p.Files) > 0 || undo != nil && len(undo.Private) > 0
	if p.ByName = opts.Action == "restore" && len(opts.Paths) > 0; !needed && !p.ByName {
		return restore.Private{}, nil
	}
	sp, err := spare.Open(store.Git)
	switch {
	case errors.Is(err, spare.ErrNone) && !needed:
		return restore.Private{}, nil
	case err != nil && needed:
		return p, fmt.Errorf("cannot bring private files back: %w", err)
	case err == nil && p.ByName:
		p.Set, err = privateAsOf(ctx, sp, cp)
	}
	if err != nil {
		return p, err
	}
	p.Spare = sp.Git
	return p, nil
}

// privateAsOf returns the private files as a checkpoint's save found them, and those
// that first appeared while it was the newest.
func privateAsOf(ctx context.Context, sp *spare.Spare, cp refs.Checkpoint) (set private.Set, err error) {
	states, err := sp.Search(math.MaxInt, func(s spare.State) bool { return s.Checkpoint == cp.ID })
	if err != nil {
		return set, err
	}
	if i := slices.IndexFunc(states, func(s spare.State) bool { return !s.Time.After(cp.Time) }); cp.Repeat && i >= 0 {
		states = states[i : i+1]
	}
	reader := sp.Git.NewReader(ctx)
	defer reader.Close()
	for i, state := range slices.Backward(states) {
		later, err := private.ReadWith(reader, state.Private)
		if err != nil {
			return set, err
		}
		if i == len(states)-1 {
			set.Passed = later.Passed
		}
		set.Files = append(set.Files, slices.DeleteFunc(later.Files, func(f private.File) bool {
			_, known := set.Find(f.Path)
			return known
		})...)
		slices.SortFunc(set.Files, func(a, b private.File) int { return strings.Compare(a.Path, b.Path) })
	}
	return set, nil
}

// privateEdited reports whether a private file is no longer as a restore of the
// worktree's last checkpoint would give it.
func privateEdited(ctx context.Context, store *refs.Store, cp refs.Checkpoint) bool {
	const fewStates, mostStates = 3, 100
	sp, err := spare.Open(store.Git)
	if err != nil {
		return false
	}
	states, _ := sp.Recent(store.Worktree(), fewStates) // status reports a spare that cannot be read
	if n := len(states); n == fewStates && (states[n-1].Checkpoint == cp.ID || !states[n-1].Time.Before(cp.Time)) {
		states, _ = sp.Recent(store.Worktree(), mostStates)
	}
	if !slices.ContainsFunc(states, func(s spare.State) bool { return s.Checkpoint == cp.ID && s.Private != states[0].Private }) {
		return false
	}
	then, _ := privateAsOf(ctx, sp, cp)
	return slices.ContainsFunc(private.Last(store).Files, func(now private.File) bool {
		was, _ := then.Find(now.Path)
		return !was.Same(now)
	})
}

// heldInSpare returns those of the files and folders that the spare has as of a checkpoint.
func heldInSpare(ctx context.Context, store *refs.Store, cp refs.Checkpoint, paths []string) []string {
	sp, err := spare.Open(store.Git)
	if err != nil {
		return nil
	}
	set, _ := privateAsOf(ctx, sp, cp) // a restore that names one says why it cannot be read
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !slices.ContainsFunc(set.Files, func(f private.File) bool {
			return f.Path == path || strings.HasSuffix(path, "/") && strings.HasPrefix(f.Path, path)
		})
	})
}

// staleWarning names the restored files of which the spare lacked the version that was asked for.
func staleWarning(set private.Set, restored []git.Change) (err error) {
	for _, passed := range set.Passed {
		if slices.ContainsFunc(restored, func(c git.Change) bool { return c.Path == passed.Path }) {
			err = errors.Join(err, fmt.Errorf("'%s' is an earlier version, since that checkpoint's was not kept (%s)", git.Quote(passed.Path), passed.Limit.Describe()))
		}
	}
	return err
}

// holdsPurged reports whether a file has a purged text in it, or may have.
func holdsPurged(store *refs.Store, file string) bool {
	rules, err := purged.Load(store.Dir)
	if err != nil || !rules.HasTexts() {
		return err != nil
	}
	data, err := disk.ReadRegular(file, private.MaxLarge)
	_, found := rules.Scrub(data)
	return found || err != nil && !errors.Is(err, disk.ErrNotRegular)
}
