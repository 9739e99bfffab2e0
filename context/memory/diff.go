package memory

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// Change is one way in which two contexts differ.
type Change struct {
	Kind   string      `json:"kind"` // "intent", "focus", "todo", "pin" and so on
	ID     string      `json:"id,omitempty"`
	Before string      `json:"before"` // empty for something new
	After  string      `json:"after"`  // empty for something that is gone
	Words  []text.Span `json:"words"`
}

// NewChange compares two texts word by word.
func NewChange(kind, id, before, after string) Change {
	return Change{kind, id, before, after, text.DiffWords(before, after)}
}

// Diff lists what differs between two contexts, in all tasks. Nil is empty.
func Diff(before, after *Context) []Change {
	type key struct{ kind, id string }
	old, gone := map[key]string{}, before.statements()
	for _, s := range gone {
		old[key{s.Kind, s.ID}] = s.Text
	}
	changes := []Change{}
	for _, s := range after.statements() {
		k := key{s.Kind, s.ID}
		if old[k] != s.Text {
			changes = append(changes, NewChange(s.Kind, s.ID, old[k], s.Text))
		}
		delete(old, k)
	}
	for _, s := range gone {
		if old[key{s.Kind, s.ID}] != "" {
			changes = append(changes, NewChange(s.Kind, s.ID, s.Text, ""))
		}
	}
	return changes
}

// statements says each thing in the context in words, so that a change of state
// reads like any other.
func (c *Context) statements() []Found {
	c = cmp.Or(c, new(Context))
	all := []Found{{"", "intent", c.Intent}, {"", "focus", c.Focus}, {"", "session", c.SessionSummary}}
	say := func(kind, id string, parts ...string) {
		all = append(all, Found{id, kind, strings.Join(filter(parts, func(s *string) bool { return *s != "" }), " ")})
	}
	aside := func(label, s string) string {
		if s == "" {
			return ""
		}
		return "(" + label + ": " + s + ")"
	}
	for _, t := range c.Tasks {
		state := ""
		if !t.Ended.IsZero() {
			state = "[ended]"
		}
		say("task", t.ID, state, t.Name, aside("about", t.Text), aside("focus", t.Focus))
	}
	for _, t := range c.Todos {
		say("todo", t.ID, "["+string(t.Status)+"]", t.Text, aside("task", t.Task), aside("archived", t.Archived))
	}
	for _, d := range c.Decisions {
		say("decision", d.ID, d.Text, aside("why", d.Why), aside("task", d.Task))
	}
	for _, i := range c.Constraints {
		say("constraint", i.ID, i.Text)
	}
	for _, i := range c.Questions {
		say("question", i.ID, i.Text)
	}
	for _, p := range c.Pins {
		say("pin", p.ID, p.Path, aside("why", p.Text))
	}
	for _, n := range c.Principles {
		say("principle", n.ID, n.Text, aside("task", n.Task), aside("archived", n.Archived))
	}
	for _, n := range c.Notes {
		say("note", n.ID, n.Text, aside("task", n.Task), aside("archived", n.Archived))
	}
	for _, s := range c.Conversations {
		prompt := ""
		if len(s.Prompts) > 0 {
			prompt = s.Prompts[len(s.Prompts)-1]
		}
		say("conversation", s.ID, s.Agent, aside("last prompt", prompt))
	}
	for _, r := range c.Rollbacks {
		say("rollback", r.ID, r.Action, r.Checkpoint.Short(), aside("why", r.Text))
	}
	for _, f := range c.Detected {
		say("guess", f.ID, f.Kind+":", f.Text, fmt.Sprintf("(%.0f%%)", 100*f.Confidence))
	}
	return all
}
