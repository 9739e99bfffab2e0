// Package transcript reads what coding agents write down of a conversation, and
// keeps the little that the next agent needs. It reads on from where it last
// stopped, in bounded memory, and skips whatever it does not know. [ReadAll]
// gives the whole conversation instead, turn by turn.
//
// Only [Extract] is stable API, with the fields of [Digest] other than Position.
// The rest may change in any release.
package transcript

import (
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// How many of each thing a Digest keeps, and how many characters of each text.
const (
	maxPrompts  = 8
	maxFiles    = 40
	maxTodos    = 50
	maxCommands = 8
	maxChecks   = 8
	maxPending  = 32
	maxHints    = 20
	maxOrder    = 128
	maxStarts   = 200

	lineLength     = 200
	promptLength   = 600
	documentLength = 1500

	// A reply shorter than this is a remark between two tool calls.
	longReply = 200
)

// Digest is what is known of one conversation. Its size is bounded, and it can
// be stored as JSON and given to Read again. The zero value has read nothing.
type Digest struct {
	Session string    `json:"session,omitempty"`
	Dir     string    `json:"dir,omitempty"` // where the agent works
	Title   string    `json:"title,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Updated time.Time `json:"updated,omitzero"`

	Turns    int       `json:"turns,omitempty"`
	Prompts  []Message `json:"prompts,omitempty"`  // the last few, oldest first
	Answered bool      `json:"answered,omitempty"` // the agent has acted on the last prompt
	Reply    Message   `json:"reply,omitzero"`     // the last long reply
	Remark   Message   `json:"remark,omitzero"`    // the last short one, if it came later

	Files    []string `json:"files,omitempty"` // edited, as the agent named them, latest last
	Todos    []Todo   `json:"todos,omitempty"`
	Plan     string   `json:"plan,omitempty"`
	Summary  string   `json:"summary,omitempty"` // written at the last compaction
	Commands []string `json:"commands,omitempty"`
	Checks   []Check  `json:"checks,omitempty"` // the last run of each, latest last
	Hints    []Hint   `json:"hints,omitempty"`
	Failure  string   `json:"failure,omitempty"` // an API error that nothing has followed

	Outline []memory.Exchange `json:"outline,omitempty"` // the best of every turn
	State   string            `json:"state,omitempty"`   // of the last one, as in the outline
	Doing   string            `json:"doing,omitempty"`   // its last tool call
	// StaleTodos says that a whole turn of work has gone by without the agent's updating its list.
	StaleTodos bool `json:"stale_todos,omitempty"`

	Compactions int `json:"compactions,omitempty"`
	Tokens      int `json:"tokens,omitempty"` // in the model's context at the last request
	Window      int `json:"window,omitempty"` // the size of that context, where known
	Quota       int `json:"quota,omitempty"`  // percent of the usage limit spent, where known

	Position Position `json:"position,omitzero"`
}

// Position is where reading stopped, and what was unfinished there.
type Position struct {
	Offset  int64     `json:"offset,omitempty"`
	Mark    uint32    `json:"mark,omitempty"`    // checksum of the bytes before Offset
	Pending []Call    `json:"pending,omitempty"` // calls whose result is yet to come
	Order   []string  `json:"order,omitempty"`   // recent message ids, where a format can rewind
	Waiting int       `json:"waiting,omitempty"` // how many of the last prompts the agent has not acted on
	Said    []Message `json:"said,omitempty"`    // by the agent in the present turn
	Told    uint32    `json:"told,omitempty"`    // the sum of the last reply that a hook reported
	Listed  int       `json:"listed,omitempty"`  // the turn that last touched the todos
	Queue   []Message `json:"queue,omitempty"`   // typed while the agent works, and not yet given to it

	Unlisted int `json:"unlisted,omitempty"` // tool calls since the todos were touched

	From    int64   `json:"from,omitempty"`   // what lies before it belongs to another digest
	Before  int     `json:"before,omitempty"` // the turns there
	Passed  int     `json:"passed,omitempty"` // turns that Turns does not count: those, and rewound ones
	Edited  int64   `json:"edited,omitempty"` // within the last record that may have changed files
	Starts  []start `json:"starts,omitempty"`
	Fork    fork    `json:"fork,omitzero"`
	Rewound []span  `json:"rewound,omitempty"`
}

// Message is a prompt or a reply.
type Message struct {
	Text  string `json:"text"`
	ID    string `json:"id,omitempty"`
	Sum   uint32 `json:"sum,omitempty"`   // of the text before it was redacted and cut
	Heard bool   `json:"heard,omitempty"` // told by a hook, and not yet met in the transcript

	raw bool // not yet redacted
}

// Call is a tool call whose result matters.
type Call struct {
	ID    string `json:"id"`
	Tool  string `json:"tool"`
	Text  string `json:"text,omitempty"`
	Steps string `json:"steps,omitempty"`
	Stale bool   `json:"stale,omitempty"`
	// Started is as in Check.
	Started time.Time `json:"started,omitzero"`
}

// The states of a Todo.
const (
	Pending    = "pending"
	InProgress = "in_progress"
	Completed  = "completed"
)

// Todo is an item on the agent's own list.
type Todo struct {
	ID    string `json:"id,omitempty"`
	Text  string `json:"text"`
	State string `json:"state"`
}

// LastReply returns the last long reply, and the last remark made after it.
func (d *Digest) LastReply() string {
	return strings.TrimSpace(d.Reply.Text + "\n\n" + d.Remark.Text)
}

// LastPrompts returns up to n prompts, oldest first.
func (d *Digest) LastPrompts(n int) []string {
	var prompts []string
	for _, p := range last(d.Prompts, n) {
		prompts = append(prompts, p.Text)
	}
	return prompts
}

// texts visits every text that came from the conversation, with its length.
func (d *Digest) texts(visit func(s *string, length int)) {
	visit(&d.Title, lineLength)
	visit(&d.Failure, lineLength)
	visit(&d.Doing, lineLength)
	visit(&d.Remark.Text, lineLength)
	visit(&d.Reply.Text, documentLength)
	visit(&d.Plan, documentLength)
	visit(&d.Summary, documentLength)
	for i := range d.Prompts {
		visit(&d.Prompts[i].Text, promptLength)
	}
	for i := range d.Position.Queue {
		visit(&d.Position.Queue[i].Text, promptLength)
	}
	for i := range d.Todos {
		visit(&d.Todos[i].Text, lineLength)
	}
	for i := range d.Commands {
		visit(&d.Commands[i], lineLength)
	}
	for i := range d.Hints {
		visit(&d.Hints[i].Text, 2*lineLength)
	}
	for i := range d.Position.Pending {
		visit(&d.Position.Pending[i].Text, lineLength)
		visit(&d.Position.Pending[i].Steps, lineLength)
	}
	for i := range d.Checks {
		c := &d.Checks[i]
		visit(&c.Command, lineLength)
		visit(&c.Steps, lineLength)
		visit(&c.Clue, promptLength)
		for j := range c.Failures {
			visit(&c.Failures[j], lineLength)
		}
	}
}

// Update lets tell add to the digest. Every new text then goes through redact,
// which may be nil, and only after that is it cut to length: half a secret
// would not be recognised.
func (d *Digest) Update(redact func(string) string, tell func(*Log)) {
	clean := map[string]bool{"": true}
	d.texts(func(s *string, _ int) { clean[*s] = true })
	// The last prompts and replies are asked for twice: by the outline, and here.
	scrubbed := map[string]string{"": ""}
	scrub := func(s string) string {
		safe, known := scrubbed[s]
		if !known {
			if safe = text.Printable(s); redact != nil {
				safe = redact(safe)
			}
			if len(scrubbed) > 64 {
				clear(scrubbed)
			}
			scrubbed[s] = safe
		}
		return safe
	}
	log := &Log{d: d, scrub: scrub}
	tell(log)
	log.finish()
	d.texts(func(s *string, length int) {
		if !clean[*s] {
			*s = scrub(*s)
		}
		*s = text.Shorten(strings.TrimSpace(*s), length)
	})
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// push appends item, and drops the oldest beyond n.
func push[T any](list []T, item T, n int) []T {
	if len(list) >= n {
		list = slices.Delete(list, 0, len(list)-n+1)
	}
	return append(list, item)
}

// bump is push for a list that holds each item once.
func bump(list []string, item string, n int) []string {
	return push(slices.DeleteFunc(list, func(s string) bool { return s == item }), item, n)
}

// clip copies the start of s, so that a long line is not kept alive by a part
// of it. It leaves far more than is stored, for redaction to see.
func clip(s string) string {
	s = strings.TrimSpace(s)
	return strings.Clone(strings.ToValidUTF8(s[:min(len(s), 24<<10)], ""))
}

// label is clip for an id or a path. One of absurd length is dropped.
func label(s string) string {
	if len(s) > 1024 {
		return ""
	}
	return clip(s)
}
