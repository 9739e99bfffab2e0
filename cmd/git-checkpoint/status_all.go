package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
)

// statusAll is 'status --all'.
func statusAll(ctx context.Context, e *env, exitCode bool) error {
	const atOnce, patience, widest = 4, 3 * time.Second, 50
	e.progress("Reading the projects")
	projects, width := ops.Projects(ctx), 0
	for _, p := range projects {
		width = max(width, min(utf8.RuneCountInString(showPath(p.Root)), widest))
	}
	states := []*ops.ProjectState{}
	err := eachProject(ctx, projects, atOnce, patience, func(p registry.Project) *ops.ProjectState { return ops.StatusOf(ctx, p) }, func(s *ops.ProjectState) {
		if s == nil || ctx.Err() != nil {
			return
		}
		if states = append(states, s); !e.json {
			e.printf("%s  %s\n", e.paint(bold, fmt.Sprintf("%-*s", width, showPath(s.Path))), projectLine(e.screen, s))
			e.progress("Reading the projects")
		}
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(states, func(a, b *ops.ProjectState) int { return strings.Compare(a.Path, b.Path) })
	unsafe := slices.ContainsFunc(states, func(s *ops.ProjectState) bool { return len(s.OnlyHere) > 0 || s.SettingsError != "" || s.Deleted })
	err = e.report(states, func() {
		if len(states) == 0 {
			e.notef("No project is set up; 'git checkpoint init' sets one up")
		} else if unsafe {
			e.hintf("'git checkpoint push --all' saves and sends every project; 'status' in one says more")
		}
		if slices.ContainsFunc(states, func(s *ops.ProjectState) bool { return s.Deleted }) {
			e.hintf("a project that was only moved is found again by 'git checkpoint status --all' in its new place")
		}
		for _, s := range states {
			if s.Deleted {
				e.hintf("%s", forgetHint(s.Path))
			}
		}
	})
	if err == nil && exitCode && unsafe {
		return exitStatus(1)
	}
	return err
}

func projectLine(out *screen, s *ops.ProjectState) string {
	switch {
	case s.Error != "":
		return out.paint(red, "cannot be read: ") + text.Line(s.Error)
	case s.Deleted && len(s.Losses) == 0:
		return out.paint(red, "missing") + ", and there is no spare of it"
	case s.Deleted:
		what := "deleted"
		if len(s.OnlyHere) > 0 {
			what = "its .git is gone or new"
		}
		return fmt.Sprintf("%s; saved %s; to bring it back: git checkpoint rescue --project %s",
			out.paint(red, what), out.ago(s.Losses[0].Time), text.Argument(text.Line(s.Path)))
	}
	parts := phrases{"never saved", onlyHere(out, s.State), "no destination", "no agents"}
	if s.Last != nil {
		parts[0] = "saved " + out.ago(s.Last.Time)
	}
	switch {
	case s.Destination == "":
	case s.Sync.Error != "":
		parts[2] = out.paint(red, "sync failed "+out.ago(s.Sync.Failed))
	case s.Sync.Succeeded.IsZero():
		parts[2] = "never synced"
	default:
		parts[2] = "synced " + out.ago(s.Sync.Succeeded)
	}
	if len(s.Agents) > 0 {
		parts[3] = strings.Join(s.Agents, ", ")
	}
	parts.addIf(s.Watcher.Running && s.Watcher.LastError == "", "watched")
	parts.addIf(s.Watcher.Running && s.Watcher.LastError != "", out.paint(red, "the watcher fails"))
	parts.addIf(s.SettingsError != "", out.paint(red, "broken settings"))
	parts.addIf(len(s.Losses) > 0, out.paint(red, english.Plural(len(s.Losses), "loss", "losses")+" to rescue"))
	return strings.Join(parts, "; ")
}

// onlyHere sums up in a few words what would go with this machine.
func onlyHere(out *screen, s ops.State) string {
	if len(s.OnlyHere) == 0 {
		return out.paint(green, "nothing only here")
	}
	var kinds []string
	counts := map[string]int{}
	for _, risk := range s.OnlyHere {
		kind := riskNoun(risk.Kind)
		if _, known := counts[kind]; !known {
			kinds = append(kinds, kind)
		}
		counts[kind] += risk.Count
	}
	for i, kind := range kinds {
		if one, counted := strings.CutPrefix(kind, "1 "); counted {
			kinds[i] = plural(counts[kind], one)
		}
	}
	return out.paint(yellow, "only here: ") + strings.Join(kinds, ", ")
}

// riskNoun names a kind of risk. One that can be counted begins with "1 ".
func riskNoun(kind ops.RiskKind) string {
	switch kind {
	case ops.UnsavedFiles:
		return "1 unsaved file"
	case ops.SkippedFiles, ops.HiddenFiles, ops.ExcludedFiles, ops.LeftOutJournals:
		return "1 left-out file"
	case ops.UnsyncedCheckpoints:
		return "1 checkpoint"
	case ops.UnpushedBranches:
		return "1 branch"
	case ops.UnsentRefs:
		return "1 ref"
	case ops.HeldBack:
		return "1 held-back file"
	case ops.Stash:
		return "the stash"
	case ops.UnsavedStaging, ops.UnsentStaging, ops.Conflicts:
		return "staging"
	case ops.UnsyncedContext:
		return "context"
	case ops.OnlyKey:
		return "the key"
	}
	return "other state"
}
