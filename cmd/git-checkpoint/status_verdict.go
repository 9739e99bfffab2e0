package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
)

const sayKeySaved = "'git checkpoint config sync.key_saved true'"

// printVerdict is how status ends: what would go with this machine.
func printVerdict(out *screen, s ops.State) {
	list := func(title string, risks []ops.Risk) {
		if len(risks) > 0 {
			out.printf("\n%s\n", title)
		}
		for _, risk := range risks {
			out.printf("  %s\n", describeRisk(risk, s))
		}
	}
	list("Not counted, and no resume brings it:", s.Exceptions)
	list(out.paint(yellow, "Only on this machine:"), s.OnlyHere)
	if s.Safe && len(s.Losses) > 0 {
		out.printf("\n%s\n", out.paint(yellow, "No work exists only here, unless you want back what was destroyed."))
	} else if s.Safe {
		out.printf("\n%s\n", out.paint(green, "No work exists only here."))
	}
}

func describeRisk(r ops.Risk, s ops.State) string {
	where, names, push := "", showPaths(r.Names), " ('git checkpoint push')"
	if r.Where != "" {
		where = " in " + showPath(r.Where)
	}
	send := push
	if s.Destination == "" {
		push = " ('git checkpoint connect')"
		send = push
	} else if r.Held {
		send = " (held back: take out what 'git checkpoint push' names, or allow it)"
	} else if s.Last == nil || r.Where != "" {
		send = " ('git checkpoint save', then 'git checkpoint push')"
	}
	switch r.Kind {
	case ops.UnsavedFiles:
		return fmt.Sprintf("unsaved changes to %s%s: %s ('git checkpoint save')", plural(r.Count, "file"), where, names)
	case ops.UnsavedStaging:
		return "what is staged" + where + " ('git checkpoint save')"
	case ops.UnsavedState:
		return "what has changed" + where + " since the last checkpoint, such as HEAD ('git checkpoint save')"
	case ops.Conflicts:
		return "what is staged" + where + ", with its conflicts" + send
	case ops.UnsentStaging:
		return "what is staged" + where + send
	case ops.SkippedFiles:
		return fmt.Sprintf("what checkpoints leave out%s: %s (ignore what does not matter)", where, names)
	case ops.HiddenFiles:
		return fmt.Sprintf("what a committed .checkpointignore or capture.skip leaves out%s: %s (commit it, or have git ignore it)", where, names)
	case ops.ExcludedFiles:
		return fmt.Sprintf("what your own rules or a purge leave out%s: %s (commit it, or have git ignore it)", where, names)
	case ops.LeftOutJournals:
		return fmt.Sprintf("writes to a saved database that are only in its journal%s: %s (close the database cleanly, or add '!<name>' to .checkpointignore)", where, names)
	case ops.UnsyncedCheckpoints:
		return plural(r.Count, "checkpoint") + push
	case ops.UnsyncedContext:
		return "changes to the context, or to what is kept or dropped" + push
	case ops.HeldBack:
		return "what is held back of " + names + " (take it out, or 'git checkpoint push --allow <path>')"
	case ops.UnpushedBranches:
		return "commits on " + names + where + send
	case ops.UnsentRefs:
		return english.PluralWord(r.Count, "the ref", "") + " " + names + where + send
	case ops.Stash:
		return names + where + send
	case ops.UnsentSettings:
		return english.PluralWord(r.Count, "the setting", "") + " " + names + where + send
	case ops.LocalSettings:
		return "git settings that cannot travel" + where + ": " + names + " (note them down, then unset them or set them with 'git config --global')"
	case ops.UnsentOperation:
		return "the " + r.Names[0] + " that is under way" + where + send
	case ops.UnsentRepository:
		return "the repository" + where + ", as it stands" + send
	case ops.UnknownState:
		return "what no backup carries: " + names + " (copy or delete it; for a worktree, 'git worktree repair' or 'prune')"
	case ops.InnerDestination:
		return "the destination, which is inside the project ('git checkpoint connect' another)"
	case ops.OnlyKey:
		return "the key to the destination, " + names + " (copy it elsewhere, then " + sayKeySaved + ")"
	case ops.IgnoredFiles:
		return "what git ignores" + where + ": " + names
	case ops.GitHooks:
		return "git hooks" + where + ": " + names
	case ops.GitSettings:
		return "git settings" + where + ": " + names
	case ops.LocalConversations:
		return plural(r.Count, "conversation") + " (conversations.keep)"
	case ops.UnrescuedLosses:
		return "what 'git checkpoint rescue' could bring back: " + text.Shorten(text.Line(strings.Join(r.Names, "; ")), 300)
	}
	return "whatever could not be read" + where
}
