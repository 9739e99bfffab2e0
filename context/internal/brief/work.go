package brief

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/clue"
	"github.com/git-checkpoint/git-checkpoint/context/internal/evidence"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// rollbackLife is how long before the checkpoint a rollback is still news.
const rollbackLife = 7 * 24 * time.Hour

// workingSet tells what is being changed, and what state it is in.
func (d *draft) workingSet() {
	d.rollbacks()
	d.results()
	d.pins()
	d.say(workingSet, "Under way", "warning", rankHigh-2, around("a git ", d.Operation, ""))
	d.drift()
	d.changes("Uncommitted", rankHigh+3, d.Uncommitted)
	d.changes("Changed by the last commit", rankMiddle+4, d.Committed)
	d.savedMessages()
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

func (d *draft) rollbacks() {
	var news []memory.Rollback
	for _, r := range d.Context.Rollbacks {
		switch n := len(news); {
		case r.Action == "resume" || d.Checkpoint.Time.Sub(r.Time) > rollbackLife:
		case r.Action == "undo" && n > 0 && news[n-1].Safety == r.Checkpoint:
			news = news[:n-1]
		default:
			news = append(news, r)
		}
	}
	slices.Reverse(news)
	for i, r := range first(d, "rollback", 3, news) {
		what := fmt.Sprintf("%s to %s", r.Action, r.Checkpoint.Short())
		if r.Action == "revert" {
			what = "revert of " + r.Checkpoint.Short() + around(` "`, text.Shorten(r.Message, 60), `"`)
		}
		what += around(" undid changes to ", files(r.Files, 3, r.More), "") + around(". Reason: ", r.Text, "")
		detail := around(". Focus was: ", r.Focus, "") + around(". Goal was: ", r.Intent, "")
		for _, todo := range r.Reopened {
			detail += ". Open again: " + todo
		}
		detail += ". Do not assume that work exists or repeat it blindly" + around("; see it with `git checkpoint show ", r.Safety.Short(), "`")
		place := rankRollback
		if i > 0 {
			place = rankMiddle + rank(10*i)
		}
		d.add(d.list(workingSet, "Rolled back"), "rollback", place, what, detail, "")
	}
}

func (d *draft) results() {
	lead, _ := d.leadingFailure()
	for i, r := range d.Results {
		mark, later := "", rank(4*i)
		if r.Stale {
			mark = "[stale: ran on other files]"
		}
		if r.Overtaken {
			mark, later = "[stale: a later run passed]", later+rankLow
		}
		if r.Passed() {
			d.add(d.list(workingSet, "Passed"), "result", rankMiddle+later, command(r), around(" (", r.Summary, ")"), mark)
			continue
		}
		why, rest := clue.Explain(r.Clue, r.Failures)
		for j, test := range first(d, "failing test", 10, r.Failures) {
			place := rankHigh + later + rank(3*j)
			if i == lead && j == 0 {
				place = rankFailingTest
			}
			d.add(d.list(workingSet, "Failing test"), "failing test", place, code(test), around(": ", why[test], ""), mark)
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
		d.add(l, "pin", rankPin, file(pin.Path), around(" (", pin.Text, ")"), mark).whole = true
	}
}

// drift tells how the worktree differs from the checkpoint.
func (d *draft) drift() {
	if c := d.Checkpoint; c.ID != "" && c.Branch != d.Now.Branch {
		d.say(workingSet, "Branch changed", "warning", rankHigh-2, "the worktree is now "+onBranch(d.Now.Branch))
	}
	var paths []string
	for _, c := range d.Drift {
		paths = append(paths, c.Path)
	}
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
		spoken := !c.Kind.Automatic() || c.Kind == refs.KindTurn
		if shown := len(said) - len(talk.Prompts); shown < 4 && spoken && c.Message != "" && !slices.Contains(said, c.Message) &&
			!c.Time.After(d.Checkpoint.Time) && memory.SameTask(c.Task, d.Task) {
			d.say(workingSet, "Checkpoint "+c.ID.Short(), "checkpoint", rankHigh+5+rank(10*shown), c.Message)
			said = append(said, c.Message)
		}
	}
}
