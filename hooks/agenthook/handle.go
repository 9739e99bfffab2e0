package agenthook

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/config"
	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/conversation/keep"
	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/agent"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/environ"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/whereabouts"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// handling is a call's work in one worktree.
type handling struct {
	agents.Call
	installedAs *agents.Adapter // whose settings hold the hook that was run
	agents.Answer

	setUp   bool // the folder is in a repository that has been set up
	again   bool // this hook has tried once, and so has met the event itself
	op      *ops.Operation
	news    conversation.News
	reached string // how far the conversation is stored
	saved   refs.Checkpoint
}

func (h *handling) run(ctx context.Context, dir string, seen map[string]bool) error {
	var followUp error
	err := ops.Do(ctx, func(err error) { followUp = err }, func(op *ops.Operation) error { return h.act(ctx, op, dir, seen) })
	return errors.Join(err, followUp)
}

// act does each step whatever became of the one before: a transcript that
// cannot be read must not stop a save. The summary goes first, so that the
// checkpoint carries it.
func (h *handling) act(ctx context.Context, op *ops.Operation, dir string, seen map[string]bool) (err error) {
	h.setUp, err = op.OpenForHook(ctx, dir)
	if !h.setUp && (ops.AcceptHooks(ctx, dir, h.installedAs) || ops.Protect(ctx, dir)) {
		h.setUp, err = op.OpenForHook(ctx, dir)
	}
	switch h.op = op; {
	case op.Workspace == nil:
		if h.setUp {
			h.tellUser(notSaved)
		} else if h.Event.Kind == agents.Start && h.Agent.Hooks.Encode != nil && agent.HasHooks(h.installedAs, nil) && ops.FirstUnprotected(ctx, dir) {
			h.Notice = notSetUp
		}
		return err
	case err != nil:
		h.tellUser("git-checkpoint saves your work, but syncs nothing until .checkpoint.toml is mended. 'git checkpoint status' says where.")
	}
	if h.Event.Kind == agents.Copying {
		op.Declare(ops.Attends)
		return h.addToCopy(ctx) // the next event reports broken settings
	}
	repo := op.Repo()
	// A reload needs only the follow-up. An agent may run the hooks of another as well as its own.
	if h.Event.Kind == agents.Reload || seen[repo.Root] || h.Agent.Name != h.installedAs.Name && h.hasOwnHook(repo) {
		op.Declare(ops.Reads)
		return nil
	}
	seen[repo.Root] = true
	logCrashes(repo)
	_ = agent.NoteFired(repo, h.Agent.Name) // only reports rest on it
	environ.Remember(op.Workspace, environ.Agent)
	err = errors.Join(err, whereabouts.Note(op.Store(), h.Event))
	if h.Event.Kind.IsTool() {
		return errors.Join(err, h.step(ctx, seen))
	}
	h.news.Prompt = h.Event.Prompt
	for _, step := range []func(context.Context) error{h.addToCopy, h.followAndKeep, h.save, h.speak, h.tellOfLoss} {
		err = errors.Join(err, guard(func() error { return step(ctx) }))
	}
	return err
}

func (h *handling) hasOwnHook(repo *git.Repo) bool {
	if h.Event.Kind.IsTool() {
		return agent.HasToolHooks(h.Agent, repo)
	}
	return agent.HasHooks(h.Agent, repo)
}

// step saves at one end of a tool call, while the agent waits.
func (h *handling) step(ctx context.Context, seen map[string]bool) error {
	if h.op.Declare(ops.Reads); !h.op.Config().Agent.Saves("tool") {
		return nil
	}
	defer h.stepElsewhere(ctx, seen)
	if _, err := h.op.SaveStep(ctx, h.Event.Agent, h.Event.Session, h.Event.Tool); err != nil {
		return err
	}
	return h.tellOfLoss(ctx)
}

// audience returns who can be told of a loss at this point, or "". Before a call
// nobody is, since any answer there could be taken for a verdict.
func (h *handling) audience() loss.Audience {
	switch hooks, kind := h.Agent.Hooks, h.Event.Kind; {
	case hooks.Encode == nil:
	case kind == agents.AfterTool:
		return loss.Agent
	case kind == agents.Turn && hooks.Shows, kind == agents.Prompt: // an interrupted turn has no end
		return loss.User
	}
	return ""
}

func (h *handling) tellOfLoss(ctx context.Context) error {
	if h.audience() == "" {
		return nil
	}
	var elsewhereErr error
	if h.audience() == loss.User {
		var notice string
		notice, elsewhereErr = ops.TellOfLossesElsewhere(ctx, h.op.Repo(), h.Event.Session)
		h.tell(notice)
	}
	notice, err := h.op.TellOfLoss(ctx, h.audience(), h.Event.Session)
	h.tell(notice)
	if sp, err := spare.Open(h.op.Repo()); err == nil {
		h.tellOfWorktrees(ctx, sp)
	}
	return errors.Join(err, elsewhereErr)
}

// tell gives a notice to the audience, ahead of any other.
func (h *handling) tell(notice string) {
	if h.audience() == loss.Agent {
		h.Add(notice)
	} else {
		h.Notice = strings.TrimSpace(notice + "\n" + h.Notice)
	}
}

func (h *handling) follow(ctx context.Context) (err error) {
	if h.Event.Kind == agents.Unprompted {
		return nil
	}
	var briefErr error
	h.news, err = conversation.Follow(ctx, h.op.Workspace, h.Event, func(news conversation.News) { briefErr = h.brief(ctx, news) })
	return errors.Join(err, briefErr)
}

func (h *handling) addToCopy(ctx context.Context) (err error) {
	if h.Event.Addition != nil {
		h.Added, err = keep.AddToCopy(ctx, h.op.Workspace, h.Event)
	}
	// The prompt's hook has not waited for a long first copy, and the agent may be killed before the next.
	const long = 256 << 10
	if h.Added != nil && h.Event.Kind == agents.Copying && h.Event.Addition.Size == 0 && h.Added.Size > long {
		_, err = h.op.KeepConversation(ctx, h.Event, func() {})
	}
	return err
}

func (h *handling) followAndKeep(ctx context.Context) (err error) {
	// The first may name a subagent's transcript, and the others come too often.
	if kind := h.Event.Kind; kind == agents.Unprompted || kind == agents.Request || kind == agents.Command {
		return h.follow(ctx)
	}
	var followErr error
	h.reached, err = h.op.KeepConversation(ctx, h.Event, func() { followErr = guard(func() error { return h.follow(ctx) }) })
	var copyErr error
	h.Copy, copyErr = keep.TendCopies(ctx, h.op.Workspace, h.Event)
	return errors.Join(followErr, err, copyErr)
}

// checkpoint says what to save for the event, and which setting allows that.
func (h *handling) checkpoint() (opts workspace.SaveOptions, setting agents.Kind) {
	e := h.Event
	opts = workspace.SaveOptions{Kind: refs.KindAuto, Message: h.news.Prompt, Agent: e.Agent, Session: e.Session, Reached: h.reached, Runs: h.news.Runs}
	switch e.Kind {
	case agents.Prompt:
		opts.Kind = refs.KindPrompt
	case agents.Turn, agents.Failure:
		opts.Kind = refs.KindTurn
	case agents.Compact:
		opts.Message = "Before compaction"
	case agents.End:
		opts.Message = "End of the conversation"
	case agents.Command:
		opts.Kind, opts.Message = refs.KindRun, e.Command
		return opts, agents.Turn
	case agents.Unprompted: // who has changed the files since the last turn is not known
		return workspace.SaveOptions{Kind: refs.KindAuto}, agents.Prompt
	case agents.Request:
		return opts, agents.Compact
	}
	return opts, e.Kind
}

// setting returns the word in agent.save_on that lets the event save.
func (h *handling) setting() string {
	if h.Event.Kind.IsTool() {
		return "tool"
	}
	_, kind := h.checkpoint()
	return string(kind)
}

func (h *handling) save(ctx context.Context) error {
	opts, setting := h.checkpoint()
	kind := h.Event.Kind
	// Work is to leave at once when the user may, and to arrive when they begin.
	leaving := kind == agents.Failure || kind == agents.End || h.news.Failed || h.news.Leaving
	// A machine that is given its destination by a variable may be gone after any turn.
	leaving = leaving || kind == agents.Turn && config.GivenDestination() != ""
	if leaving || kind == agents.Start && h.Event.Reason != "compact" {
		h.op.SyncAtOnce()
	}
	if h.news.Repeated && !h.again || !h.op.Config().Agent.Saves(string(setting)) {
		return nil
	}
	saved, err := h.op.Save(ctx, opts)
	if err != nil {
		h.tellUser(notSaved)
		return err
	}
	h.saved = saved.Checkpoint
	return saved.Unrecorded
}

const notSetUp = "git-checkpoint does not save this repository, since it is not set up. 'git checkpoint init' sets it up. " +
	"'git checkpoint config --global agent.protect all' saves every repository that an agent opens, on this machine only and without writing among its files."

const notSaved = "git-checkpoint could not save your work. 'git checkpoint save' says why."

// tellUser gives a notice at the one point where every agent can.
func (h *handling) tellUser(notice string) {
	if h.Event.Kind == agents.Prompt {
		h.Notice = notice
	}
}

// speak passes on what there is to say besides the brief.
func (h *handling) speak(context.Context) error {
	brief := h.Context
	h.Context = h.news.Task
	if h.news.Notice && h.Notice == "" {
		h.Notice = h.howToGoOn()
		h.Add("This conversation may have to go on elsewhere. As you work, record decisions and the next step with the git-checkpoint skill.")
	}
	if h.news.MayBeBehind {
		h.Add("git-checkpoint has not synced lately. In case this work went on elsewhere, first run 'git checkpoint resume --dry-run'.")
	}
	h.Add(brief)
	return nil
}

// brief writes the brief, leaving room in the agent's limit for all else.
func (h *handling) brief(ctx context.Context, news conversation.News) error {
	if h.Agent.Hooks.Encode == nil {
		return nil
	}
	const bytesPerToken, forNotice = 4, 800
	room := (h.Agent.Hooks.Limit - len(news.Task) - forNotice) / bytesPerToken
	opts := workspace.HandoffOptions{For: "agent", Budget: min(h.op.Config().Handoff.Budget, room), Inject: true, Conversation: news.Conversation}
	if slices.Contains(workspace.HandoffReaders(), h.Agent.Name) {
		opts.For = h.Agent.Name
	}
	brief, err := h.op.Workspace.Handoff(ctx, opts)
	h.Context = brief.Markdown
	return err
}

func (h *handling) howToGoOn() string {
	saved := "'git checkpoint save' saves your work and its context."
	if h.saved.ID != "" {
		saved = fmt.Sprintf("Your work and its context are saved (checkpoint %s).", h.saved.ID.Short())
	}
	elsewhere := "for another machine, run 'git checkpoint connect' here first"
	if ops.LastSync(h.op.Workspace).Error != "" {
		elsewhere = "syncing is failing, so the latest work is only on this machine: for another one, run 'git checkpoint push' here, which says why, and then 'git checkpoint resume' there"
	} else if ops.SyncsUnasked(h.op.Workspace) {
		elsewhere = "on another machine, run 'git checkpoint resume' first, once 'git checkpoint status' here shows no push pending"
	} else if h.op.Config().Destination().Connected() {
		elsewhere = "for another machine, run 'git checkpoint push' here and 'git checkpoint resume' there"
	}
	return saved + ` To resume, open any agent that is set up in this folder and say "go on"; ` + elsewhere + "."
}
