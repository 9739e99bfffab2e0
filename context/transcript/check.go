package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/internal/clue"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/lazy"
)

// Check is a run of tests, a build or a linter.
type Check struct {
	Command  string    `json:"command"`
	Steps    string    `json:"steps,omitempty"` // its checks, if Command opens with something else
	Time     time.Time `json:"time,omitzero"`
	Exit     int       `json:"exit,omitempty"`
	Failed   bool      `json:"failed,omitempty"` // by its output or its exit status
	Tests    bool      `json:"tests,omitempty"`
	Failures []string  `json:"failures,omitempty"`
	Clue     string    `json:"clue,omitempty"`
	Stale    bool      `json:"stale,omitempty"`    // files may have changed since it started
	Followed bool      `json:"followed,omitempty"` // by a run whose result could not be told
	Taken    bool      `json:"taken,omitempty"`    // for the caller: it has dealt with this run
	// Started is the earliest at which it can have begun. It is zero if the command line also changes files.
	Started time.Time `json:"started,omitzero"`

	outcome func() agents.Outcome
}

// Command is the start of a shell command. Result gives its end, by the same id.
func (l *Log) Command(id, command string) {
	if command = clip(command); command == "" {
		return
	}
	l.Acted()
	l.d.Doing = command
	var steps []string
	var changes, stale bool
	for _, step := range text.Commands(command) {
		switch {
		case clue.RunsCheck(step):
			steps, stale = append(steps, strings.Join(step.Words, " ")), false
		case !onlyReads(step):
			changes, stale = true, true
		}
	}
	checks := len(steps) > 0
	if checks && strings.HasPrefix(command, steps[0]) {
		steps = nil
	}
	if changes {
		l.Outdate()
	}
	if checks || changes {
		l.d.Commands = bump(l.d.Commands, command, maxCommands)
	}
	if checks || clue.IsCheck(command) {
		call := Call{ID: id, Tool: agents.ShellTool, Text: command, Steps: strings.Join(steps, "; "), Stale: stale}
		if !changes {
			call.Started = l.now
		}
		l.await(call)
	}
}

// Result ends a command. Only the last run of each check is ever looked at, so
// outcome is called late or never.
func (l *Log) Result(id string, outcome func() agents.Outcome) {
	call, ok := l.resolve(id, agents.ShellTool)
	// Calls that were asked for together may run one by one, an edit before its test.
	for i, waiting := range l.d.Position.Pending {
		if !waiting.Started.IsZero() {
			l.d.Position.Pending[i].Started = l.now
		}
	}
	if !ok {
		return
	}
	others := slices.DeleteFunc(l.d.Checks, func(c Check) bool { return c.Command == call.Text })
	l.d.Checks = push(others, Check{Command: call.Text, Steps: call.Steps, Started: call.Started, Time: l.now, Stale: call.Stale, outcome: outcome}, maxChecks)
}

// Await notes a call of a tool whose result is yet to come, with a text that Resolve gives back.
func (l *Log) Await(id, tool, text string) { l.await(Call{ID: id, Tool: tool, Text: clip(text)}) }

// Resolve ends the wait for a call, and reports whether there was one.
func (l *Log) Resolve(id, tool string) (text string, ok bool) {
	call, ok := l.resolve(id, tool)
	return call.Text, ok
}

func (l *Log) await(call Call) {
	call.ID = label(call.ID)
	l.resolve(call.ID, call.Tool)
	l.d.Position.Pending = push(l.d.Position.Pending, call, maxPending)
}

// Awaits reports whether the result of a call matters.
func (l *Log) Awaits(id string) bool {
	return slices.ContainsFunc(l.d.Position.Pending, func(c Call) bool { return c.ID == id })
}

func (l *Log) resolve(id, tool string) (Call, bool) {
	pending := l.d.Position.Pending
	i := slices.IndexFunc(pending, func(c Call) bool { return c.ID == id && c.Tool == tool })
	if i < 0 {
		return Call{}, false
	}
	call := pending[i]
	l.d.Position.Pending = slices.Delete(pending, i, i+1)
	return call, true
}

// Outdate notes that no check so far has seen the files as they now are.
func (l *Log) Outdate() {
	l.d.Position.Edited = l.offset + 1
	if n := len(l.d.Outline); n > 0 {
		l.d.Outline[n-1].Edited = true
	}
	for i := range l.d.Checks {
		l.d.Checks[i].Stale = true
	}
	for i := range l.d.Position.Pending {
		l.d.Position.Pending[i].Stale = true
	}
}

// judgeChecks reads the output of new runs, and drops those that tell nothing.
func (l *Log) judgeChecks(scrub func(string) string) {
	var judged []Check
	for _, c := range l.d.Checks {
		if c.outcome == nil {
			judged = append(judged, c)
			continue
		}
		outcome := c.outcome()
		known := c.judge(outcome, scrub)
		if c.Failed && expectsFailure(c.Command) {
			// It tells nothing, and an earlier pass is no longer the last word.
			judged = slices.DeleteFunc(judged, func(earlier Check) bool { return !earlier.Failed })
			continue
		}
		if known || outcome.Exit != agents.NoExit {
			// However its output was filtered, this run stands for the earlier ones of its checks.
			runs := checksIn(c.Command)
			judged = slices.DeleteFunc(judged, func(earlier Check) bool {
				before := checksIn(earlier.Command)
				return len(before) > 0 && !slices.ContainsFunc(before, func(step string) bool { return !slices.Contains(runs, step) })
			})
			for i := range judged {
				judged[i].Followed = judged[i].Followed || !known
			}
		}
		if known {
			judged = append(judged, c)
		}
	}
	l.d.Checks = judged
}

// checksIn returns the checks that a command line runs, each with where it does.
func checksIn(command string) (checks []string) {
	dir := ""
	for _, step := range text.Commands(command) {
		if words := strings.Join(step.Words, " "); clue.RunsCheck(step) {
			checks = append(checks, dir+words)
		} else if strings.HasPrefix(words, "cd ") {
			dir += words + ";"
		}
	}
	return checks
}

func (c *Check) judge(outcome agents.Outcome, scrub func(string) string) bool {
	report := clue.Read(outcome.Output)
	c.outcome, c.Exit, c.Tests = nil, max(outcome.Exit, 0), report.Tests || clue.IsTest(c.Command)
	c.Failed = report.Verdict == clue.Fail || outcome.Exit > 0
	if c.Failed {
		report = report.Map(scrub)
		c.Failures, c.Clue = last(report.Names(), maxHints), report.Clue()
	}
	// After a pipe, a semicolon or "|| true", the status is another command's.
	ownStatus := outcome.Exit != agents.NoExit && !strings.ContainsAny(c.Command, "|;\n…")
	return ownStatus || report.Verdict == clue.Fail || report.Verdict == clue.Pass && !clue.Hidden(c.Command, report)
}

var meantToFail = lazy.Regexp(`(?i)\bnegative (check|test|control)|\b(should|must|meant to|expect(ed|ing)?( to| a)?) fail`)

// expectsFailure reports whether a command line announces a check that is meant to fail.
// Whether that one failed, or another, cannot be told.
func expectsFailure(command string) bool {
	return slices.ContainsFunc(text.Commands(command), func(step text.Command) bool {
		return len(step.Words) > 1 && (step.Words[0] == "echo" || step.Words[0] == "printf") && meantToFail().MatchString(strings.Join(step.Words, " "))
	})
}

// Follow awaits a command's result under another id.
func (l *Log) Follow(from, to string) {
	if call, ok := l.resolve(from, agents.ShellTool); ok {
		call.ID = to
		l.await(call)
	}
}

var (
	readers    = []string{"cat", "cd", "echo", "find", "grep", "head", "ls", "nl", "pwd", "rg", "sed", "sort", "tail", "tree", "true", "wc", "which"}
	gitReaders = []string{"add", "blame", "branch", "commit", "diff", "grep", "log", "ls-files", "push", "rev-parse", "show", "status"}
	ownReaders = []string{"context", "diff", "handoff", "list", "note", "push", "save", "search", "show", "status", "task"}
	writeFlags = []string{"-i", "--in-place", "-o", "-delete", "-exec"}
)

// onlyReads reports whether a simple command surely leaves working files alone.
func onlyReads(c text.Command) bool {
	words := c.Words
	switch {
	case c.Writes:
		return false
	case words[0] == "grep" || words[0] == "rg":
		return true
	case words[0] == "git":
		return len(words) > 1 && slices.Contains(gitReaders, words[1]) ||
			len(words) > 2 && words[1] == "checkpoint" && slices.Contains(ownReaders, words[2])
	}
	return slices.Contains(readers, words[0]) && !slices.ContainsFunc(words, isWriteFlag)
}

func isWriteFlag(word string) bool {
	return slices.ContainsFunc(writeFlags, func(flag string) bool { return strings.HasPrefix(word, flag) })
}
