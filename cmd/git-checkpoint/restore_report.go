package main

import (
	"cmp"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs"
)

// reportRestore is the result of restore, undo, revert and resume.
func reportRestore(out *screen, r workspace.Restored, dryRun bool) error {
	failure := r.Failure()
	result := restoredJSON{RestoreReport: ops.ReportRestore(r, dryRun), errorJSON: toErrorJSON(failure)}
	return cmp.Or(out.report(result, func() { describeRestore(out, r, dryRun) }), failure)
}

type restoredJSON struct {
	ops.RestoreReport
	*errorJSON // if no file could be brought back
}

// describeRestore is reportRestore for people only.
func describeRestore(out *screen, r workspace.Restored, dryRun bool) {
	const mostFiles = 20
	out.endProgress()
	if dryRun || len(r.Files) <= mostFiles && !out.quiet {
		printChanges(out, r.Files)
	}
	warnLeft(out, r)
	if !r.Changed {
		switch {
		case len(r.Missed) > 0:
			out.notef("Nothing was changed: all that differs was left alone")
		case len(r.Left) > 0:
			out.notef("Nothing to %s: all that was saved is the same", r.Action)
		default:
			out.notef("Nothing to %s: there is no difference", r.Action)
		}
		if r.Differs.ID != "" && r.Differs.ID != r.Checkpoint.ID {
			out.hintf("the newest checkpoint that differs is %s", mention(out, r.Differs))
		}
		return
	}
	out.notef("%s: %s", restoreHeading(out, r, dryRun), restoreEffects(r))
	if len(r.SetAside) > 0 {
		out.notef("Set aside on this machine, as part of the database that is replaced: %s", showPaths(r.SetAside))
	}
	if len(r.PutBack) > 0 {
		out.notef("Put back with the database: %s", showPaths(r.PutBack))
	}
	if len(r.Replaced) > 0 {
		out.warnf("later edits or deletions go too, as they cannot be parted from what is taken back: %s", showPaths(r.Replaced))
	}
	switch r.Staging {
	case refs.StagingHeadMoved:
		out.notef("HEAD has moved since that checkpoint, so HEAD and the staging stay as they are")
	case refs.StagingConflict:
		out.notef("The staging stays as it is, because of unmerged files")
	}
	switch {
	case r.Safety.ID == "" || dryRun:
	case len(r.Replaced) > 0:
		out.hintf("'git checkpoint undo' again brings them back with the rest, and 'git checkpoint restore %s -- <path>' brings back one file", r.Safety.ID.Short())
	case r.Action == "undo":
		out.hintf("'git checkpoint undo' again redoes it")
	default:
		out.hintf("'git checkpoint undo' takes this back; the state before is %s", r.Safety.ID.Short())
	}
}

func restoreHeading(out *screen, r workspace.Restored, dryRun bool) string {
	verb := map[string]string{"restore": "Restored", "revert": "Reverted", "apply": "Applied", "rescue": "Rescued from", "resume": "Resumed", "undo": "Undone", "redo": "Redone"}[r.Action]
	if dryRun || verb == "" {
		verb = "Would " + r.Action
	}
	if r.Action == "undo" || r.Action == "redo" || r.Checkpoint.ID == "" {
		return verb
	}
	return verb + " " + mention(out, r.Checkpoint)
}

func restoreEffects(r workspace.Restored) string {
	var effects phrases
	effects.addIf(len(r.Files) > 0, plural(len(r.Files), "file"))
	effects.addIf(r.Staging == refs.StagingRestored, "staging")
	effects.addIf(r.Context, "context")
	if r.Head != nil {
		effects = append(effects, strings.TrimSpace("HEAD to "+cmp.Or(text.Line(r.Head.Branch), r.Head.Commit.Short())))
	}
	return cmp.Or(strings.Join(effects, ", "), "no files")
}

func warnLeft(out *screen, r workspace.Restored) {
	warnBlanks(out, r.Blanks)
	for _, line := range describeSkips(r.Left) {
		out.warnf("left alone %s", line)
	}
	if len(r.InSpare) > 0 && r.Failure() == nil {
		out.hintf("%s", r.SpareHint())
	}
	if len(r.NeverSaved) > 0 && r.Failure() == nil { // which would say so itself
		out.warnf("never saved in that checkpoint: %s", showPaths(r.NeverSaved))
	}
}

// warnBlanks names the places from which a secret was taken on another machine.
func warnBlanks(out *screen, blanks []workspace.Blank) {
	for _, b := range blanks {
		if b.Filled {
			out.notef("The checkpoint has a blank in '%s', line %d; the value that this machine has stands there", showPath(b.Path), b.Line)
		} else {
			out.warnf("'%s' has a blank in line %d, for a secret that stayed on the machine that saved it", showPath(b.Path), b.Line)
		}
	}
}
