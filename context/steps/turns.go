package steps

import (
	"cmp"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
)

// LongestCall is how long a call that never reports its end is thought to go on.
const LongestCall = 10 * time.Minute

// Turn is what an agent did in answer to one prompt.
type Turn struct {
	refs.Label // its prompt, agent and session
	Before     refs.Checkpoint
	End        refs.Checkpoint // has no ID while the turn is under way, or if it was cut off
	Steps      []*Step         // those in which it may have changed something, oldest first

	// Places in its line. With no End, last is that of the next prompt or its own last call after that, or 0.
	first, last int
}

// Mark returns the checkpoint that stands for the turn in a list.
func (t *Turn) Mark() refs.Checkpoint {
	if t.End.ID != "" {
		return t.End
	}
	return t.Before
}

// Author returns who the turn's changes are credited to.
func (t *Turn) Author() Author {
	return Author{Agent: t.Agent, Prompt: t.Message, Conversation: t.Session}
}

// reading finds the turns in one line, and what each may have changed.
type reading struct {
	steps   []*Step // oldest first
	since   time.Time
	turns   []*Turn
	newest  map[string]*Turn // by session
	running []call           // those that have not reported their end
	// The place of each session's first call and each agent's, from which on their
	// tool hooks are known to work.
	sessionCalled, agentCalled map[string]int
	// Where a turn began whose prompt was not saved, and whether that is a prompt or a turn's end.
	start  int
	marked bool
}

type call struct {
	turn *Turn
	at   int
}

func readLine(steps []*Step, since time.Time) []*Turn {
	r := reading{steps: steps, since: since, newest: map[string]*Turn{}, sessionCalled: map[string]int{}, agentCalled: map[string]int{}}
	for i, step := range steps {
		if i > 0 {
			step.previous = &steps[i-1].Checkpoint
		}
		switch {
		case step.Kind == refs.KindPrompt:
			r.prompt(i)
		case step.Kind == refs.KindTurn:
			r.end(i)
		case step.logged && step.Agent != "":
			r.call(i)
		case !r.marked && step.Kind != refs.KindSafety:
			r.start = i
		}
	}
	for _, c := range r.running {
		r.cutOff(c)
	}
	for _, t := range r.turns {
		r.claimWhole(t, t.first, cmp.Or(t.last, len(steps)-1), t.End.ID != "")
	}
	for _, step := range steps {
		step.By = step.author()
		for _, t := range turnsOf(step.claims) {
			t.Steps = append(t.Steps, step)
		}
	}
	return r.turns
}

func (r *reading) begin(label refs.Label, at int) *Turn {
	t := &Turn{Label: label, Before: r.steps[at].Checkpoint, first: at}
	r.turns, r.newest[t.Session] = append(r.turns, t), t
	return t
}

func (r *reading) prompt(at int) {
	for _, t := range r.newest {
		t.last = cmp.Or(t.last, at)
	}
	r.begin(r.steps[at].Label, at)
	r.start, r.marked = at, true
}

func (r *reading) end(at int) {
	end := r.steps[at].Checkpoint
	start, t := r.start, r.newest[end.Session]
	r.start, r.marked = at, true
	switch {
	case t != nil && t.End.ID == "":
		t.Message, t.last = cmp.Or(t.Message, end.Message), at
	case t != nil && t.Before.Kind == refs.KindPrompt && t.End.Message == end.Message:
		// The agent took the turn up again, as when a background task has ended. Its
		// hook saved then, but so may the watcher have, before or after.
		r.claimWhole(t, start, at-1, false)
		r.claimWhole(t, at-1, at, true)
	case at > 0:
		t = r.begin(end.Label, start)
		t.last = at
	default:
		return
	}
	t.End = end
}

func (r *reading) call(at int) {
	step := r.steps[at]
	r.sessionCalled[step.Session] = cmp.Or(r.sessionCalled[step.Session], at+1)
	r.agentCalled[step.Agent] = cmp.Or(r.agentCalled[step.Agent], at+1)
	for i, c := range slices.Backward(r.running) {
		if began := r.steps[c.at]; step.Call.After && Ends(step.Label, began.Label) {
			r.claim(c.at, at, claimOf(c.turn, began.Call, true))
			r.running = slices.Delete(r.running, i, i+1)
			return
		}
	}
	t := r.newest[step.Session]
	if t == nil || t.End.ID != "" && t.Before.Kind != refs.KindPrompt {
		t = r.begin(refs.Label{Agent: step.Agent, Session: step.Session}, at)
	} else if t.End.ID == "" && t.last > 0 { // another's prompt did not cut it off after all
		t.last = at
	}
	if !step.Call.After {
		r.running = append(r.running, call{turn: t, at: at})
	} else if at > 0 { // when it began is not known
		r.claim(at-1, at, claimOf(t, step.Call, false))
	}
}

// Ends reports whether a save after a call belongs to the one before a call.
func Ends(after, before refs.Label) bool {
	a, b := after.Call, before.Call
	return after.Session == before.Session && a.ID == b.ID && (a.ID != "" || a.Tool == b.Tool && a.Text == b.Text)
}

// cutOff deals with a call that was refused or interrupted, or is still running. It
// is over when its conversation is next heard of, or when anyone is given a prompt.
func (r *reading) cutOff(c call) {
	began := r.steps[c.at]
	for i := c.at; i+1 < len(r.steps) && r.steps[i].Time.Sub(began.Time) <= LongestCall; i++ {
		r.claim(i, i+1, claimOf(c.turn, began.Call, false))
		if next := r.steps[i+1]; next.Kind == refs.KindPrompt || next.Agent != "" && next.Session == began.Session {
			return
		}
	}
}

// claimWhole gives a turn all that changed between two places, unless its calls tell.
func (r *reading) claimWhole(t *Turn, from, to int, sure bool) {
	told := func(first int) bool { return first > 0 && first <= to+1 && t.Before.Order().After(r.since) }
	if !told(r.sessionCalled[t.Session]) {
		// If the agent reports its calls, this turn most likely made none.
		r.claim(from, to, claim{turn: t, sure: sure && !told(r.agentCalled[t.Agent])})
	}
}

func (r *reading) claim(from, to int, c claim) {
	for _, step := range r.steps[from+1 : max(from, to)+1] {
		if step.Kind != refs.KindResume {
			step.claims = append(step.claims, c)
		}
	}
}
