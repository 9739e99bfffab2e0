package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/timeline"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

var bisectCmd = command{
	name:    "bisect",
	args:    "[--] <command>...",
	summary: "Find the first checkpoint at which a command fails",
	about: `The command runs in a scratch worktree, so your files are not touched. As in
'git bisect run', exit status 0 is good, 125 skips a checkpoint, any other
below 128 is bad, and a higher one stops the search. Results that 'run', an
agent or an earlier bisect recorded for the same command shorten the search,
but the culprit and the checkpoint before it are always tried.

The scratch worktree has no ignored files. --with brings a path along as it is
now: a file is copied, and a folder is linked, so the command can write in it.
A culprit may only be the first to need an ignored file, so it is tried again
beside copies of them all. If it then passes, the search goes on with those.

It searches this worktree's checkpoints up to the present files, and follows
a resume back to the other machine's. The command gets no shell and no
input, and the scratch worktree has no branches or tags. If skips leave
several suspects, or the culprit cannot be shown, it says so and exits 1.`,
	examples: []string{"git checkpoint bisect -- go test ./resolver", "git checkpoint bisect --with node_modules -- npm test"},
	group:    groupCheckpoints,
	tidiesUp: true,
	bind: func(fs *pflag.FlagSet) action {
		var opts timeline.BisectOptions
		good := fs.String("good", "", "a `checkpoint` at which the command passes")
		bad := fs.String("bad", "", "end at this `checkpoint` instead of the files as they are")
		fs.StringArrayVar(&opts.With, "with", nil, "bring this `path` along; may be repeated")
		fs.BoolVar(&opts.Fresh, "fresh", false, "reuse no recorded result")
		return inProject("Reading checkpoints", func(ctx context.Context, e *env, w *workspace.Workspace, args []string) (err error) {
			opts.With, err = e.paths(ctx, opts.With)
			if err == nil && *good != "" {
				opts.Good, err = e.checkpoint(ctx, w, *good)
			}
			if err == nil && *bad != "" {
				opts.Bad, err = e.checkpoint(ctx, w, *bad)
			}
			if opts.Command = args; err != nil {
				return err
			}
			return bisect(ctx, e.screen, w, opts)
		})
	},
}

type bisectedJSON struct {
	*ops.CheckpointReport                        // the first bad one
	By                    steps.Author           `json:"by"`
	Good                  git.ID                 `json:"good"`     // a checkpoint, or the commit below the oldest
	Suspects              []git.ID               `json:"suspects"` // skipped, so they may be the first bad one
	Files                 []workspace.FileChange `json:"files"`
	Trials                []timeline.Trial       `json:"trials"`
}

func bisect(ctx context.Context, out *screen, w *workspace.Workspace, opts timeline.BisectOptions) error {
	// A second signal must not leave the scratch worktree behind: people press
	// Ctrl-C twice, and timeout(1) sends two.
	held := make(chan os.Signal, 1)
	signal.Notify(held, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(held)
	if !out.quiet {
		opts.Output = out.stderr
	}
	name := func(id git.ID) string { return cmp.Or(id.Short(), "no files") }
	opts.Trying, opts.Heard = func(id git.ID) { out.progress("Trying " + name(id)) }, out.pauseProgress
	opts.Tried = func(t timeline.Trial) { out.notef("Tried %s: %s", name(t.Checkpoint), t.Verdict) }
	opts.Copying = func() { out.notef("Trying again, with copies of the ignored files") }
	found, err := timeline.Bisect(ctx, w, opts)
	if err != nil {
		return err
	}
	out.progress("Comparing")
	var diff workspace.DiffOptions
	var stat strings.Builder
	if !out.json {
		diff.Patch, diff.Flags = &stat, append(diffFlags(out), "--stat")
	}
	bad := found.Bad
	files, err := w.Diff(ctx, found.Good.Snapshot, bad.Snapshot, diff)
	if err != nil {
		return err
	}
	result := bisectedJSON{ops.ReportCheckpoint(bad.Checkpoint), bad.By, cmp.Or(found.Good.ID, found.Good.Base), orEmpty(found.Skipped), files, orEmpty(found.Trials)}
	err = out.report(result, func() {
		if len(found.Skipped) == 0 {
			out.printf("%s is the first checkpoint at which the command fails\n", out.paint(yellow, string(bad.ID)))
		} else {
			out.printf("Some were skipped, so the first checkpoint at which the command fails is one of:\n")
			for _, id := range append(found.Skipped, bad.ID) {
				out.printf("%s\n", out.paint(yellow, string(id)))
			}
		}
		printStep(out, bad)
		out.printf("\n%s", withCarets(stat.String()))
	})
	if err == nil && len(found.Skipped) > 0 {
		return exitStatus(statusFailed)
	}
	out.hintf("'git checkpoint revert %s' takes it back, and keeps later edits", bad.ID.Short())
	return err
}

func printStep(out *screen, step steps.Step) {
	printField(out, "Saved", out.ago(step.Time)+" ("+text.Line(string(step.Kind))+")")
	printField(out, "Agent", step.By.Agent)
	printField(out, "Prompt", step.By.Prompt)
	if step.Title() != step.By.Prompt {
		printField(out, "Message", step.Title())
	}
}
