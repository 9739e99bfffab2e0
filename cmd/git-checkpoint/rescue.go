package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/rescue"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

var rescueCmd = command{
	name:    "rescue",
	args:    "[<checkpoint>] [-- <path>...]",
	summary: "Bring back destroyed work, and keep later edits",
	about: `A loss is a step after which work is in no file, commit, branch, index or
stash. This brings back the last one, or the first after the checkpoint. Where
.git is gone or new, it first makes the repository again from the spare. 'undo'
takes a rescue back, but leaves a repository that it made.

A branch whose name has other commits by now comes back as rescued/<name>.
Commits in a new .git stay. Where later edits overlap the lost work, that
file stays as it is unless --merge is given, and the exit status is 1. Where
a file and a folder want one name, --merge puts the file at <name>~rescued, or
at <name>~now if it is the present one.`,
	examples: []string{"git checkpoint rescue", "git checkpoint rescue --list", "git checkpoint rescue -- .env", "git checkpoint rescue --project shop"},
	group:    groupTrouble,
	bind: func(fs *pflag.FlagSet) action {
		var in ops.RescueRequest
		list := fs.BoolP("list", "l", false, "list the losses that are not made good")
		project := fs.String("project", "", "bring back the deleted project or worktree with this `path` or name, from anywhere")
		to := fs.String("to", "", "with --project, put it in this new or empty `folder`")
		fs.BoolVar(&in.Markers, "merge", false, "write conflict markers where later edits overlap")
		fs.BoolVarP(&in.DryRun, "dry-run", "n", false, "show what would change")
		return func(ctx context.Context, e *env, args []string) (err error) {
			switch {
			case *list && (len(args)+len(e.afterDash) > 0 || in.Markers || fs.Changed("project")):
				return usageError{errors.New("--list takes no checkpoint, path, --project or --merge")}
			case fs.Changed("to") && !fs.Changed("project"):
				return usageError{errors.New("--to needs --project")}
			case fs.Changed("project") && *project == "", fs.Changed("to") && *to == "":
				return usageError{ops.ErrEmptyPath}
			case *list:
				return listLosses(ctx, e)
			}
			e.progress("Rescuing")
			var wreck *ops.Wreck
			if *project != "" {
				wreck, err = ops.FindProject(ctx, *project, *to)
			} else {
				in.Dir, _ = os.Getwd() // in one that is gone, paths start at the top
				wreck, err = openOrWreck(ctx, e)
			}
			if err != nil {
				return err
			} else if wreck != nil && !e.op.Overtaken(ctx, wreck) {
				e.op.UseWreck(wreck)
			}
			in.After, in.Names = firstOr(args, ""), e.afterDash
			gone := wreck != nil && !disk.Exists(wreck.Root)
			if err = runRescue(ctx, e, in); gone && disk.Exists(wreck.Root) {
				e.hintf("the folder is new, so a shell that stood in the old one needs: cd %s", text.Line(text.PathArgument(wreck.Root)))
			}
			return err
		}
	},
}

// openOrWreck opens the project, which need not succeed if its .git is gone or new.
func openOrWreck(ctx context.Context, e *env) (*ops.Wreck, error) {
	wreck := ops.FindWreck(ctx, "")
	if _, err := e.workspace(ctx); wreck == nil {
		return nil, err
	}
	return wreck, nil
}

func listLosses(ctx context.Context, e *env) error {
	e.op.Declare(ops.Compares)
	e.progress("Reading the files")
	wreck, err := openOrWreck(ctx, e)
	reports := []ops.LossReport{}
	if err == nil && (wreck == nil || e.op.Overtaken(ctx, wreck)) {
		losses, failure := rescue.Losses(ctx, e.op.Workspace)
		reports, err = ops.WithWorktrees(ctx, e.op.Repo(), ops.ReportLosses(losses)), failure
		reports = append(reports, ops.LossesElsewhere(ctx, e.op.Repo(), reports)...)
	}
	if err != nil {
		return err
	} else if wreck != nil {
		reports = append(reports, wreck.Report())
	}
	return e.report(reports, func() {
		for _, l := range reports {
			e.printf("%s  %s: %s\n", e.paint(yellow, l.Checkpoint.Short()), e.ago(l.Time), l.Summary)
		}
		if len(reports) == 0 {
			e.notef("No work is lost")
		}
	})
}

type rescuedJSON struct {
	ops.RescueReport
	*errorJSON // if something did not come back
}

func runRescue(ctx context.Context, e *env, in ops.RescueRequest) error {
	r, err := e.op.Rescue(ctx, in)
	if errors.Is(err, ops.ErrEmptyPath) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	result := rescuedJSON{RescueReport: r.Report, errorJSON: toErrorJSON(r.Failure)}
	return cmp.Or(e.report(result, func() { describeRescue(e.screen, r) }), r.Failure)
}

func describeRescue(out *screen, rescued ops.Rescued) {
	r, report := rescued.Restored, rescued.Report
	out.endProgress()
	if report.Loss != nil {
		out.notef("Lost %s: %s", out.ago(report.Loss.Time), report.Loss.Summary)
	}
	made := "Made again"
	if report.DryRun {
		made = "Would make again"
	}
	for _, folder := range report.Rebuilt {
		out.notef("%s: the repository in %s", made, showPath(folder))
	}
	if len(report.Refs) > 0 {
		out.notef("%s: %s", made, showPaths(report.Refs))
	}
	for _, problem := range report.Problems {
		out.warnf("%s", text.Line(problem))
	}
	switch {
	case r.Changed || len(r.Left) > 0:
		describeRestore(out, r, report.DryRun)
	case len(report.Conflicts)+len(report.Rebuilt) > 0:
	case report.Previous != nil:
		describePrevious(out, *report.Previous)
	case len(report.InIndex) > 0:
		out.notef("Nothing to rescue: git's index still has the deleted %s", showPaths(report.InIndex))
		out.hintf("'git restore -- %s' brings back that file", text.Line(text.Argument(":/"+report.InIndex[0])))
	case len(report.Others) > 0 && report.Others[0].Worktree != "":
		out.notef("Nothing to rescue in this worktree")
	case len(report.Others) > 0 || report.Loss != nil:
		out.notef("Nothing to rescue there")
	default:
		out.notef("Nothing to rescue: no work is lost")
		out.hintf("'git restore <path>' brings back a committed file, and 'git checkpoint list --steps' shows the states to which 'git checkpoint restore' can return")
	}
	printConflicts(out, report.Conflicts)
	n := 0
	for _, l := range report.Others {
		if l.Worktree == "" {
			n++
		} else {
			out.hintf("lost %s: %s", out.ago(l.Time), l.Summary)
		}
	}
	if n > 0 {
		out.hintf("'git checkpoint rescue --list' shows %s", english.Plural(n, "other loss", "other losses"))
	}
}

func describePrevious(out *screen, v loss.Version) {
	const mostNamed = 20
	paths, has, it := append([]string{v.Path}, v.Along...), "has", "it"
	if len(paths) > 1 {
		has, it = "have", "them"
	}
	arguments := lists.Map(paths, func(path string) string { return text.Line(text.Argument(":/" + path)) })
	if len(paths) > mostNamed {
		arguments = []string{"<path>..."}
	}
	out.notef("No loss is known there, but %s %s an earlier version", showPaths(paths), has)
	out.hintf("'git checkpoint restore %s -- %s' brings %s back", v.Checkpoint.Short(), strings.Join(arguments, " "), it)
}
