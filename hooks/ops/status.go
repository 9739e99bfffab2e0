package ops

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/git-checkpoint/git-checkpoint/context/config"
	"github.com/git-checkpoint/git-checkpoint/context/conversation/keep"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/agent"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/githook"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

// State is what is protected and what is not.
type State struct {
	SetUp         bool              `json:"set_up"`    // by init or resume
	Protected     bool              `json:"protected"` // not set up, but saved by agent.protect
	Checkpoints   int               `json:"checkpoints"`
	Last          *CheckpointReport `json:"last"`    // this worktree's newest
	Unsaved       []string          `json:"unsaved"` // files that neither it nor HEAD holds as they are
	Skipped       []refs.Skip       `json:"skipped"` // what a save would leave out now
	Losses        []LossReport      `json:"losses"`  // those that are not made good, newest first; then each other worktree's last
	Disk          Usage             `json:"disk"`
	Spare         SpareState        `json:"spare"`
	Conversations keep.Usage        `json:"conversations"`
	Private       *private.Preview  `json:"private"` // nil if none are kept

	Destination string       `json:"destination"` // without credentials
	AutoSync    bool         `json:"auto_sync"`   // each save is pushed there
	Unsynced    int          `json:"unsynced"`    // checkpoints that the destination lacks
	Sync        remote.State `json:"sync"`

	Hooks   Hooks       `json:"hooks"`
	Watcher watch.State `json:"watcher"`
	Agents  []string    `json:"agents"` // those whose hooks save here
	// AgentHooks says of each of those, and of one that has lost its hooks, when it last fired and what is wrong with it.
	AgentHooks []agent.Status `json:"agent_hooks"`
	// SavesToolCalls says that agent.save_on holds "tool".
	SavesToolCalls bool `json:"saves_tool_calls"`

	NotTaken []config.NotTaken `json:"not_taken"` // of the committed settings
	// SettingsError says why some settings cannot be read. The rest of the State goes by the others.
	SettingsError string `json:"settings_error,omitempty"`
	// UnattendedError says why a server or a service, which may lack credentials, could not sync.
	UnattendedError string `json:"unattended_error,omitempty"`

	// Safe says that OnlyHere is empty: deleting this clone would lose no work.
	Safe     bool   `json:"safe"`
	OnlyHere []Risk `json:"only_here"`
	// Exceptions are what no resume brings and Safe does not count, as far as it looks like a person's.
	Exceptions []Risk `json:"exceptions"`
}

// SpareState is how the copy outside the project stands.
type SpareState struct {
	Enabled bool `json:"enabled"`
	spare.Status
}

// Status reads the state of a project. It does not use the network, so it goes by
// the last contact with the destination and with git's remotes.
func Status(ctx context.Context, w *workspace.Workspace) (State, error) {
	store := w.Store()
	s, err := Protection(ctx, w)
	if err != nil {
		return s, err
	}
	all, err := store.All(ctx)
	if err != nil {
		return s, err
	}
	s.Checkpoints, s.Last = len(all), ReportCheckpoint(latest(store, all))
	var usage Usage
	var measuring errgroup.Group
	measuring.Go(func() (err error) { usage, err = usageOf(ctx, store, all); return err })
	s.Conversations, err = keep.Measure(w)
	warn(w, err)
	audit := audit{checkpoints: all}
	err = audit.run(ctx, w, &s)
	warn(w, measuring.Wait())
	if s.Disk = usage; err != nil {
		return s, err
	}
	s.Safe, s.OnlyHere = len(audit.risks) == 0, append([]Risk{}, audit.risks...)
	s.Exceptions = exceptions(w, s, audit)
	return s, nil
}

// Protection is the part of Status that says what saves, and where checkpoints
// go. It looks at no working file.
func Protection(ctx context.Context, w *workspace.Workspace) (s State, err error) {
	repo := w.Repo()
	s = State{SetUp: githook.Enabled(repo), Watcher: watch.Status(ctx, w.Store()), Agents: []string{}, AgentHooks: []agent.Status{}}
	s.Protected = !s.SetUp && protected(w)
	if _, known := registry.Find(repo); s.SetUp && !known { // the first release recorded none
		RecordProject(ctx, repo.Root)
	}
	if s.Sync, err = remote.Status(ctx, w); err != nil && ctx.Err() == nil {
		warn(w, err) // as with a context that cannot be read
		s.Sync.Pending = true
	}
	s.Spare = SpareState{Enabled: w.Config().Spare.Enabled, Status: spare.Check(w.Store())}
	if privateSpare(w) != nil {
		s.Private = private.Last(w.Store()).Preview()
	}
	s.Destination, s.Unsynced = s.Sync.Destination, s.Sync.Unsynced
	s.AutoSync, s.NotTaken = syncsAutomatically(w), append([]config.NotTaken{}, w.Config().NotTaken...)
	if err := w.SettingsError(); err != nil {
		s.SettingsError = w.Redact(err.Error())
	}
	if s.Sync.Pending {
		s.UnattendedError = queue{w.Store().Dir, true}.pace().Error
	}
	s.Hooks, err = githook.Inspect(ctx, repo)
	warn(w, err)
	s.Hooks = append(Hooks{}, s.Hooks...)
	rearm(ctx, w)
	agents, err := agent.Statuses(ctx, repo)
	warn(w, err)
	s.SavesToolCalls = w.Config().Agent.Saves("tool")
	for _, a := range agents {
		if a.Hooks != "" && (s.SetUp || s.Protected) {
			s.Agents = append(s.Agents, a.Name)
		}
		if (a.Hooks != "" || a.Added) && (s.SetUp || s.Protected) {
			s.AgentHooks = append(s.AgentHooks, a)
		}
	}
	return s, ctx.Err()
}

// latest returns the worktree's newest checkpoint among all, or the zero one.
func latest(store *refs.Store, all []refs.Checkpoint) refs.Checkpoint {
	here := store.Here()
	return lists.First(all, func(cp refs.Checkpoint) bool { return here(cp) && cp.Kind != refs.KindSafety })
}

// Hooks are our git hooks in one worktree.
type Hooks []githook.Hook

// Names lists the hooks that git runs, and those that it does not.
func (hooks Hooks) Names() (active, inactive []string) {
	return hooks.named(func(h githook.Hook) bool { return h.State == githook.Active }),
		hooks.named(func(h githook.Hook) bool { return h.State != githook.Active })
}

// Outdated lists the hooks that this build would write otherwise.
func (hooks Hooks) Outdated() []string {
	return hooks.named(func(h githook.Hook) bool { return h.Outdated })
}

func (hooks Hooks) named(match func(githook.Hook) bool) (names []string) {
	for _, h := range hooks {
		if match(h) {
			names = append(names, h.Name)
		}
	}
	return names
}
