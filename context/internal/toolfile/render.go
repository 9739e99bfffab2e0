// Package toolfile keeps the context in the instruction files that AI tools
// read: one marked block in each, with all else left byte for byte.
package toolfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// MaxBlock is more than the bytes, and so the characters, of any block.
const MaxBlock = 6000

const (
	keptBy  = "Kept by git checkpoint, which rewrites this block."
	opening = "## Project context\n\n" + keptBy + " It is a record of the work so far;\nlines marked (detected) are guesses.\n"
	closing = "\nRecord what you learn as you go: `git checkpoint context add-decision \"<what>\" --why \"<why>\"`,\n" +
		"`context set-focus`, `context add-todo`, `context done-todo <id>` and `git checkpoint note add`.\n" +
		"See everything with `git checkpoint context show` and `git checkpoint note list`, or ask `git checkpoint search <words>`.\n"
	leftOut = "\n%d more are stored than fit here.\n"

	// What is not an item: the above, the markers, a pointer and their checksums, all with CRLF.
	frame = len(opening) + len(closing) + len(leftOut) + len(start) + len(end) + len(formatOff) + len(formatOn) + len(seeAlso) + len(longestHidden) + 60 +
		len(sumsStart) + len(sumsEnd) + 10*sumSize
)

// Block is the text between the markers.
type Block struct {
	Text  string          // empty when there is nothing to say
	Facts map[string]bool // the ids of the guesses in it
}

// item is a line that could be shown. It is only formatted if its turn comes.
type item struct {
	before, text, after string
	fact                string
}

type section struct {
	title string
	items []item
	first int // how many are placed before any section gets more
	width int // characters of one item's text
	lines []string
}

// Render says what a task's agent most needs to know. Every section gets its
// first few items in order of use, and then they take turns until it is full.
func Render(c *memory.Context, task string, threshold float64) Block {
	sections := outline(c, task, threshold)
	block := Block{Facts: map[string]bool{}}
	room, waiting := MaxBlock-frame, 0
	place := func(s *section) bool {
		if len(s.lines) == len(s.items) {
			return false
		}
		it := s.items[len(s.lines)]
		line := it.format(s.width)
		cost := len(line) + len("\r\n") + sumSize
		if len(s.lines) == 0 {
			cost += len("\r\n### \r\n") + len(s.title) + sumSize
		}
		if cost > room {
			return false
		}
		room, s.lines = room-cost, append(s.lines, line)
		if it.fact != "" {
			block.Facts[it.fact] = true
		}
		return true
	}
	for _, s := range sections {
		for len(s.lines) < s.first && place(s) {
			continue
		}
	}
	for placed := true; placed; {
		placed = false
		for _, s := range sections {
			placed = place(s) || placed
		}
	}

	var body strings.Builder
	for _, s := range sections {
		if len(s.lines) > 0 {
			fmt.Fprintf(&body, "\n### %s\n%s\n", s.title, strings.Join(s.lines, "\n"))
		}
		waiting += len(s.items) - len(s.lines)
	}
	if waiting > 0 {
		fmt.Fprintf(&body, leftOut, waiting)
	}
	if body.Len() > 0 {
		block.Text = opening + body.String() + closing
	}
	return block
}

// format gives a list item, so that no stored text can start a line. Escapes and
// wide characters may take at most twice the bytes that width allows for.
func (it item) format(width int) string {
	whole, shown := text.Line(it.text), ""
	for n := width; ; n = n * 3 / 4 {
		if shown = text.Inert(text.Shorten(whole, n)); len(shown) <= 2*width {
			break
		}
	}
	if it.fact != "" {
		it.after += " (detected)"
	}
	return "- " + it.before + shown + it.after
}

func outline(c *memory.Context, task string, threshold float64) []*section {
	v := c.View(task)
	var (
		goal        = &section{title: "Goal", first: 1, width: 600}
		focus       = &section{title: "Current focus", first: 2, width: 400}
		constraints = &section{title: "Constraints", first: 4, width: 200}
		todos       = &section{title: "Todos", first: 5, width: 160}
		decisions   = &section{title: "Decisions, newest first", first: 4, width: 280}
		principles  = &section{title: "Principles", first: 3, width: 200}
		questions   = &section{title: "Open questions", first: 2, width: 200}
		pins        = &section{title: "Pinned files", first: 3, width: 200}
		session     = &section{title: "Last session", first: 1, width: 500}
		conflicts   = &section{title: "Superseded by a change on another machine", first: 1, width: 200}
		notes       = &section{title: "Notes, newest first", first: 3, width: 240}
		project     = &section{title: "Stack and services", first: 2, width: 160}
	)
	goal.add(item{text: v.Intent})
	// A conversation alone makes no tool file: its request only takes the place of a guess.
	if v.Intent == "" && slices.ContainsFunc(v.Detected, func(f memory.Fact) bool { return f.Kind == memory.KindIntent }) {
		goal.add(item{text: v.Request(), after: " (detected)"})
	}
	focus.add(item{text: v.Focus})
	if t := c.Task(task); t != nil {
		focus.add(item{before: "Task: ", text: join(t.Name, t.Text)})
	}
	session.add(item{text: v.SessionSummary})
	for _, i := range v.Constraints {
		constraints.add(item{text: i.Text})
	}
	todos.addTodos(v.Todos)
	for _, d := range slices.Backward(allDecisions(v)) {
		if d.Why != "" {
			d.Text += " (why: " + d.Why + ")"
		}
		decisions.add(item{text: d.Text})
	}
	for _, p := range v.Principles {
		principles.add(item{text: p.Text})
	}
	for _, q := range slices.Backward(v.Questions) {
		questions.add(item{text: q.Text})
	}
	for _, p := range v.Pins {
		pins.add(item{text: join(p.Path, p.Text)})
	}
	for _, lost := range c.Conflicts() {
		if lost.Of == "intent" {
			conflicts.add(item{before: "Goal: ", text: lost.Text})
		} else if lost.Of == "current_focus" && memory.SameTask(task, "") || lost.ID == memory.KeyID("task", task) {
			conflicts.add(item{before: "Focus: ", text: lost.Text})
		}
	}
	for _, n := range slices.Backward(v.Notes) {
		switch n.Type {
		case memory.TypeSession, memory.TypeDecision:
		case memory.TypePreference:
			principles.add(item{before: "Preference: ", text: n.Text})
		default:
			notes.add(item{text: n.Text})
		}
	}
	byKind := map[string]*section{
		memory.KindIntent: goal, memory.KindFocus: focus, memory.KindConstraint: constraints,
		memory.KindTodo: todos, memory.KindDecision: decisions, memory.KindPreference: principles,
		memory.KindQuestion: questions, memory.KindLearning: notes,
	}
	for _, f := range v.Guesses(threshold) {
		guess := item{text: f.Text, fact: f.ID}
		switch s := byKind[f.Kind]; s {
		case nil:
			project.add(guess)
		case todos:
			guess.before = "[ ] "
			todos.add(guess)
		default:
			s.add(guess)
		}
	}
	return []*section{goal, focus, constraints, todos, decisions, principles, questions, pins, session, conflicts, notes, project}
}

// allDecisions returns the decisions and the notes of that type, oldest first.
func allDecisions(v *memory.Context) []memory.Decision {
	decisions := slices.Clone(v.Decisions)
	for _, n := range v.Notes {
		if n.Type == memory.TypeDecision {
			decisions = append(decisions, memory.Decision{Item: n.Item})
		}
	}
	slices.SortStableFunc(decisions, func(a, b memory.Decision) int { return a.Time.Compare(b.Time) })
	return decisions
}

func (s *section) add(it item) {
	if it.text != "" {
		s.items = append(s.items, it)
	}
}

// addTodos lists what is in progress, then what is waiting.
func (s *section) addTodos(todos []memory.Todo) {
	for _, doing := range []bool{true, false} {
		for _, t := range todos {
			if t.Status == memory.Done || (t.Status == memory.Doing) != doing {
				continue
			}
			it := item{before: "[ ] ", text: t.Text, after: " (" + text.Inert(text.Shorten(text.Line(t.ID), 20)) + ")"}
			if doing {
				it.before += "In progress: "
			}
			s.add(it)
		}
	}
}

func join(name, about string) string {
	if about == "" {
		return name
	}
	return name + ": " + about
}
