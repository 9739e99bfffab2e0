package importer

import (
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// kind says where in the context a fact belongs.
type kind string

const (
	intent     kind = "intent"
	focus      kind = "focus"
	summary    kind = "summary"
	decision   kind = "decision"
	constraint kind = "constraint"
	question   kind = "question"
	todo       kind = "todo"
	note       kind = "note"
	pin        kind = "pin"
)

// fact is one thing that another tool knew.
type fact struct {
	kind  kind
	text  string
	why   string
	time  time.Time
	done  bool // a todo that is finished
	doing bool // a todo that is under way
}

// know adds a fact, unless it says nothing.
func (s *source) know(f fact) {
	f.text, f.why = strings.TrimSpace(text.Printable(f.text)), strings.TrimSpace(text.Printable(f.why))
	if f.text != "" {
		s.facts = append(s.facts, f)
	}
}

// parseTime reads a time as Python and people write it. One without a zone is
// local. Anything else is the zero time, since no fact is worth less for it.
func parseTime(s string) time.Time {
	s = strings.Replace(strings.TrimSpace(s), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, s, time.Local); err == nil {
			return t
		}
	}
	return time.Time{}
}
