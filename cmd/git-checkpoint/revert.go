package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/timeline"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

var revertCmd = command{
	name:    "revert",
	args:    "<checkpoint> [-- <path>...]",
	summary: "Take back one step or one agent turn, and keep later edits",
	about: `It takes back what the checkpoint changed from the one before it, or with
'turn' what the agent changed in its last turn, by a three-way merge. On a
conflict, or where nothing says who made a change, it changes nothing and names
the files. 'undo' takes the revert back, and the next brief says what was
reverted and why.

A turn is what its tool calls changed. What you typed between calls, what
other conversations did and what was pulled or popped from your stash all stay.
So do private files, such as '.env', unless you name them. What you type while
a shell call runs counts as the call's, and what a background command writes
later counts as yours. Commits that the agent made stay on the branch, and
their changes go from the files. Nothing says who made a change during two
conversations' shell calls, or after a call that was cut off: name each such
file that is the agent's after '--'.`,
	examples: []string{`git checkpoint revert turn -m "the cache served stale prices"`, "git checkpoint revert latest~3 -- src/"},
	group:    groupCheckpoints,
	bind: func(fs *pflag.FlagSet) action {
		var opts timeline.RevertOptions
		fs.StringVarP(&opts.Reason, "message", "m", "", "tell the next agent, in this `text`, why")
		fs.BoolVar(&opts.Markers, "merge", false, "write conflict markers where later edits overlap")
		fs.StringVar(&opts.Conversation, "conversation", "", "count only the turns of the conversation with this `id`")
		fs.BoolVarP(&opts.DryRun, "dry-run", "n", false, "show what would change")
		return func(ctx context.Context, e *env, args []string) error {
			if fs.Changed("conversation") && (opts.Conversation == "" || !workspace.IsTurn(args[0])) {
				return usageErrorf("'--conversation' needs an id, and goes with 'turn' or 'turn~N'")
			}
			e.op.PreviewIf(opts.DryRun)
			w, err := e.workspace(ctx)
			if err != nil {
				return err
			}
			if opts.Paths, err = e.paths(ctx, e.afterDash); err != nil {
				return err
			}
			return revert(ctx, e.screen, w, args[0], opts)
		}
	},
}

type revertedJSON struct {
	ops.RestoreReport
	Conflicts    []string       `json:"conflicts"`
	Unattributed []steps.Doubt  `json:"unattributed"`
	Passed       []steps.Author `json:"passed_over"` // later turns that changed no file
	*errorJSON                  // if it was stopped
}

func toRevertedJSON(r timeline.Reverted, dryRun bool, failure error) revertedJSON {
	return revertedJSON{
		RestoreReport: ops.ReportRevert(r, dryRun), Conflicts: orEmpty(r.Conflicts), Unattributed: orEmpty(r.Doubts), Passed: orEmpty(r.Passed),
		errorJSON: toErrorJSON(failure),
	}
}

// reportStop returns err, after showing the files that it is about.
func reportStop(out *screen, r timeline.Reverted, dryRun bool, err error) error {
	if !errors.Is(err, timeline.ErrConflict) && !errors.Is(err, timeline.ErrDoubt) {
		return err
	}
	_ = out.report(toRevertedJSON(r, dryRun, err), func() { // err says more
		printConflicts(out, r.Conflicts)
		for _, path := range r.Certain {
			out.printf("%s  %s  (the turn's own)\n", out.paint(yellow, "M"), showPath(path))
		}
		for _, doubt := range r.Doubts {
			other := "a person, or a pull"
			if len(doubt.Others) > 0 {
				other = agentIn(doubt.Others[0]) + ", which was at work too"
			}
			out.printf("%s  %s  (the turn, or %s)\n", out.paint(red, "?"), showPath(doubt.Path), other)
		}
	})
	return err
}

// warnPassed says that the turn taken back was not the last.
func warnPassed(out *screen, passed []steps.Author) {
	if len(passed) > 0 {
		out.warnf("skipped %s that changed no saved file, the last being '%s'; this is an earlier turn",
			plural(len(passed), "later turn"), text.Shorten(text.Line(passed[0].Prompt), 50))
	}
}

func warnPrivate(out *screen, r timeline.Reverted) {
	if notice := r.PrivateNotice(); notice != nil {
		out.warn(notice)
	}
}

// restoreTurn is 'restore turn'.
func restoreTurn(ctx context.Context, out *screen, w *workspace.Workspace, name string, opts workspace.RestoreOptions) error {
	out.progress("Restoring")
	r, err := timeline.RestoreTurn(ctx, w, name, opts)
	if err != nil {
		return reportStop(out, r, opts.DryRun, err)
	}
	warnPassed(out, r.Passed)
	defer warnPrivate(out, r)
	return cmp.Or(out.report(toRevertedJSON(r, opts.DryRun, r.Failure()), func() { describeRestore(out, r.Restored, opts.DryRun) }), r.Failure())
}

func revert(ctx context.Context, out *screen, w *workspace.Workspace, name string, opts timeline.RevertOptions) error {
	out.progress("Reverting")
	r, err := timeline.Revert(ctx, w, name, opts)
	if errors.Is(err, timeline.ErrConflict) {
		err = advice.With(fmt.Errorf("%w in %s, so nothing was changed", err, showPaths(r.Conflicts)),
			"'--merge' reverts it with conflict markers; 'git checkpoint restore' with an id also takes back the later edits")
	}
	if err != nil {
		return reportStop(out, r, opts.DryRun, err)
	}
	warnPassed(out, r.Passed)
	defer warnPrivate(out, r)
	if r.Changed && len(r.Includes) > 0 {
		out.warnf("that step includes %s; the revert takes back those changes to the files too", strings.Join(r.Includes, ", and "))
		out.hintf("'-- <path>' confines a revert to some files")
	}
	failure := r.Failure()
	err = out.report(toRevertedJSON(r, opts.DryRun, failure), func() {
		switch {
		case r.Changed || len(r.Left) > 0:
			describeRestore(out, r.Restored, opts.DryRun)
		case len(r.Conflicts) > 0:
			out.notef("Nothing was changed: these conflicts cannot be shown by markers")
		case r.Idle:
			out.notef("Nothing to revert: that step changed no file")
		case len(opts.Paths) > 0:
			out.notef("Nothing to revert: those paths hold none of that step's changes")
		default:
			out.notef("Nothing to revert: that step's changes are already gone")
		}
		printConflicts(out, r.Conflicts)
		if r.Checkpoint.Kind == refs.KindTurn && r.Idle {
			out.hintf("that checkpoint only marks the end of a turn; 'git checkpoint revert turn' takes back all of the last one")
		}
	})
	if err != nil || len(r.Conflicts) == 0 {
		return cmp.Or(err, failure)
	}
	return leftToSettle(out, r.Conflicts, opts.DryRun)
}

// leftToSettle ends a command that has written conflict markers.
func leftToSettle(out *screen, conflicts []string, dryRun bool) error {
	if !dryRun {
		out.warnf("settle the conflicts in %s by hand", showPaths(conflicts))
	}
	return exitStatus(statusFailed)
}

func printConflicts(out *screen, paths []string) {
	for _, path := range paths {
		out.printf("%s  %s\n", out.paint(red, "U"), showPath(path))
	}
}
