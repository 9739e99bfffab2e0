package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/config"
	"github.com/git-checkpoint/git-checkpoint/context/learn"
	"github.com/git-checkpoint/git-checkpoint/context/report"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/agent"
	"github.com/git-checkpoint/git-checkpoint/hooks/githook"
	"github.com/git-checkpoint/git-checkpoint/hooks/project"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

var initCmd = command{
	name:    "init",
	summary: "Set a project up, and save its first checkpoint",
	about: `It runs 'git init' if need be, installs the post-commit and pre-push hooks beside
your own, detects the context, and writes it into the files that AI tools read.
At a terminal it asks about the rest. With --yes it asks nothing, and turns on
only what a flag names. It can be run again; 'uninstall' takes it all out.`,
	examples: []string{
		"git checkpoint init",
		"git checkpoint init --yes --remote git@example.com:me/checkpoints.git --agent claude",
	},
	group:    groupSetup,
	complete: map[string]completer{"agent": completeAgents, "dest": completeDestinations, "provider": completeProviders},
	bind: func(fs *pflag.FlagSet) action {
		var opts project.InitOptions
		fs.StringVar(&opts.Destination, "remote", "", "back checkpoints up to this `dest`, as 'connect' does")
		fs.BoolVar(&opts.Connect.Encrypt, "encrypt", false, "encrypt all that goes there")
		agents := fs.StringSlice("agent", nil, "set this `agent` up; can be repeated")
		fs.BoolVar(&opts.Shared, "shared", false, "write the context into tracked tool files too")
		fs.StringVar(&opts.LLM, "llm", "", "detect context with a model of this `provider`: gemini or openai")
		fs.BoolVar(&opts.Watch, "start", false, "start the watcher")
		yes := fs.BoolP("yes", "y", false, "ask nothing")
		return func(ctx context.Context, e *env, _ []string) error {
			if opts.Destination == "" && (opts.Connect.Encrypt || fs.Changed("remote")) {
				return usageErrorf("name a destination with '--remote'")
			}
			for _, name := range *agents {
				a, err := agent.Lookup(name)
				if err != nil {
					return err
				}
				opts.Agents = append(opts.Agents, a)
			}
			provider, err := config.Lookup("llm.provider")
			if err == nil {
				err = provider.Apply(new(config.Config), opts.LLM)
			}
			if err != nil {
				return err
			}
			return initProject(ctx, e, opts, !*yes && e.interactive())
		}
	},
}

func completeProviders(context.Context, *env) []string { return []string{"gemini", "openai"} }

type initJSON struct {
	Root       string               `json:"root"`
	Created    bool                 `json:"created"` // the repository
	Checkpoint *report.Checkpoint   `json:"checkpoint"`
	Skipped    []refs.Skip          `json:"skipped"`
	Connection *remote.Connection   `json:"connection"`
	Hooks      []githook.Hook       `json:"hooks"`
	Facts      []learn.Fact         `json:"facts"`
	ToolFiles  []workspace.ToolFile `json:"tool_files"`
	Agents     []agentReportJSON    `json:"agents"`
	Watcher    watch.State          `json:"watcher"`
}

func initProject(ctx context.Context, e *env, opts project.InitOptions, ask bool) error {
	w, err := e.workspace(ctx)
	var discard func()
	if errors.Is(err, git.ErrNotRepository) {
		if discard, err = project.Create(ctx); err == nil {
			w, err = e.workspace(ctx)
		}
	}
	if err == nil && ask {
		err = askInit(ctx, e, w, &opts)
	}
	var setup project.Setup
	if err == nil {
		if opts.Connect.Options = e.remoteOptions(ctx); opts.Destination == "" || opts.Connect.Ask == nil {
			e.progress("Setting up") // it would write over git's own questions
		}
		setup, err = project.Init(ctx, w, opts)
	}
	if setup.Connection != nil {
		e.describeConnection(*setup.Connection, false)
	}
	if err != nil {
		if discard != nil && setup.Workspace == nil && setup.Connection == nil {
			discard()
		}
		return err
	}
	w, e.opened = setup.Workspace, setup.Workspace
	state, err := project.Protection(ctx, w)
	if err != nil {
		return err
	}
	result := initJSON{
		w.Root(), discard != nil, report.Of(setup.Saved.Checkpoint), orEmpty(setup.Saved.Skipped), setup.Connection,
		state.Hooks, orEmpty(setup.Facts), orEmpty(setup.ToolFiles), []agentReportJSON{}, state.Watcher,
	}
	if result.Created {
		e.notef("Started a git repository in '%s'", showPath(w.Root()))
	}
	for _, r := range setup.Agents {
		e.describeAgentChange(agent.Scope{Repo: w.Store().Git}, r, true)
		result.Agents = append(result.Agents, toAgentReportJSON(r))
	}
	return e.report(result, func() {
		describeSetup(e, setup)
		describeProtection(e, state, setup.Saved.Skipped)
	})
}

// askInit asks about what is neither given by a flag nor set up already.
func askInit(ctx context.Context, e *env, w *workspace.Workspace, opts *project.InitOptions) (err error) {
	confirm := func(answer *bool, fallback bool, format string, args ...any) {
		if err == nil && !*answer {
			*answer, err = e.confirm(ctx, fmt.Sprintf(format, args...), fallback)
		}
	}
	settings, repo := w.Config(), w.Store().Git
	if opts.Destination == "" && settings.Sync.Destination == "" {
		if opts.Destination, err = e.askDestination(ctx, true); opts.Destination != "" {
			confirm(&opts.Connect.Encrypt, false, "Encrypt them there? Without the key, nobody can get them back.")
		}
	}
	if statuses, _ := agent.Statuses(ctx, repo); len(opts.Agents) == 0 {
		for _, s := range statuses {
			add := false
			if s.Found && !s.Added && !s.Global {
				confirm(&add, true, "Have %s save each turn, and start knowing the context?", s.Title)
			}
			if a, unknown := agent.Lookup(s.Name); add && unknown == nil {
				opts.Agents = append(opts.Agents, a)
			}
		}
	}
	if tracked, _ := repo.Tracked(ctx, workspace.ToolFilePaths()...); len(tracked) > 0 && !settings.Tools.Shared {
		confirm(&opts.Shared, false, "Write the context into the tracked %s, to be committed and shared?", showPaths(tracked))
	}
	if opts.LLM == "" && settings.LLM.Provider == "" && os.Getenv("GEMINI_API_KEY") != "" {
		gemini := false
		if confirm(&gemini, false, "Send redacted parts of this project to Gemini, to detect its context better?"); gemini {
			opts.LLM = "gemini"
		}
	}
	if !project.HasIgnoreFile(w) && !githook.Enabled(repo) {
		confirm(&opts.IgnoreFile, false, "Write a commented %s, to say what checkpoints leave out?", workspace.IgnoreFile)
	}
	if !watch.Status(ctx, w).Running {
		confirm(&opts.Watch, true, "Start the watcher, which saves as you edit?")
	}
	return err
}

func describeSetup(e *env, setup project.Setup) {
	if i := slices.IndexFunc(setup.Facts, func(f learn.Fact) bool { return f.Written && f.Kind == "intent" }); i >= 0 {
		e.notef("Detected the goal: %s", text.Shorten(text.Line(setup.Facts[i].Text), 200))
	}
	var written []string
	for _, f := range setup.ToolFiles {
		if f.Instead != "" {
			e.notef("%s is tracked, so the context goes into %s", showPath(f.Path), showPath(f.Instead))
		} else if f.State == "skipped" {
			e.notef("Left %s alone (%s)", showPath(f.Path), f.Reason)
		} else if !f.Refused() && f.State != "removed" {
			written = append(written, showPath(f.Path))
		}
	}
	if len(written) > 0 {
		e.notef("The context is in %s", strings.Join(written, ", "))
	} else {
		e.hintf("'git checkpoint context set-intent <text>' tells AI tools the goal")
	}
}

// describeProtection is how init ends: what is safe now, and what is not.
func describeProtection(e *env, s project.State, skipped []refs.Skip) {
	safe, unsafe := []string{"the files, staging and context as they are now"}, []string{}
	row := func(protected bool, yes, no string) {
		if protected {
			safe = append(safe, yes)
		} else {
			unsafe = append(unsafe, no)
		}
	}
	manager := ""
	row(slices.ContainsFunc(s.Hooks, func(h githook.Hook) bool {
		manager = cmp.Or(manager, h.Manager)
		return h.Name == githook.PostCommit && h.State == githook.Active
	}), "the same at each commit", "commits, while the post-commit hook is inactive")
	row(s.Watcher.Running, "your edits, by the watcher", "edits between saves: 'git checkpoint start --background'")
	row(len(s.Agents) > 0, "each turn of "+strings.Join(s.Agents, ", "), "an agent's turns: 'git checkpoint agent add <name>'")
	switch dest := text.Line(s.Destination); {
	case dest == "":
		row(false, "", "against losing this machine: 'git checkpoint connect'")
	default:
		row(e.opened.Config().Sync.Auto, "against losing this machine, by pushes to '"+dest+"' in the background",
			"against losing this machine, until you run 'git checkpoint push' (sync.auto is off)")
	}
	unsafe = slices.Concat(unsafe, describeSkips(skipped), []string{"files that git ignores"})
	e.notef("\nProtected:\n  %s\nNot protected:\n  %s", strings.Join(safe, "\n  "), strings.Join(unsafe, "\n  "))
	if manager != "" {
		e.hintf("%s drops our hooks when it next writes its own; 'git checkpoint doctor --fix' puts them back", manager)
	}
}
