package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

var noteOrganizeCmd = command{
	name:    "organize",
	aliases: []string{"organise"},
	summary: "Merge, shorten, archive, link and promote notes",
	about: `Near-duplicates are merged. A note is archived when its files are gone or a
later note replaces it, and a todo when it has been done for 30 days. Long
notes of that age are shortened. Related notes are linked, and what was
recorded three times becomes a principle.

Nothing is deleted: 'note search' and 'note list --all' find it all.`,
	examples: []string{"git checkpoint note organize --dry-run"},
	bind: func(fs *pflag.FlagSet) action {
		dryRun := fs.BoolP("dry-run", "n", false, "say what would be done, and change nothing")
		return func(ctx context.Context, e *env, _ []string) error {
			w, err := e.begin(ctx, "Organizing")
			if err != nil {
				return err
			}
			steps, err := w.OrganizeNotes(ctx, *dryRun)
			if err != nil {
				return err
			}
			return e.report(steps, func() {
				for _, s := range steps {
					e.printf("%-10s %s  %s %s\n", s.Action, e.paint(yellow, text.Line(s.ID)),
						text.Shorten(text.Line(s.Text), 60), e.paint(dim, "("+text.Line(s.Reason)+")"))
				}
				if len(steps) == 0 {
					e.notef("Nothing to tidy")
				} else if *dryRun {
					e.notef("This was a dry run; nothing was changed")
				}
			})
		}
	},
}
