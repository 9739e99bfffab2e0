package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/purge"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs/address"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

var purgeCmd = command{
	name:    "purge",
	args:    "[<path>...]",
	summary: "Take a file or a text out of all checkpoints, and keep it out",
	about: `It goes from every checkpoint, note, conversation and cache, here and at the destination,
and other machines follow when they sync. Each checkpoint that held it gets a
new id. Your own files and commits are not changed; the places where a copy
may survive are listed. This cannot be undone.

With --text, the text is read from standard input, or asked for without echo.

A path is a file or a folder, without wildcards. A text has 6 bytes to 64
KiB, and is matched exactly, in UTF-8 or UTF-16. Later saves leave out the
path, or any changed file that holds the text, until --lift. A branch's name
is never changed. If the destination cannot be reached, it exits 1 and the
next sync finishes the job.`,
	examples: []string{"git checkpoint purge dump.sql", "git checkpoint purge --text --yes <leaked-key.txt"},
	group:    groupCheckpoints,
	bind: func(fs *pflag.FlagSet) action {
		byText := fs.Bool("text", false, "purge a text instead of paths")
		dryRun := fs.BoolP("dry-run", "n", false, "show what would change")
		yes := fs.BoolP("yes", "y", false, "do not ask")
		list := fs.Bool("list", false, "show what is kept out")
		lift := fs.Bool("lift", false, "let later checkpoints hold it again")
		return func(ctx context.Context, e *env, args []string) error {
			switch {
			case *list && (*byText || *lift || len(args) > 0), *lift && *dryRun:
				return usageErrorf("those options do not go together")
			case *byText && len(args) > 0:
				return usageErrorf("'--text' takes no argument: the text comes on standard input, so that no history or process list holds it")
			case !*list && !*byText && len(args) == 0:
				return usageErrorf("name a path, or give a text with '--text'")
			}
			w, err := e.workspace(ctx)
			if err != nil {
				return err
			}
			if *list {
				e.op.Declare(ops.Reads)
				return listPurged(e.screen, w)
			}
			var target purge.Target
			if *byText {
				target.Text, err = textToPurge(ctx, e.dialog)
			} else {
				target.Paths, err = e.paths(ctx, args)
			}
			switch {
			case err != nil:
				return err
			case *lift:
				return liftPurge(ctx, e.screen, w, target)
			}
			return runPurge(ctx, e.dialog, w, target, *dryRun, *yes)
		}
	},
}

func textToPurge(ctx context.Context, ui *dialog) (string, error) {
	if isTerminal(ui.stdin) {
		typed, err := ui.askSecret(ctx, "Text to purge")
		return strings.TrimSpace(typed), err
	}
	// Enough to tell that it is too long, in any encoding.
	data, err := io.ReadAll(io.LimitReader(ui.stdin, 4*purge.MaxText))
	return strings.TrimSpace(text.Decode(data)), err
}

type purgedJSON struct {
	DryRun bool `json:"dry_run"`
	purge.Result
	Destination string           `json:"destination"` // empty unless it is purged there too
	Survivors   []purge.Survivor `json:"survivors"`
	Error       string           `json:"error,omitempty"`
}

func runPurge(ctx context.Context, ui *dialog, w *workspace.Workspace, target purge.Target, dryRun, yes bool) (err error) {
	result := purgedJSON{DryRun: dryRun}
	if dryRun || !yes {
		ui.progress("Searching")
		if result.Result, err = purge.Preview(ctx, w, target); err != nil {
			return err
		}
	} else if err := target.Check(); err != nil {
		return err
	}
	if !dryRun && !yes {
		if err := confirmPurge(ctx, ui, w, result.Result); err != nil {
			return err
		}
	}
	var unsent error
	if !dryRun {
		ui.progress("Purging")
		done := false
		sent, err := remote.Purge(ctx, w, remoteOptions(ctx, ui), func() (err error) {
			result.Result, err = purge.Run(ctx, w, target)
			done = err == nil
			return err
		})
		if !done {
			return err
		}
		if warnAll(ui.screen, sent.Warnings); err != nil {
			unsent = advice.With(fmt.Errorf("purged here, but not yet at the destination: %w", err), "the next 'git checkpoint sync' that gets through finishes it")
			result.Error = text.Printable(unsent.Error())
		} else {
			result.Destination = sent.Destination
		}
	}
	if result.Survivors, err = purge.Survivors(ctx, w, target); err != nil {
		ui.warn(fmt.Errorf("cannot tell where copies survive: %w", err))
	}
	err = ui.report(result, func() { describePurge(ui.screen, result) })
	warnMissed(ui.screen, target, result)
	return errors.Join(unsent, err)
}

// warnMissed says what a purge did not find, or found under another name: a slip
// in the path or the text must not pass for a success.
func warnMissed(out *screen, target purge.Target, r purgedJSON) {
	if target.Text != "" && len(r.Checkpoints) == 0 && r.Notes == 0 && r.Conversations == 0 && len(r.Private) == 0 && !r.Context {
		out.warnf("no checkpoint's changes and no note hold that text, which is matched exactly")
	}
	for _, path := range target.Paths {
		switch {
		case slices.ContainsFunc(slices.Concat(r.Files, r.Private), func(file string) bool { return strings.HasPrefix(file+"/", path+"/") }):
		case strings.ContainsAny(path, "*?"):
			out.warnf("no checkpoint's changes hold %s: a path to purge is a file or a folder, and has no wildcards", showPath(path))
		default:
			out.warnf("no checkpoint's changes hold %s", showPath(path))
		}
	}
	if len(r.SameContent) > 0 {
		out.warnf("checkpoints hold the same content under other names, which this leaves: %s", showPaths(r.SameContent))
		out.hintf("purge those paths too")
	}
}

func confirmPurge(ctx context.Context, ui *dialog, w *workspace.Workspace, found purge.Result) error {
	if !ui.interactive() {
		return advice.With(fmt.Errorf("a purge cannot be undone, and this one would change %s", purgeEffects(found)),
			"'--yes' goes ahead, and '--dry-run' says more")
	}
	where := ""
	if destination := w.Config().Destination().Spec; destination != "" {
		where = ", and purges " + address.Redact(destination)
	}
	sure, err := ui.confirm(ctx, fmt.Sprintf("This changes %s%s. It cannot be undone. Go ahead?", purgeEffects(found), where), false)
	if err == nil && !sure {
		err = errors.New("nothing was purged")
	}
	return err
}

func purgeEffects(r purge.Result) string {
	effects := plural(len(r.Checkpoints), "checkpoint") + " and " + plural(r.Notes, "note")
	if r.Conversations > 0 {
		effects = plural(r.Conversations, "conversation") + ", " + effects
	}
	if len(r.Private) > 0 {
		effects = "the versions of " + plural(len(r.Private), "private file") + ", " + effects
	}
	if r.Context {
		effects = "the context, " + effects
	}
	return effects
}

func describePurge(out *screen, r purgedJSON) {
	verb := "Changed"
	if r.DryRun {
		verb = "Would change"
	}
	out.printf("%s %s; later checkpoints leave it out.\n", verb, purgeEffects(r.Result))
	if found := slices.Concat(r.Files, r.Private); len(found) > 0 {
		out.printf("Found in %s.\n", showPaths(found))
	}
	if r.Destination != "" {
		out.printf("Purged at %s too.\n", text.Line(r.Destination))
	}
	out.printf("Copies may survive in:\n")
	for _, s := range r.Survivors {
		if out.printf("  - %s\n", s.Advice); len(s.Found) > 0 {
			out.printf("    (%s)\n", showPaths(s.Found))
		}
	}
	out.hintf("a password or key that has left this machine is only safe once it is revoked")
}

func liftPurge(ctx context.Context, out *screen, w *workspace.Workspace, target purge.Target) error {
	if err := purge.Lift(ctx, w.Store(), target); err != nil {
		return err
	}
	out.notef("Later checkpoints may hold it again")
	return nil
}

func listPurged(out *screen, w *workspace.Workspace) error {
	listed, err := purge.List(w.Store())
	if err != nil {
		return err
	}
	return out.report(listed, func() {
		for _, path := range listed.Paths {
			out.printf("%s\n", showPath(path))
		}
		if listed.Texts > 0 {
			out.printf("(%s, known only by a hash)\n", plural(listed.Texts, "text"))
		}
	})
}
