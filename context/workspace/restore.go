package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
)

// RestoreOptions narrow a restore. The zero value brings back files, staging and context.
type RestoreOptions struct {
	Paths       []string // only these, and no context; from the top of the worktree
	DryRun      bool
	FilesOnly   bool
	ContextOnly bool
	To          string // write the files into this new or empty folder, and change nothing here
	Reason      string // why, for the next brief

	// The rest serve operations that are built on a restore, and are not stable API.
	Action   string    // "restore" if empty; "revert", "apply", "rescue" or "resume"
	MoveHead *git.Head // switch to this branch, creating or moving it
	Refs     []restore.RefMove
	// Derive, if set, makes the state to restore from the present one. It runs
	// while no save or restore can, perhaps more than once.
	Derive func(ctx context.Context, present refs.Snapshot) (refs.Snapshot, error)
	// Ignores is as in restore.Options.
	Ignores func(path string) bool
	// Recontext, if set with FilesOnly, is a change of the context that goes with the files.
	Recontext func(*memory.Context)
	// Private is files of the spare to write as well, and the set that they are from.
	Private restore.Private
}

// Restored is what a restore or an undo did, or in a dry run would do.
type Restored struct {
	Action     string          // as given; "undo" or "redo" from Undo
	Checkpoint refs.Checkpoint // the one that was restored
	Safety     refs.Checkpoint // the state before; zero if nothing changed
	Changed    bool
	Files      []FileChange
	Left       []refs.Skip // paths left alone
	Blanks     []Blank
	Staging    refs.Staging
	Context    bool              // the context was taken back
	Head       *git.Head         // where HEAD was moved, if it was
	Refs       []restore.RefMove // the other refs that were moved
	Differs    refs.Checkpoint   // if nothing changed, the newest checkpoint with other files; else zero
	Missed     []refs.Skip       // those of Left that are known to differ
	NeverSaved []string          // those of Missed that the checkpoint left out
	InSpare    []string          // those of Missed that a restore which names them takes from the spare
	Replaced   []string          // the files whose later edits or deletion an undo could not keep
	// SetAside and PutBack are databases' sidecars that were moved out of the worktree, and into it.
	SetAside, PutBack []string
}

// Failure returns an error if files differ and none of them could be brought back.
func (r Restored) Failure() error {
	if len(r.Missed) == 0 || len(r.Files)+len(r.Refs)+len(r.SetAside)+len(r.PutBack) > 0 || r.Head != nil {
		return nil
	}
	first := r.Missed[max(0, slices.IndexFunc(r.Missed, func(s refs.Skip) bool { return slices.Contains(r.NeverSaved, s.Path) }))]
	fate, more := "was left alone", ""
	if len(r.NeverSaved) > 0 {
		fate = "was never saved in that checkpoint"
	}
	if len(r.Missed) > 1 {
		more = fmt.Sprintf(", and %d more must stay too", len(r.Missed)-1)
	}
	err := fmt.Errorf("no file could be brought back: '%s' %s (%s)%s", git.Quote(first.Path), fate, text.Line(first.Reason.Describe()), more)
	if len(r.InSpare) > 0 {
		return advice.With(err, "%s", r.SpareHint())
	}
	if first.Reason == refs.ReasonIgnored || first.Reason == refs.ReasonSecret || first.Reason == refs.ReasonGenerated {
		return advice.With(err, "a line '!<path>' in %s puts a file in later checkpoints", IgnoreFile)
	}
	return err
}

// SpareHint says how to bring back the paths of InSpare.
func (r Restored) SpareHint() string {
	return fmt.Sprintf("the spare has '%s' as it was then: 'git checkpoint restore %s -- <path>' brings it back", git.Quote(r.InSpare[0]), r.Checkpoint.ID.Short())
}

// Restore brings back a checkpoint, and leaves HEAD where it is. It first saves a
// safety checkpoint, and changes no file that this could not give back.
func (w *Workspace) Restore(ctx context.Context, cp refs.Checkpoint, opts RestoreOptions) (Restored, error) {
	if opts.ContextOnly && (opts.FilesOnly || opts.To != "" || len(opts.Paths) > 0) {
		return Restored{}, errors.New("a restore of the context alone takes no files, paths or folder")
	}
	if err := cp.Supported(); err != nil {
		return Restored{}, err
	}
	if opts.To != "" {
		return w.restoreFilledTo(ctx, cp, opts)
	}
	opts.Action = cmp.Or(opts.Action, "restore")
	if opts.ContextOnly {
		opts.Derive = func(_ context.Context, present refs.Snapshot) (refs.Snapshot, error) {
			present.Skipped = nil
			return present, nil
		}
	}
	return w.restore(ctx, cp, opts, nil)
}

func (w *Workspace) restore(ctx context.Context, cp refs.Checkpoint, opts RestoreOptions, later *laterEdits) (Restored, error) {
	var undo *restore.Journal
	if later != nil {
		undo = &later.journal
	}
	saving, err := w.CaptureOptions()
	if err != nil {
		return Restored{}, err
	}
	var saved time.Time
	if opts.Derive == nil && undo == nil {
		saved = cp.Time
	}
	order := cp.Order()
	if opts.Action == "revert" { // it brings back what was before
		order = order.Add(-1)
	}
	if opts.Derive == nil {
		opts.Derive = func(context.Context, refs.Snapshot) (refs.Snapshot, error) { return cp.Snapshot, nil }
	}
	var blanks []Blank
	if undo == nil { // an undo fills no blank
		opts.Derive = w.filling(sparePersonal(w.store, cp, opts), &blanks)
	}
	message := SafetyMessage(opts.Action, cp.ID)
	if undo != nil {
		message = SafetyMessage(opts.Action, "")
	}
	steps := restore.Options{
		Capture: saving, Action: opts.Action, Checkpoint: cp.ID, Target: opts.Derive, Paths: opts.Paths, MoveHead: opts.MoveHead, Refs: opts.Refs,
		Saved: saved, Order: order, Undo: undo, DryRun: opts.DryRun, Safety: w.draft(ctx, refs.KindSafety, message),
		Disposable: func(path string) bool { return isGenerated(w.store.Git, path) }, Ignores: opts.Ignores,
	}
	if steps.Private, err = privateFor(ctx, w.store, cp, opts, undo); err != nil {
		return Restored{}, err
	}
	var note []byte
	if !opts.FilesOnly && len(opts.Paths) == 0 {
		if note, err = w.store.Note(ctx, refs.ContextNotes, cp.ID); err != nil {
			err = withoutContext(err)
		} else if note != nil {
			steps.Context, err = w.wouldRewind(ctx, note, cp.Task)
		}
		if err != nil {
			return Restored{}, err
		}
	}
	recontext := func(c *memory.Context) error { opts.Recontext(c); return nil }
	if opts.Recontext != nil {
		c, err := w.Context(ctx)
		if err == nil {
			steps.Context, err = c.Edit(memory.Author{}, recontext)
		}
		if err != nil {
			return Restored{}, err
		}
	}
	steps.Then = func(done restore.Restored) error {
		ctx := context.WithoutCancel(ctx)
		w.warn(adoptRestored(ctx, w.store, done.Changes))
		w.warn(private.KeepIgnored(ctx, w.store.Git, steps.Private.Set.IgnoredAmong(git.Paths(done.Private))))
		if steps.Context && opts.Recontext != nil {
			if err := w.UpdateContext(ctx, recontext); err != nil {
				return err
			}
		}
		switch rollback := rollbackOf(cp, opts, done); {
		case undo != nil && undo.Action == "apply": // the brief never heard of it
		case steps.Context && opts.Recontext == nil:
			return w.rewindContext(ctx, note, cp.Task, rollback)
		case rollback.Action != "":
			return w.recordRollback(ctx, rollback)
		}
		w.writeToolFiles(ctx)
		return nil
	}
	done, err := restore.Run(ctx, w.store, steps)
	if err != nil {
		return Restored{}, err
	}
	w.warn(staleWarning(steps.Private.Set, done.Private))
	result := Restored{
		Action: opts.Action, Checkpoint: cp, Safety: done.Safety, Changed: done.Changed() || steps.Context, Context: steps.Context,
		Files: fileChanges(slices.Concat(done.Changes, done.Private), pathspec.Match(nil)), Left: done.Left, Blanks: blanksIn(blanks, opts.Paths), Staging: done.Staging, Head: done.Head, Refs: done.Refs,
		Missed: done.Missed, NeverSaved: done.NeverSaved, SetAside: done.SetAside, PutBack: done.PutBack,
	}
	if later != nil {
		result.Replaced = later.replaced(slices.Concat(done.Changes, done.Private))
	}
	if opts.Action == "restore" && len(result.NeverSaved) > 0 {
		result.InSpare = heldInSpare(ctx, w.store, cp, result.NeverSaved)
		result.NeverSaved = slices.DeleteFunc(result.NeverSaved, func(path string) bool { return slices.Contains(result.InSpare, path) })
	}
	if !opts.DryRun && opts.Action != "rescue" && (len(done.Private) > 0 || undo != nil && undo.Action == "rescue") {
		w.NoteRestored(ctx, opts.Action)
	}
	if !result.Changed && !opts.DryRun {
		w.writeToolFiles(ctx)
	}
	if !result.Changed && undo == nil && !opts.ContextOnly {
		result.Differs, err = newestUnlike(ctx, w.store, done.Present, cp.Snapshot, opts.Paths)
	}
	return result, err
}

// SafetyMessage is the message of the checkpoint that is saved before an action on another.
func SafetyMessage(action string, of git.ID) string {
	if of == "" {
		return "before " + action
	}
	return "before " + action + " of " + of.Short()
}

// rollbackOf says what the next brief is to know of a restore. A resume, rescue or apply takes nothing back.
func rollbackOf(cp refs.Checkpoint, opts RestoreOptions, done restore.Restored) memory.Rollback {
	const mostFiles = 20
	if (opts.Action == "resume" || opts.Action == "rescue" || opts.Action == "apply") && opts.Reason == "" {
		return memory.Rollback{}
	}
	r := memory.Rollback{Action: opts.Action, Checkpoint: cp.ID, Message: text.Shorten(cp.Message, 300), Safety: done.Safety.ID}
	if r.Text = opts.Reason; r.Action == "redo" {
		r.Action = "undo"
	}
	r.Files = append(r.Files, git.Paths(done.Changes[:min(len(done.Changes), mostFiles)])...)
	r.More = len(done.Changes) - len(r.Files)
	r.Recovery = r.Action == "restore" && len(r.Files) > 0 && !slices.ContainsFunc(done.Changes, func(c git.Change) bool { return c.Status != 'A' })
	return r
}

// newestUnlike finds the way back when automatic saves have captured a wreck too.
func newestUnlike(ctx context.Context, store *refs.Store, present, tried refs.Snapshot, paths []string) (refs.Checkpoint, error) {
	here := store.Here()
	reader := store.Git.NewReader(ctx)
	defer reader.Close()
	return store.Newest(ctx, func(cp refs.Checkpoint) bool {
		if !here(cp) || cp.Kind == refs.KindSafety || cp.SameFiles(present) || cp.SameFiles(tried) {
			return false
		}
		if len(paths) == 0 {
			return true
		}
		differs, _ := differsAt(ctx, store.Git, reader, cp.Tree, present.Tree, paths)
		return differs
	})
}
