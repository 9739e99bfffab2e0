package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

var stopCmd = command{
	name:    "stop",
	summary: "Stop the watcher",
	about: `The watcher saves what is pending and, if a destination is connected,
pushes it before it ends. If that save fails, so does stop. Where the watcher of
all projects runs, it leaves this worktree alone until it is started again.`,
	examples: []string{"git checkpoint stop", "git checkpoint stop --global"},
	group:    groupAutomatic,
	bind: func(fs *pflag.FlagSet) action {
		global := fs.Bool("global", false, "stop the watcher of all projects")
		return func(ctx context.Context, e *env, _ []string) error { return stopWatcher(ctx, e, *global) }
	},
}

// watcherHome reads no settings, since those that do not parse must not keep a watcher running.
func watcherHome(ctx context.Context, global bool) (watch.Home, error) {
	if global {
		return watch.GlobalHome()
	}
	repo, err := git.Open(ctx, "")
	if err != nil {
		return watch.Home{}, err
	}
	return watch.HomeOf(refs.NewStore(repo)), nil
}

func stopWatcher(ctx context.Context, e *env, global bool) error {
	e.progress("Waiting for the watcher to finish")
	h, err := watcherHome(ctx, global)
	// Without its .git, git finds no repository or the one around it.
	if dir, _ := os.Getwd(); !global && watch.StopWaiting(dir) && (err != nil || !h.Running(ctx)) {
		return e.report(map[string]bool{"stopped": true}, func() { e.notef("Stopped the watcher") })
	}
	if err != nil {
		return err
	}
	asked := clock.Real()
	stopped, err := h.Stop(ctx)
	if err != nil {
		return err
	}
	state := h.Status(ctx)
	if stopped && state.Unsaved {
		return advice.With(errors.New("the watcher has stopped with changes unsaved: "+state.LastError), "mend that, and run 'git checkpoint save'")
	}
	if clock.Within(state.LastErrorTime, asked, clock.Real()) {
		e.warn(errors.New(state.LastError))
	}
	return e.report(map[string]bool{"stopped": stopped}, func() {
		all, _ := watch.GlobalHome() // without a home folder there is none
		uninstall := "git checkpoint service uninstall"
		switch {
		case !stopped && global:
			e.notef("No watcher of all projects is running")
		case !stopped:
			e.notef("No watcher is running here")
		case global:
			e.notef("Stopped the watcher of all projects")
			uninstall += " --global"
		case h.Read().Mode == watch.Global:
			e.notef("Stopped watching this worktree; the others are still watched")
			e.hintf("'git checkpoint start --background' watches it again, and 'git checkpoint stop --global' stops all")
		default:
			e.notef("Stopped the watcher")
			if all.Running(ctx) {
				e.hintf("the watcher of all projects takes this worktree over")
			}
		}
		if stopped && state.Service != "" {
			e.hintf("it starts again at your next login; '%s' ends that", uninstall)
		}
	})
}
