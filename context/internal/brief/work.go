package brief

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/internal/clue"
	"github.com/git-checkpoint/git-checkpoint/context/internal/evidence"
	"github.com/git-checkpoint/git-checkpoint/context/internal/excerpt"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// workingSet tells what is being changed, and what state it is in.
func (d *draft) workingSet() {
	d.rollbacks()
	d.results()
	d.pins()
	d.say(workingSet, "Under way", "warning", rankHigh-2, around("a git ", d.Operation, ""))
	d.drift()
	d.changes("Uncommitted", rankHigh+3, d.Uncommitted)
	if len(d.Uncommitted) == 0 {
		d.say(workingSet, "Uncommitted", "", rankMiddle+4, "nothing")
	}
	d.changes("Changed by the last commit", rankMiddle+4, d.Committed)
	d.savedMessages()
	d.landmarks()
	for i, c := range d.Commits {
		d.say(workingSet, "Commit "+c.ID.Short(), "commit", rankMiddle+4+rank(9*i), c.Subject)
	}
	skipped := d.list(workingSet, "Not saved")
	for i, s := range first(d, "file", 10, d.Files().Skipped) {
		d.add(skipped, "file", rankMiddle+8+rank(3*i), file(s.Path), " ("+string(s.Reason)+")", "")
	}
	if s := d.Sync; s.Error != "" {
		d.add(d.list(workingSet, "Sync is failing"), "warning", rankHigh-1,
			"this work may exist only here; retry with `git checkpoint sync`", ". It said: "+s.Error, "")
	}
	for i, w := range first(d, "warning", 3, d.Sync.Newer) {
		d.add(d.list(workingSet, "Newer work elsewhere"), "warning", rankHigh-1+rank(5*i),
			fmt.Sprintf("%s, %s; `git checkpoint resume` brings it", clip(w.Machine, 40), stamp(w.Time)),
			". It is "+onBranch(w.Branch)+around(": ", w.Message, ""), "")
	}
}

func (d *draft) results() {
	lead, _ := d.leadingFailure()
	told := map[string]bool{}
	for i, r := range d.Results {
		mark, later := "", rank(4*i)
		if r.Stale {
			mark = "[stale: ran on other files]"
		}
		if r.Doubt != "" {
			mark = "[unsure: " + clip(r.Doubt, 60) + "]"
		}
		if r.Overtaken {
			mark, later = "[stale: a later run passed]", later+rankLow
		}
		if d.undone(r) {
			mark, later = "[stale: ran on work that was rolled back]", later+rankEssential
		}
		if r.Passed() {
			d.add(d.list(workingSet, "Passed"), "result", rankMiddle+later, command(r), around(" (", r.Summary, ")"), mark)
			continue
		}
		why, rest := clue.Explain(r.Clue, r.Failures)
		for j, test := range first(d, "failing test", 10, r.Failures) {
			l, detail := d.list(workingSet, "Failing test"), around(": ", why[test], "")
			if i == lead && j == 0 {
				d.add(l, "failing test", rankFailingTest, code(test)+detail, "", mark).least = len(code(test) + ": …")
			} else if !told[test] {
				d.add(l, "failing test", rankHigh+later+rank(3*j), code(test), detail, mark)
			}
			told[test] = true
		}
		outcome := around("exit ", exitStatus(r.Exit), "")
		if r.Source == "log" {
			outcome = "in the terminal log"
		}
		d.add(d.list(workingSet, "Failed"), "result", rankHigh+1+later, command(r), around(" (", cmp.Or(r.Summary, outcome), ")"), mark)
		for j, s := range rest {
			l := d.list(workingSet, "")
			l.label = "  - "
			d.add(l, "clue", rankHigh+2+later+rank(3*j+6*min(1, len(why))), code(s), "", "")
		}
	}
}

func exitStatus(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func command(r evidence.Result) string {
	return code(text.Shorten(r.Command, 100)) + around(" in ", r.Dir, "")
}

func (d *draft) pins() {
	l := d.list(workingSet, "Pinned")
	for _, pin := range d.Context.Pins {
		mark := ""
		if s, ok := d.stale[pin.ID]; ok && s.Missing {
			mark = "[stale: gone]"
		} else if ok {
			mark = "[stale: changed since]"
		}
		d.add(l, "pin", rankPin, file(pin.Path), around(" (", pin.Text, ")"), mark).least = shortWidth
	}
}

// drift tells how the worktree differs from the checkpoint.
func (d *draft) drift() {
	if c := d.Checkpoint; c.ID != "" && c.Branch != d.Now.Branch {
		d.say(workingSet, "Branch changed", "warning", rankHigh-2, "the worktree is now "+onBranch(d.Now.Branch))
	}
	paths := git.Paths(d.Drift)
	label := "Changed since that save"
	if !d.Live {
		label = "Stale, since the worktree now differs in"
	}
	d.say(workingSet, label, "warning", rankHigh+2, files(paths, 3, 0)).full = safe(files(paths, 12, 0), fullWidth)
}

func (d *draft) changes(label string, r rank, changes []git.Change) {
	l := d.list(workingSet, label)
	for i, c := range first(d, "changed file", 100, changes) {
		d.add(l, "changed file", r+rank(i), file(c.Path), "", map[byte]string{'A': "(new)", 'D': "(deleted)"}[c.Status])
	}
}

// savedMessages repeats what was said on saving, which is often the only record of what was tried.
func (d *draft) savedMessages() {
	talk, _ := d.Context.LastConversation()
	said := slices.Clone(talk.Prompts)
	for _, c := range d.History {
		// The outline has its own conversation's prompts.
		spoken := !c.Kind.Automatic() || c.Kind == refs.KindTurn && (len(talk.Outline) == 0 || c.Session != talk.Session)
		if shown := len(said) - len(talk.Prompts); shown < 4 && spoken && c.Message != "" && !slices.Contains(said, c.Message) &&
			c.Ref <= d.Checkpoint.Ref && memory.SameTask(c.Task, d.Task) {
			label := "Checkpoint " + c.ID.Short()
			if d.wasRolledBack(c) {
				label += " (rolled back)"
			}
			d.say(workingSet, label, "checkpoint", rankHigh+5+rank(10*shown), excerpt.NamesAsCode(c.Message))
			said = append(said, c.Message)
		}
	}
}

// landmarks names the states that one could go back to.
func (d *draft) landmarks() {
	l := d.list(workingSet, "Can be restored")
	for _, c := range d.History {
		if name := d.Ledger[c.ID].Name(); name != "" {
			d.add(l, "checkpoint", rankMiddle+6+rank(6*len(l.items)), code(name), "", "")
		}
		if c.ID == d.Green.ID && !c.SameFiles(d.Files()) {
			d.add(l, "checkpoint", rankMiddle+6, code(c.ID.Short())+" (the last to pass)", "", "")
		}
	}
}
