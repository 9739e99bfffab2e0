package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/insight"
)

var searchCmd = command{
	name:    "search",
	args:    "<words>...",
	summary: "Find messages, notes, decisions and failures",
	about: `Searches what all checkpoints hold beside their files, best match first, and
names the first checkpoint that has each text. Identifiers come apart, so
'http header' finds parseHTTPHeader; case and accents make no difference.`,
	examples: []string{"git checkpoint search token refresh", "git checkpoint search -n 3 TestLogin"},
	group:    groupContext,
	bind: func(fs *pflag.FlagSet) action {
		limit := fs.IntP("max-count", "n", 20, "show at most this `number` of hits; 0 for all")
		return func(ctx context.Context, e *env, args []string) error {
			if *limit < 0 {
				return usageErrorf("bad count '%d': it cannot be negative", *limit)
			}
			w, err := e.workspace(ctx)
			if err != nil {
				return err
			}
			query := strings.Join(args, " ")
			e.progress("Searching")
			hits, err := insight.Search(ctx, w, query, *limit)
			if err != nil {
				return err
			}
			return e.report(hits, func() {
				if len(hits) == 0 {
					e.notef("Nothing matches '%s'", query)
					return
				}
				e.page()
				for _, hit := range hits {
					where := cmp.Or(hit.Checkpoint.Short(), "unsaved")
					e.printf("%s %s %s\n", e.paint(yellow, where), e.paint(cyan, hit.Kind+":"), hit.Snippet)
				}
			})
		}
	},
}
