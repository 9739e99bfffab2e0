package loss

import (
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// Call is a tool call that was under way during a step. Until After is set, it may
// also be one that was refused and never ran.
type Call struct {
	refs.Call
	Session string    `json:"session"`
	Began   time.Time `json:"began"`
	Told    bool      `json:"told,omitempty"` // its conversation has heard of the loss
}

func callOf(s Save) Call { return Call{Call: s.Call, Session: s.Session, Began: s.Time} }

// String is its command, or its tool and file.
func (c Call) String() string {
	if c.File || c.Text == "" {
		return strings.TrimSpace(c.Tool + " " + c.Text)
	}
	return c.Text
}

// isOf reports whether a save is the one before the call, or the one after it.
func (c Call) isOf(s Save) bool {
	return s.Call.Tool != "" && steps.Ends(s.Label, refs.Label{Session: c.Session, Call: c.Call})
}

// callsUpTo returns the calls that were under way in the step that a save ends.
func callsUpTo(s Save, running []Call) []Call {
	calls := slices.DeleteFunc(slices.Clone(running), func(c Call) bool { return s.Call.After && c.isOf(s) })
	if s.Call.After {
		calls = slices.Insert(calls, 0, callOf(s))
	}
	return calls
}

// noteCall takes in the call that begins or ends at a save. It may be given a save twice. A call that
// never reports its end is over with its conversation's turn, or after steps.LongestCall.
func (r *record) noteCall(s Save) {
	r.Running = slices.DeleteFunc(r.Running, func(c Call) bool {
		return c.isOf(s) || s.Time.Sub(c.Began) > steps.LongestCall ||
			c.Session == s.Session && (s.Kind == refs.KindPrompt || s.Kind == refs.KindTurn)
	})
	if s.Call.Tool != "" && !s.Call.After {
		r.Running = append(r.Running, callOf(s))
	}
}

// noteEnd confirms that a call has run, in the losses that came about while it did.
func (r *record) noteEnd(s Save) {
	for _, l := range r.Losses {
		for i, c := range l.Calls {
			if s.Call.After && c.isOf(s) && (c.ID != "" || slices.ContainsFunc(r.Running, c.sameAs)) {
				l.Calls[i].After = true
			}
		}
	}
}

// sameAs tells a call from a later one of the same command.
func (c Call) sameAs(other Call) bool { return c.Call == other.Call && c.Began.Equal(other.Began) }

// ableCalls leaves out the calls of edit tools on files that were not lost, if that leaves any.
func ableCalls(calls []Call, files []File) []Call {
	able := slices.DeleteFunc(slices.Clone(calls), func(c Call) bool {
		return c.File && !slices.ContainsFunc(files, func(f File) bool { return string(f.Path) == c.Text })
	})
	if len(able) == 0 {
		return calls
	}
	return able
}

// Causes names the calls that may have caused the loss: several if they overlapped, and
// none until one of them is known to have run.
func (l Loss) Causes() []string {
	if !slices.ContainsFunc(l.Calls, func(c Call) bool { return c.After }) {
		return nil
	}
	return lists.Distinct(lists.Map(l.Calls, Call.String))
}

// By names the causes, to follow a verb, or is empty.
func (l Loss) By() string {
	const most = 3
	causes := l.Causes()
	shown := lists.Map(causes[:min(len(causes), most)], func(cause string) string {
		return "`" + text.Shorten(strings.ReplaceAll(text.Line(cause), "`", "'"), 80) + "`"
	})
	switch {
	case len(causes) == 0:
		return ""
	case len(causes) == 1:
		return " by " + shown[0]
	case len(causes) > most:
		shown = append(shown, english.Plural(len(causes)-most, "other call", ""))
	}
	return " by " + english.WordSeries(shown, "or") + ", which overlapped"
}
