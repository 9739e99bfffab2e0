package watch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-checkpoint/git-checkpoint/hooks/internal/control"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/detach"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// ErrRunning reports that the worktree has a watcher already.
var ErrRunning = errors.New("a watcher is already running here")

const (
	// stopTimeout covers a watcher's last save and last push.
	stopTimeout = 2 * time.Minute
	// startTimeout covers a new watcher's first look at a large tree.
	startTimeout = 30 * time.Second
)

// Start starts a watcher in the background, and returns once it is watching.
func Start(ctx context.Context, store *refs.Store, opts Options) error {
	return HomeOf(store).start(ctx, store.Git, opts)
}

// StartGlobal starts the process that watches all projects, in the background.
func StartGlobal(ctx context.Context, opts Options) (State, error) {
	h, err := GlobalHome()
	if err != nil {
		return State{}, err
	}
	err = h.start(ctx, nil, opts, "--global")
	return h.Status(ctx), err
}

func (h Home) start(ctx context.Context, repo *git.Repo, opts Options, flags ...string) error {
	if opts.Mode != Service {
		opts.Mode = Background
	}
	if state := h.Status(ctx); state.Running && !replaces(opts.Mode, state) {
		return h.alreadyRunning(state)
	}
	asked := clock.Real()
	ended, err := detach.Start(repo, append(opts.args(), flags...)...)
	if err != nil {
		return err
	}
	for time.Since(asked) < startTimeout {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ended:
			return h.whyEnded(h.Status(ctx), asked)
		case <-time.After(10 * time.Millisecond):
		}
		if r := h.Read(); clock.Within(r.Started, asked, clock.Real()) && (h.Root == "" || r.Folders > 0 || r.Polling != "") {
			break
		}
	}
	return nil
}

func (h Home) whyEnded(state State, asked time.Time) error {
	switch {
	case state.Running:
		return h.alreadyRunning(state)
	case clock.Within(state.LastErrorTime, asked, clock.Real()):
		return fmt.Errorf("the watcher could not start: %s", state.LastError)
	}
	return advice.With(errors.New("the watcher ended as it started"), "%s runs it in this terminal, and shows why", h.command("start"))
}

func (h Home) alreadyRunning(state State) error {
	return advice.With(fmt.Errorf("%w (%s, process %d)", ErrRunning, state.Mode, state.PID), "%s ends it", h.command("stop"))
}

// command quotes a command for this watcher.
func (h Home) command(name string) string {
	if h.Root == "" {
		name += " --global"
	}
	return "'git checkpoint " + name + "'"
}

// replaces reports whether a new watcher takes over from the one that runs.
func replaces(mode Mode, running State) bool {
	if mode == Global { // it looks again and again, so two builds would take turns
		return running.Mode == Embedded
	}
	return mode != Embedded && (running.Outdated || running.Mode == Embedded || mode == Service && running.Mode != Service)
}

// Claim takes the lock for a new watcher.
func (h Home) Claim(ctx context.Context, mode Mode) (unlock func(), err error) {
	if unlock, err = h.lock(ctx, probeTimeout); !errors.Is(err, disk.ErrLocked) {
		return unlock, err
	}
	state := h.Status(ctx)
	if !replaces(mode, state) || h.ask(ctx, control.Yield, 5*time.Second) != nil {
		return nil, h.alreadyRunning(state)
	}
	return h.lock(ctx, stopTimeout)
}

// Stop has the watcher save what is pending, push and end, and waits for that.
// It reports whether one was running.
func (h Home) Stop(ctx context.Context) (bool, error) {
	if waiting := h.Root != "" && StopWaiting(h.Root); !h.Running(ctx) {
		return waiting, nil
	}
	// One that is just starting or ending holds the lock without listening.
	for asked := clock.Real(); h.ask(ctx, control.Stop, 5*time.Second) != nil; {
		if !h.Running(ctx) {
			return true, nil
		}
		if time.Since(asked) > 5*time.Second {
			return false, stuck(h, "does not answer")
		}
	}
	unlock, err := h.lock(ctx, stopTimeout)
	if err != nil {
		return false, stuck(h, "has not ended")
	}
	unlock()
	return true, nil
}

// stuck leaves the signal to the user, since a process id that was written in
// one container names another process in the next.
func stuck(h Home, how string) error {
	return advice.With(fmt.Errorf("the watcher %s", how),
		"end process %d yourself, on the machine or in the container where it runs; its log is '%s'", h.Read().PID, h.LogFile())
}
