package timeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/merge"
)

// ErrConflict reports that other edits overlap what was to be reverted or applied.
var ErrConflict = errors.New("edits conflict with it")

// oursLabel marks the present side of a conflict.
const oursLabel = "now"

// RevertOptions adjust a revert or an apply.
type RevertOptions struct {
	Paths   []string // only these; from the top of the worktree
	Reason  string   // why, for the next brief
	Markers bool     // write conflict markers, where a conflict otherwise changes nothing
	DryRun  bool
	// Conversation is the id, or its start, of the one whose turns are counted.
	Conversation string
}

// Reverted is what a revert did.
type Reverted struct {
	workspace.Restored
	Conflicts []string
	Idle      bool     // the step had changed no file
	Includes  []string // what else happened during the step, and is taken back with it

	// These are only said of a turn.
	Passed  []steps.Author // the later turns that changed no file, newest first
	Doubts  []steps.Doubt  // with ErrDoubt
	Certain []string       // with ErrDoubt, the files that only the turn changed
	Private []string       // the private files that it changed, which stay since they were not named

	privateEdits []steps.PrivateEdit
	command      string // that names the turn again
	belowTop     bool   // it is typed in a folder of the worktree
}

// Revert takes back what one checkpoint changed from the one before it, or with
// "turn" or "turn~N" what that turn changed, and keeps all that was done since.
// With ErrConflict or ErrDoubt nothing has changed, and the result names the files.
func Revert(ctx context.Context, w *workspace.Workspace, name string, opts RevertOptions) (Reverted, error) {
	const maxReason = 2000
	var done Reverted
	subject, edits, err := done.find(ctx, w, name, opts)
	if err == nil {
		err = done.takeBack(ctx, w, subject, edits, workspace.RestoreOptions{
			Action: "revert", FilesOnly: true, Paths: opts.Paths, DryRun: opts.DryRun, Reason: text.Shorten(w.Redact(opts.Reason), maxReason),
		}, opts.Markers)
	}
	done.Action, done.Checkpoint = "revert", subject
	if errors.Is(err, ErrConflict) {
		err = fmt.Errorf("cannot revert %s: later %w", subject.ID.Short(), ErrConflict)
	}
	return done, err
}

// find returns what a name says to take back, and the checkpoint that stands for it.
func (r *Reverted) find(ctx context.Context, w *workspace.Workspace, name string, opts RevertOptions) (subject refs.Checkpoint, edits []steps.Edit, err error) {
	if workspace.IsTurn(name) {
		named, err := w.Turn(ctx, name, opts.Conversation)
		if err != nil {
			return subject, nil, err
		}
		if r.command = "revert " + name; opts.Conversation != "" {
			r.command += " --conversation " + text.Argument(opts.Conversation)
		}
		subject = named.Mark()
		subject.Message = named.Message
		edits, err = r.gather(ctx, w, named, []*steps.Turn{named.Turn}, opts.Paths)
		return subject, edits, cmp.Or(named.Before.Supported(), err)
	}
	if at := strings.LastIndex(name, "@"); at > 0 && workspace.IsTurn(name[at+1:]) {
		return subject, nil, advice.With(errors.New("a turn can be reverted only in its own worktree"), "run 'git checkpoint revert %s' there", name[at+1:])
	}
	if subject, err = w.Resolve(ctx, name); err != nil {
		return subject, nil, err
	}
	before, err := steps.Before(ctx, w.Store(), subject)
	if err = cmp.Or(err, before.Supported()); err != nil {
		return subject, nil, err
	}
	r.Idle = before.SameFiles(subject.Snapshot)
	r.Includes, err = includedIn(ctx, w.Store(), before, subject)
	return subject, []steps.Edit{{From: before.Snapshot, To: subject.Snapshot}}, err
}

// takeBack merges edits out of the present files, the newest first, in one restore.
func (r *Reverted) takeBack(ctx context.Context, w *workspace.Workspace, subject refs.Checkpoint, edits []steps.Edit, opts workspace.RestoreOptions, markers bool) (err error) {
	label := "before-" + subject.ID.Short()
	var overlapped []string
	if opts.Private, overlapped, err = r.planPrivate(ctx, w, opts.Paths, merge.Labels{Ours: oursLabel, Theirs: label}); err != nil {
		return err
	} else if len(overlapped) > 0 && !markers {
		r.Conflicts = overlapped
		return ErrConflict
	}
	err = r.merge(ctx, w, subject, label, opts, markers, func(context.Context, refs.Snapshot) ([]steps.Edit, error) { return edits, nil })
	r.Conflicts = lists.Sorted(append(r.Conflicts, overlapped...))
	for _, file := range r.Files { // a restore also takes the private files of a folder that is named
		r.Private = slices.DeleteFunc(r.Private, func(path string) bool { return path == file.Path })
	}
	return err
}

// merge is takeBack for edits that depend on the present state. The label marks their side of a conflict.
func (r *Reverted) merge(ctx context.Context, w *workspace.Workspace, subject refs.Checkpoint, label string, opts workspace.RestoreOptions, markers bool,
	editsOf func(ctx context.Context, present refs.Snapshot) ([]steps.Edit, error),
) (err error) {
	labels := merge.Labels{Ours: oursLabel, Theirs: label}
	paths := opts.Paths
	opts.Derive = func(ctx context.Context, merged refs.Snapshot) (refs.Snapshot, error) {
		edits, err := editsOf(ctx, merged)
		if r.Conflicts = nil; err != nil {
			return merged, err
		}
		for _, edit := range slices.Backward(edits) {
			var conflicts []string
			if merged, conflicts, err = merge.Snapshots(ctx, w.Store(), edit.To, merged, edit.From, labels); err != nil {
				return merged, err
			}
			if conflicts, err = conflictsAt(ctx, w.Repo(), merged.Tree, conflicts, paths, labels); err != nil {
				return merged, err
			}
			r.Conflicts = append(r.Conflicts, conflicts...)
		}
		if r.Conflicts = lists.Sorted(r.Conflicts); len(r.Conflicts) > 0 && !markers {
			r.Conflicts, err = lists.Sorted(lists.Map(r.Conflicts, labels.Contested)), ErrConflict
		}
		merged.Modes = steps.ModesBefore(edits)
		return merged, err
	}
	if markers && len(paths) > 0 {
		present, err := w.Capture(ctx)
		if err == nil {
			_, err = opts.Derive(ctx, present)
		}
		if err != nil {
			return err
		}
		opts.Paths = slices.Concat(paths, labels.Displaced(r.Conflicts))
	}
	r.Restored, err = w.Restore(ctx, subject, opts)
	r.Differs = refs.Checkpoint{}
	return err
}

// includedIn names what happened between the ends of a step that whoever reverts
// it may not count as part of it.
func includedIn(ctx context.Context, store *refs.Store, before, after refs.Checkpoint) ([]string, error) {
	if before.ID == "" || after.Kind == refs.KindResume {
		return nil, nil
	}
	var events []string
	switch {
	case before.Base == after.Base:
	case before.Branch != after.Branch && before.Branch != "":
		events = append(events, fmt.Sprintf("a switch from the branch '%s'", text.Line(before.Branch)))
	case before.Base != "" && after.Kind != refs.KindCommit:
		events = append(events, fmt.Sprintf("a move of HEAD from %s, as by a commit or a pull", before.Base.Short()))
	}
	safety, err := store.Newest(ctx, func(cp refs.Checkpoint) bool {
		return cp.Kind == refs.KindSafety && steps.LineOf(cp) == steps.LineOf(before) && before.Ref < cp.Ref && cp.Ref < after.Ref
	})
	if safety.ID != "" {
		events = append(events, "a restore, revert or undo")
	}
	return events, err
}
