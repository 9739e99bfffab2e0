package main

import (
	"context"

	"github.com/spf13/pflag"
)

var undoCmd = command{
	name:    "undo",
	summary: "Take back the last restore, revert or resume",
	about: `It touches only the paths that were changed then, and saves what is there now
first. Later edits to them stay, but for those that overlap, which it names.
Run again, it redoes. It also settles a restore that was cut off.`,
	examples: []string{"git checkpoint undo"},
	group:    groupTrouble,
	bind: func(fs *pflag.FlagSet) action {
		dryRun := fs.BoolP("dry-run", "n", false, "show what would change")
		return func(ctx context.Context, e *env, _ []string) error {
			e.op.PreviewIf(*dryRun)
			w, err := e.begin(ctx, "Restoring")
			if err != nil {
				return err
			}
			restored, err := w.Undo(ctx, *dryRun)
			if err != nil {
				return err
			}
			return reportRestore(e.screen, restored, *dryRun)
		}
	},
}
