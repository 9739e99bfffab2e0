// Package purge takes a path or a text out of every checkpoint, note and cache
// of a clone, and keeps it out. A checkpoint's ref never moves, so each one that
// held it is replaced by a copy without it, and the ledger says by which.
//
// It is not stable API, and may change in any release.
package purge

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/conversation/keep"
	"github.com/git-checkpoint/git-checkpoint/context/internal/purged"
	"github.com/git-checkpoint/git-checkpoint/context/internal/redact"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/exclude"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// MaxText is the length in bytes of the longest text that can be purged.
const MaxText = purged.MaxText

// Target is what to purge: files and folders, or a text.
type Target struct {
	Paths []string // from the top of the worktree
	Text  string
}

// Result is what a purge changed, or would change.
type Result struct {
	Checkpoints []Replaced `json:"checkpoints"`
	Files       []string   `json:"files"`   // that were taken out of checkpoints, or changed in them
	Notes       int        `json:"notes"`   // saved contexts and ledger records
	Context     bool       `json:"context"` // the live context
	// Conversations counts the stored ones that held it.
	Conversations int `json:"conversations"`
	// Private names the private files of which the spare loses versions.
	Private []string `json:"private"`
	// SameContent are other paths at which checkpoints hold the bytes of a purged
	// file, as after a rename. They stay.
	SameContent []string `json:"same_content"`
}

// Replaced is a checkpoint that held what was purged.
type Replaced struct {
	ID git.ID `json:"id"`
	By git.ID `json:"replaced_by,omitempty"` // empty in a preview
}

// Check returns an error if the target cannot be purged.
func (t Target) Check() error {
	for _, path := range t.Paths {
		if path == "." || !filepath.IsLocal(path) {
			return advice.With(fmt.Errorf("cannot purge '%s': it is not a file or folder within the worktree", git.Quote(path)),
				"'git checkpoint uninstall --purge' deletes all checkpoints")
		}
	}
	switch n := len(t.Text); {
	case len(t.Paths) > 0 && n == 0:
	case n < purged.MinText:
		return advice.With(fmt.Errorf("the text has %d bytes, and must have at least %d", n, purged.MinText),
			"a shorter one would match all over; give more of it")
	case n > MaxText:
		return advice.With(fmt.Errorf("the text has more than %d KiB", MaxText>>10), "purge the file that holds it, by its path")
	case strings.Contains(redact.Mark, t.Text):
		return fmt.Errorf("cannot purge a part of '%s', which stands in for what is purged", redact.Mark)
	}
	return nil
}

// set puts the target among the rules, or lifts it. It reports whether that changed them.
func (t Target) set(rules *purged.Rules, out bool) (changed bool) {
	for _, path := range t.Paths {
		changed = rules.SetPath(path, out) || changed
	}
	return t.Text != "" && rules.SetText(t.Text, out) || changed
}

// Preview returns what Run would do.
func Preview(ctx context.Context, w *workspace.Workspace, target Target) (Result, error) {
	if err := target.Check(); err != nil {
		return Result{}, err
	}
	j := newJob(w, new(purged.Rules))
	j.preview = true
	target.set(j.rules, true)
	return j.runFor(ctx, target)
}

// Run purges the target from this clone. The rule comes first, so after a kill
// nothing new is captured, and running it again finishes the job.
func Run(ctx context.Context, w *workspace.Workspace, target Target) (result Result, err error) {
	if err := target.Check(); err != nil {
		return Result{}, err
	}
	err = amend(ctx, w.Store(), func(rules *purged.Rules) error {
		target.set(rules, true)
		return nil
	}, func(rules *purged.Rules) (err error) {
		result, err = newJob(w, rules).runFor(ctx, target)
		return err
	})
	return result, err
}

// Lift lets later checkpoints hold the target again. Nothing purged comes back.
func Lift(ctx context.Context, store *refs.Store, target Target) error {
	if err := target.Check(); err != nil {
		return err
	}
	return amend(ctx, store, func(rules *purged.Rules) error {
		if !target.set(rules, false) {
			return advice.With(errors.New("no purge keeps that out"), "'git checkpoint purge --list' shows what is kept out")
		}
		return nil
	}, func(*purged.Rules) error { return nil })
}

// KeptOut is what purges keep out. Texts are only known by their hashes.
type KeptOut struct {
	Paths []string `json:"paths"`
	Texts int      `json:"texts"` // one with several lines counts twice: once for each line ending
}

// List returns what is kept out.
func List(store *refs.Store) (KeptOut, error) {
	rules, err := purged.Load(store.Dir)
	if err != nil {
		return KeptOut{}, err
	}
	return KeptOut{Paths: append([]string{}, rules.Paths()...), Texts: rules.Texts()}, nil
}

// Rules returns this clone's rules, for another's Adopt. It is nil if nothing was
// ever purged.
func Rules(store *refs.Store) ([]byte, error) {
	rules, err := purged.Load(store.Dir)
	if err != nil {
		return nil, err
	}
	return rules.Marshal(), nil
}

// Adopt adds another clone's rules, which may be nil, to those here. Then it
// purges all that has not been looked at under them, such as what just arrived.
func Adopt(ctx context.Context, w *workspace.Workspace, theirs []byte) error {
	store := w.Store()
	if ours, err := Rules(store); err != nil || len(ours)+len(theirs) == 0 {
		return err
	}
	return amend(ctx, store, func(rules *purged.Rules) error { return rules.Merge(theirs) }, func(rules *purged.Rules) error {
		j := newJob(w, rules)
		j.seen = readSeen(store, rules)
		result, err := j.run(ctx)
		if err == nil && (j.seen == nil || len(result.Checkpoints)+result.Notes > 0) {
			err = j.purgeSpare(ctx)
		}
		if err == nil && j.seen == nil {
			_, err = keep.Purge(ctx, w, rules, false)
		}
		return err
	})
}

// amend changes and stores the rules and calls then, while no other purge runs.
func amend(ctx context.Context, store *refs.Store, change, then func(*purged.Rules) error) error {
	unlock, err := disk.Lock(ctx, purged.File(store.Dir)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	rules, err := purged.Load(store.Dir)
	if err != nil {
		return err
	}
	stored, before := rules.Marshal(), rules.Paths()
	if err := change(rules); err != nil {
		return err
	}
	for _, path := range before {
		if !slices.Contains(rules.Paths(), path) {
			err = errors.Join(err, exclude.Remove(store, path))
		}
	}
	if data := rules.Marshal(); err == nil && !slices.Equal(data, stored) {
		err = disk.WriteFile(purged.File(store.Dir), data, 0o644)
	}
	for _, path := range rules.Paths() {
		err = errors.Join(err, exclude.Add(store, path))
	}
	if err != nil {
		return fmt.Errorf("cannot record what is kept out: %w", err)
	}
	return then(rules)
}
