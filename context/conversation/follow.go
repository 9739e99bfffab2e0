// Package conversation follows conversations with coding agents, from their
// hooks' events and their transcripts, and keeps a short summary of each in the
// project's context.
//
// It is not stable API, and may change in any release.
package conversation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/transcript"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/trace"
)

// News is what an event means for the hook that reported it.
type News struct {
	Prompt string // of the turn that is under way, redacted
	// Notice says that it is time to tell the user how to go on elsewhere. It is
	// set once in a conversation. Leaving says that the user has just spoken of it.
	Notice, Leaving bool
	// Failed says that an API error has stopped the conversation.
	Failed bool
	// MayBeBehind says that the user wants to go on with earlier work, and no
	// recent sync shows whether another machine has it.
	MayBeBehind bool
	// Conversation is the id of the summary that the brief is to show, if that is
	// not the task's latest: an agent that was compacted goes on with its own.
	Conversation string
	// Repeated says that another hook of ours has had this very event.
	Repeated bool
	// Task tells the agent of a switch of task, or suggests one.
	Task string
	// Runs are the results that belong to a checkpoint saved now.
	Runs []memory.Run
}

// Follow takes in an event: it reads what is new in the transcript, and brings
// the conversation's summary up to date. What could be done is done even on an error.
//
// If the agent needs the brief, Follow calls brief at the moment when the last
// conversation in the context is the one that it has to go on from.
func Follow(ctx context.Context, w *workspace.Workspace, e agents.Event, brief func(News)) (News, error) {
	defer trace.Time("follow the conversation")()
	store := w.Store()
	f := follower{w: w, store: store, cache: cacheOf(store), event: e, now: clock.Real(), brief: brief, news: News{Prompt: e.Prompt}}
	f.needsBrief = e.Kind == agents.Start && !e.BriefAtPrompt
	if f.removed = isRemoved(w, e.Session); f.removed {
		f.news.Prompt = ""
	}
	unlock, err := f.cache.lock(ctx)
	if err != nil {
		if f.needsBrief {
			brief(f.news)
		}
		return f.news, err
	}
	defer unlock()
	f.progress = f.cache.load(e.Agent, cmp.Or(e.Session, "unknown"))
	f.follow(ctx)
	return f.news, errors.Join(f.errs...)
}

type follower struct {
	*progress
	w     *workspace.Workspace
	store *refs.Store // of w
	cache cache
	event agents.Event
	now   time.Time
	news  News
	errs  []error

	brief func(News)
	// An agent needs the brief when it is new, has been compacted, has turned to
	// another task, or is to take over from another conversation.
	needsBrief bool
	takesOver  bool // from another conversation, at the user's word
	removed    bool // so nothing of it is to be quoted
}

func (f *follower) check(err error) { f.errs = append(f.errs, err) }

func (f *follower) follow(ctx context.Context) {
	e, size := f.event, f.Size
	goOn := e.Kind == agents.Prompt && saysGoOn(e.Prompt)
	if e.Kind == agents.Start || goOn || e.Kind == agents.Prompt && e.MayMissStart && !f.Briefed {
		f.check(f.cache.catchUp(ctx, f.w, agents.Formats(), f.progress))
	}
	if e.BriefAtPrompt {
		f.Briefed, f.Forgot = false, f.compacted()
	}
	if e.Format != nil {
		f.Transcript, f.Format = cmp.Or(e.Transcript, f.Transcript), e.Format.Name
	}
	var (
		at  time.Time
		err error
	)
	if goOn || e.Kind != agents.Prompt && e.Kind != agents.Turn || !f.putOff() {
		at, err = f.read(f.w, e.Format)
		f.check(err)
	}
	f.Branch, err = f.store.Git.Branch(ctx)
	f.check(err)
	if e.Kind == agents.Prompt {
		f.check(f.chooseTask(ctx, at, goOn))
	}
	if e.Kind != agents.End && e.Kind != agents.Start || f.Task == "" {
		f.Task = f.w.ActiveTask()
	}
	f.Digest.Update(f.w.Redact, f.tell)
	f.advise(goOn)
	f.takeChecks()
	if e.Kind == agents.Prompt || e.Kind == agents.Turn || e.Kind == agents.Failure {
		at = clock.Now()
	}
	if e.Kind == agents.Prompt {
		f.giveBrief(ctx)
	}
	if e.Kind == agents.Request {
		// A new summary would make a checkpoint of every request, so it is left to
		// the next hook, or to whoever catches up.
		f.Size = size
	} else if e.Kind != agents.Start || f.Size != size {
		f.check(f.storeSummary(ctx, f.w, at))
	}
	if !f.event.Sent.IsZero() {
		this := fmt.Sprint(f.event.Kind, " ", f.event.Sent.UnixNano())
		f.news.Repeated, f.LastEvent = f.LastEvent == this, this
	}
	f.giveBrief(ctx)
	if f.Seen = f.now; f.removed {
		f.forget()
	}
	f.check(f.cache.save(f.progress))
}

// tell adds what the event itself says, for the transcript may lag or be missing.
func (f *follower) tell(log *transcript.Log) {
	e := f.event
	reason := text.Shorten(text.Line(f.w.Redact(text.Printable(e.Reason))), 200)
	switch e.Kind {
	case agents.Prompt:
		log.Hear(e.Prompt)
		f.Stopped, f.Failed, f.Digest.Failure = "", false, ""
	case agents.Turn:
		if len(f.Digest.Prompts) == 0 {
			log.Hear(e.Prompt)
		}
		if f.Digest.Failure == "" {
			log.HearReply(e.Reply)
			f.Stopped, f.Failed = "", false
			f.Inherited.settle()
		}
	case agents.Failure:
		f.Stopped, f.Failed = cmp.Or(reason, "error"), true
	case agents.End:
		if !f.Failed {
			f.Stopped = "exit"
		}
	case agents.Command:
		log.At(f.now.Format(time.RFC3339Nano))
		log.Command("hook", e.Command)
		log.Result("hook", func() agents.Outcome { return agents.Outcome{Output: e.Output, Exit: agents.NoExit} })
	}
}

// advise decides what the agent and the user are to be told.
func (f *follower) advise(goOn bool) {
	e, news := f.event, &f.news
	if prompts := f.Digest.LastPrompts(1); len(prompts) > 0 && !f.removed {
		news.Prompt = prompts[0]
	}
	news.Failed = f.Failed && e.Kind != agents.Start
	switch e.Kind {
	case agents.Compact:
		f.Forgot = true
	case agents.Request:
		f.Quiet = true
	case agents.Prompt:
		f.needsBrief = f.needsBrief || f.outOfDate() || e.MayMissStart && !f.Briefed
		news.MayBeBehind = goOn && f.Digest.Turns <= 1 && f.mayBeBehind()
		news.Leaving = speaksOfLeaving(e.Prompt)
		news.Notice = !f.Noticed && (news.Leaving || isLong(&f.Digest))
		f.Noticed = f.Noticed || news.Notice
	}
}

// takeChecks hands on the results that are about the files as they now are.
// Only right after the agent has been at work can that be known.
func (f *follower) takeChecks() {
	working := slices.Contains([]agents.Kind{agents.Turn, agents.Failure, agents.Compact, agents.Command, agents.Request}, f.event.Kind)
	for i := range f.Digest.Checks {
		check := &f.Digest.Checks[i]
		if working && !check.Taken && !check.Stale && (check.Tests || check.Failed) && runsIn(f.w.Root(), f.Digest.Dir, check.Command) {
			taken := memory.Run{
				Command: check.Command, Exit: check.Exit, Tests: check.Tests, Failed: check.Failed,
				Failures: check.Failures, Clue: check.Clue, Source: f.event.Agent, Time: check.Time,
			}
			// A time from before the last hook is from another clock, or unknown.
			if taken.Time.Before(f.Seen) || f.Seen.IsZero() || taken.Time.After(f.now) {
				taken.Time = f.now
			}
			if !check.Started.Before(f.Seen.Truncate(time.Millisecond)) && taken.Time.Equal(check.Time) {
				taken.Started = check.Started
			}
			f.news.Runs = append(f.news.Runs, taken)
		}
		check.Taken = true
	}
}
