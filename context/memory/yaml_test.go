package memory_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
)

// stored is a context as version 1 writes it. It must open for ever.
const stored = `version: 1
intent: Sell tea
current_focus: "Cart: totals"
decisions:
  - id: kq3vb7dn
    text: Use SQLite
    why: |-
      One file.

      No server.
    time: 2026-01-02T03:04:05.000Z
    clock: mw2hx9tc:1767323045000
    reviewed_by:
      - ops
todos:
  - id: t4zr8c2f
    text: Add tax
    status: doing
    time: 2026-01-02T03:05:00.000Z
    clock: b6nd3kps:1767323200000 mw2hx9tc:1767323100000
superseded:
  - of: intent
    value: Sell coffee
    clock: b6nd3kps:1767323000000
_removed:
  - of: notes
    id: gf7s2mqd
    clock: mw2hx9tc:1767323300000
_clocks:
  current_focus: mw2hx9tc:1767323010000
  intent: mw2hx9tc:1767323005000
budget:
  hours: 12
`

func TestStoredContextSurvivesEditsAndMerges(t *testing.T) {
	c := must(memory.Parse([]byte(stored)))(t)
	if c.Decisions[0].Why != "One file.\n\nNo server." || c.Todos[0].Status != memory.Doing || c.Conflicts()[0].Text != "Sell coffee" {
		t.Errorf("got %+v", c)
	}
	if got := string(merged(t, c, c, nil).Marshal()); got != stored {
		t.Errorf("got\n%s", got)
	}
	got := string(merged(t, c, edited(t, c, by("a"), func(c *memory.Context) { c.Decisions[0].Text = "Use files" })).Marshal())
	for _, kept := range []string{"text: Use files", "reviewed_by:\n      - ops", "hours: 12"} {
		if !strings.Contains(got, kept) {
			t.Errorf("%q is not in\n%s", kept, got)
		}
	}
}

func TestParseReadsWhatPeopleWrite(t *testing.T) {
	const typed = "\ufeff# mine\r\nIntent:   'Sell tea'\r\nCurrent-Focus: 42\r\ndecisions: [b, a]\r\nopen_questions: Why?\r\npins: [cart.py]\r\n" +
		"todos:\r\n- {text: Tax, status: In Progress}\r\n-\r\nnotes:\r\n"
	c := must(memory.Parse([]byte(typed)))(t)
	if again := must(memory.Parse([]byte(typed)))(t); again.Decisions[0].ID != c.Decisions[0].ID {
		t.Error("ids differ from one reading to the next")
	}
	c = edited(t, c, by("a"), func(*memory.Context) {})
	got := fmt.Sprint([]any{c.Intent, c.Focus, c.Decisions[0].Text, c.Decisions[1].Text, c.Questions[0].Text, c.Pins[0].Path, c.Todos[0].Status, len(c.Todos)})
	if want := "[Sell tea 42 b a Why? cart.py doing 1]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseNamesTheLine(t *testing.T) {
	for doc, want := range map[string]string{
		"intent: a\ntodos: [one\n":                     "line 2",
		"a: 1\nb:\n  - one\n  - two\n  c: 3\nd: 4\n":   "line 5",
		"a: 1\nb: 2\nc: []\n  - one\nd: 4\n":           "line 4",
		"a: 1\nintent: note: this\nb: 2\n":             "line 2: mapping values",
		"a: 1\nintent: Fix #12 first\n":                "line 2: '#' starts a comment",
		"a: 1\nintent: #12 first\nb: 2\n":              "line 2: '#' starts a comment",
		"todos:\n  - one\n  - Fix #12 first\n":         "line 3: '#' starts a comment",
		"intent: a\nfocus: [\n":                        "line 2",
		"intent: a\n\ntodos:\n  - text: [a]\n":         "line 4: 'text' must be text",
		"intent: a\nintent: b\n":                       "line 2: 'intent' is given twice",
		"intent: a\nINTENT: b\n":                       "line 2: 'intent' is given twice",
		"version: soon\n":                              "line 1: 'version' must be",
		"notes:\n  - time: yesterday\n":                "line 2: 'time' must be a time",
		"just words\n":                                 "line 1: expected 'key: value'",
		"intent: a\n---\nintent: b\n":                  "line 2: a second document",
		"a: &a [*a]\n":                                 "line 1",
		"superseded:\n  - {of: intent, value: [a]}\n":  "does not fit 'intent'",
		"superseded:\n  - {of: notes, value: hello}\n": "does not fit 'notes'",
	} {
		if _, err := memory.Parse([]byte(doc)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", doc, err, want)
		}
	}
}

func TestDraftRefusesNewSlipsAndKeepsOldOnes(t *testing.T) {
	const old = "later: 1\ntodos:\n  - {id: a, text: Tax, status: blocked, owner: me}\n"
	before := must(memory.Parse([]byte(old)))(t)
	for typed, want := range map[string]string{
		"focus: cart\n":                     "line 4: unknown key 'focus'",
		"  - {text: Ship, status: dnoe}\n":  "line 4: 'dnoe' is not a status",
		"  - {text: Ship, task: nowhere}\n": "line 4: 'nowhere' is not a task",
		"  - {text: Ship, state: done}\n":   "line 4: unknown key 'state'",
		"decisions:\n  - Why: because\n":    "line 5: a decision has no text",
	} {
		if _, err := (memory.File{}).ParseDraft([]byte(old+typed), before); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", typed, err, want)
		}
	}
	c := must(memory.File{}.ParseDraft([]byte(old+"  - Rule: no cgo # a comment\n"), before))(t)
	if got := c.Todos[1].Text; got != "Rule: no cgo" {
		t.Errorf("got %q", got)
	}
}

func TestNewerMajorVersionIsReadOnly(t *testing.T) {
	c := must(memory.Parse([]byte("version: 2\nintent: Sell tea\ncurrent_focus: {new: shape}\n")))(t)
	_, editErr := c.Edit(by("a"), func(*memory.Context) error { return nil })
	_, mergeErr := memory.Merge(&memory.Context{}, c)
	if c.Intent != "Sell tea" || !errors.Is(editErr, memory.ErrNewer) || !errors.Is(mergeErr, memory.ErrNewer) {
		t.Errorf("got %q, %v, %v", c.Intent, editErr, mergeErr)
	}
}

func TestEditCleansOnlyWhatChanged(t *testing.T) {
	var seen []string
	author := memory.Author{Writer: "a", Now: time.Unix(9, 0), Redact: func(s string) string {
		seen = append(seen, s)
		return strings.ReplaceAll(s, "hunter2", "[x]")
	}}
	c := edited(t, must(memory.Parse([]byte(stored)))(t), author, func(c *memory.Context) { c.AddQuestion(" is hun\x1b[0mter2\r\nsafe? ") })
	if len(seen) != 1 || c.Questions[0].Text != "is [x]\nsafe?" {
		t.Errorf("redacted %q, stored %q", seen, c.Questions[0].Text)
	}
	_, err := c.Edit(author, func(c *memory.Context) error {
		c.AddDecision("", "fine", strings.Repeat("é", memory.MaxText+1))
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "limit is 10000") {
		t.Errorf("got %v", err)
	}
}

// FuzzParseContext holds that whatever opens can be merged, changed and opened again.
func FuzzParseContext(f *testing.F) {
	f.Add([]byte(stored))
	f.Add([]byte("todos: [a, a, {id: x, text: b}, {id: x}]\nx: null\n_removed: [{of: todos, id: x, clock: 'a:1'}]\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := memory.Parse(data)
		if err != nil || c.Writable() != nil {
			return
		}
		once := must(memory.Parse(merged(t, c).Marshal()))(t)
		once = merged(t, once)
		if twice := merged(t, once, once); !bytes.Equal(once.Marshal(), twice.Marshal()) {
			t.Fatalf("merging is not idempotent:\n%s\n%s", once.Marshal(), twice.Marshal())
		}
		if _, err := c.Edit(by("a"), func(c *memory.Context) error { c.Intent = "fuzzed"; return nil }); err == nil {
			if got := must(memory.Parse(c.Marshal()))(t); got.Intent != "fuzzed" {
				t.Fatalf("the edit was lost:\n%s", got.Marshal())
			}
		}
	})
}
