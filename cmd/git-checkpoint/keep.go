package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/report"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/hooks/backup"
)

var keepCmd = command{
	name:     "keep",
	args:     "<checkpoint> [<name>]",
	summary:  "Protect a checkpoint from pruning, and name it",
	about:    "The name works wherever a checkpoint is asked for, on each machine that syncs.",
	examples: []string{"git checkpoint keep latest before-rewrite", "git checkpoint keep --release before-rewrite"},
	group:    groupCheckpoints,
	bind: func(fs *pflag.FlagSet) action {
		release := fs.Bool("release", false, "take back the protection and the name")
		return func(ctx context.Context, e *env, args []string) error {
			name := firstOr(args[1:], "")
			if *release && name != "" {
				return usageErrorf("'--release' takes no new name")
			}
			w, err := e.workspace(ctx)
			if err != nil {
				return err
			}
			cp, err := e.checkpoint(ctx, w, args[0])
			if err != nil {
				return err
			}
			done := "Kept " + e.mention(cp)
			if name != "" {
				done += " as '" + text.Line(name) + "'"
			}
			if *release {
				done, err = "Released "+e.mention(cp), w.Record(ctx, cp.ID, (*memory.Record).Release)
			} else {
				err = w.Keep(ctx, cp, name)
			}
			if err != nil {
				return err
			}
			backup.Kick(ctx, w, false)
			ledger, err := w.Ledger(ctx)
			if err != nil {
				return err
			}
			return e.report(report.OfListed(cp, ledger[cp.ID]), func() { e.notef("%s", done) })
		}
	},
}
