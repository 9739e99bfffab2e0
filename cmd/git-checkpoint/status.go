package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/gate"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/hooks/agent"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

var statusCmd = command{
	name:    "status",
	summary: "Say what is protected and what is not",
	about: `It ends with all that exists only here: what any worktree or nested repository
holds, less what origin and the destination hold. What git ignores, reflogs,
git's hooks and settings that run commands, the spare and local conversations do
not count; those that look like yours are named. It does not use the network;
'verify --remote' proves what the destination holds.

With --all, from anywhere, it has a line for each project that is set up, and
for each deleted one that 'rescue' can bring back.`,
	examples: []string{"git checkpoint status", "git checkpoint status --exit-code && echo safe to delete", "git checkpoint status --all"},
	group:    groupEveryday,
	effect:   ops.Compares,
	bind: func(fs *pflag.FlagSet) action {
		exitCode := fs.Bool("exit-code", false, "exit 1 if any work exists only here")
		all := fs.Bool("all", false, "a line for each project on this machine")
		return func(ctx context.Context, e *env, _ []string) error {
			if *all {
				return statusAll(ctx, e, *exitCode)
			}
			w, err := e.opened(e.op.OpenToReport(ctx, ""))
			if err != nil {
				return err
			}
			if err := w.SettingsError(); err != nil {
				e.warn(err)
			}
			e.progress("Reading the files")
			s, err := ops.Status(ctx, w)
			if err != nil {
				return err
			}
			return cmp.Or(e.report(s, func() { printStatus(e.screen, s) }), failIf(*exitCode && (!s.Safe || s.SettingsError != "")))
		}
	},
}

func printStatus(out *screen, s ops.State) {
	field := func(name string, lines ...string) {
		for _, line := range lines {
			out.printf("%s %s\n", out.paint(bold, fmt.Sprintf("%-12s", name)), line)
			name = ""
		}
	}
	if s.Last != nil {
		field("Latest", mention(out, refs.Checkpoint{ID: s.Last.ID, Time: s.Last.Time, Label: refs.Label{Message: s.Last.Message}}))
	}
	if s.Checkpoints == 0 {
		field("Checkpoints", "none")
	} else {
		field("Checkpoints", fmt.Sprintf("%d in %s; full copies would take %s", s.Checkpoints, showSize(s.Disk.Bytes), showSize(s.Disk.FullCopies)))
	}
	if notice := ops.BudgetNotice(s.Disk.Overrun); notice != nil {
		field("Budget", append([]string{out.paint(yellow, notice.Error())}, advice.Of(notice)...)...)
	}
	if s.SettingsError != "" {
		field("Settings", out.paint(red, "broken: ")+text.Line(s.SettingsError))
	}
	field("Lost", lossLines(out, s.Losses)...)
	field("Left out", describeSkips(s.Skipped)...)
	field("Spare", spareLines(out, s.Spare)...)
	field("Private", privateLines(s.Private)...)
	field("History", conversationLines(out, s)...)
	field("Destination", syncLines(out, s)...)
	field("Hooks", hookLine(out, s))
	field("Watcher", watcherLines(out, s)...)
	field("Agents", agentLines(out, s)...)
	for _, n := range s.NotTaken {
		field("Not taken", n.String(), "to adopt it as your own: "+text.Line(n.Command))
	}
	printVerdict(out, s)
}

func lossLines(out *screen, losses []ops.LossReport) (lines []string) {
	line := func(l ops.LossReport) string { return out.paint(red, out.ago(l.Time)+": ") + l.Summary }
	here := slices.DeleteFunc(slices.Clone(losses), func(l ops.LossReport) bool { return l.Worktree != "" })
	if len(here) > 0 {
		way := "'git checkpoint rescue' brings it back"
		if n := len(here) - 1; n > 0 {
			way += "; 'rescue --list' shows " + english.Plural(n, "earlier loss", "earlier losses")
		}
		lines = []string{line(here[0]), way}
	}
	for _, l := range losses[len(here):] { // those in other worktrees have the way back in their Summary
		lines = append(lines, line(l))
	}
	return lines
}

func syncLines(out *screen, s ops.State) []string {
	if s.Destination == "" {
		return []string{"none"}
	}
	line := text.Line(s.Destination)
	if s.Sync.Encrypted {
		line += ", encrypted"
	}
	if !s.Sync.Succeeded.IsZero() {
		line += ", synced " + out.ago(s.Sync.Succeeded)
	}
	if s.Sync.Pending {
		line += ", push pending"
	}
	lines := []string{line}
	if s.Sync.SameDisk && !s.Sync.Inside {
		lines = append(lines, out.paint(yellow, "on the project's own disk: ")+"it outlives this machine only if something copies it")
	}
	if s.Sync.Error != "" {
		lines = append(lines, out.paint(red, "failed "+out.ago(s.Sync.Failed)+": ")+text.Line(s.Sync.Error), "'git checkpoint push' tries again")
	} else if s.UnattendedError != "" {
		lines = append(lines, "the MCP server or the service could not push: "+text.Line(s.UnattendedError), "'git checkpoint push' tries with your own credentials")
	}
	for _, finding := range gate.Describe(s.Sync.Findings) {
		lines = append(lines, "held back: "+finding)
	}
	for _, finding := range gate.Describe(s.Sync.Earlier) {
		lines = append(lines, "held back from earlier checkpoints: "+finding)
	}
	for _, work := range s.Sync.Newer {
		lines = append(lines, fmt.Sprintf("%s has newer work, from %s ('git checkpoint resume')", text.Line(work.Machine), out.ago(work.Time)))
	}
	return lines
}

func hookLine(out *screen, s ops.State) string {
	if s.Protected {
		return "not set up; agent.protect saves it on this machine ('git checkpoint init')"
	}
	if !s.SetUp {
		return "not set up ('git checkpoint init')"
	}
	active, inactive := s.Hooks.Names()
	if len(inactive) > 0 {
		return out.paint(red, english.WordSeries(inactive, "and")+" inactive") + " ('git checkpoint doctor --fix')"
	}
	if outdated := s.Hooks.Outdated(); len(outdated) > 0 {
		return out.paint(yellow, english.WordSeries(outdated, "and")+" out of date") + " ('git checkpoint doctor --fix')"
	}
	return strings.Join(active, ", ")
}

func agentLines(out *screen, s ops.State) (lines []string) {
	if len(s.AgentHooks) == 0 {
		return []string{"none set up"}
	}
	for _, a := range s.AgentHooks {
		line := a.Name + " " + a.Fired()
		if len(a.Problems) > 0 {
			line += "; " + out.paint(red, text.Line(strings.Join(a.Problems, "; "))) + " ('git checkpoint doctor --fix')"
		}
		lines = append(lines, line)
		if gap := toolCallGap(s, a); gap != "" {
			lines = append(lines, out.paint(yellow, "not protected: ")+gap)
		}
	}
	return lines
}

// toolCallGap says what an agent's hooks miss between two turns, and the way out. It may be empty.
func toolCallGap(s ops.State, a agent.Status) string {
	gap := "work that " + a.Name + " writes and destroys within one turn"
	switch adapter, _ := agents.Lookup(a.Name); {
	case !s.SavesToolCalls:
		return gap + " (agent.save_on lacks 'tool')"
	case a.ToolHooks:
		return ""
	case adapter.Hooks.ToolsOptIn:
		return gap + " ('git checkpoint agent add " + a.Name + " --tool-hooks')"
	}
	return gap + " ('git checkpoint agent add " + a.Name + "')"
}

func watcherLines(out *screen, s ops.State) []string {
	lines := []string{text.Line(s.Watcher.String())}
	if !s.Watcher.LastSave.IsZero() {
		lines[0] += "; last saved " + out.ago(s.Watcher.LastSave)
	}
	if s.Watcher.LastError != "" {
		lines = append(lines, out.paint(red, "failed "+out.ago(s.Watcher.LastErrorTime)+": ")+text.Line(s.Watcher.LastError))
	}
	return lines
}
