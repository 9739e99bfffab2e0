package watch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
)

// Wanted says that a worktree's watcher was started, and has not been stopped. It is
// kept in the project's folder of data, so that it outlasts .git and the worktree.
type Wanted struct {
	PID     int   `json:"pid"`
	Mode    Mode  `json:"mode"`
	Flags   Flags `json:"flags"`
	Waiting bool  `json:"waiting,omitempty"` // for .git to come back
}

// WantedFile returns where a worktree's Wanted is, given its project's folder of data.
func WantedFile(dataDir, root string) string {
	return filepath.Join(dataDir, fmt.Sprintf("watcher-%.8x.json", sha256.Sum256([]byte(disk.RealPath(root)))))
}

// Restart starts the watcher that a worktree had before its repository was made again.
// One that has a terminal, a server or a service manager goes on by itself.
func Restart(ctx context.Context, store *refs.Store) error {
	p, found := registry.Find(store.Git)
	if !found {
		return nil
	}
	was, _ := disk.ReadJSON[Wanted](WantedFile(p.Dir, store.Git.Root)) // most have none
	if was.Mode != Background && (was.Mode != Service || was.Waiting) {
		return nil
	}
	if err := Start(ctx, store, was.Flags.Under(Options{})); err != nil && !errors.Is(err, ErrRunning) {
		return fmt.Errorf("the watcher is not running again: %w", err)
	}
	return nil
}

// Waiter returns the State of a worktree's watcher that waits for its .git, given its
// project's folder of data. Without one it is zero.
func Waiter(dataDir, root string) State {
	if was, _ := disk.ReadJSON[Wanted](WantedFile(dataDir, root)); was.Waiting { // most have none
		return State{Running: true, PID: was.PID, Mode: was.Mode, Waiting: "'git checkpoint rescue' or 'git checkpoint stop'"}
	}
	return State{}
}

// StopWaiting has the watcher of the worktree that holds dir end if it waits for its
// .git, and keeps a rescue from starting one. It reports whether one was waiting.
func StopWaiting(dir string) (waiting bool) {
	projects := registry.Folders()
	for found := false; ; dir = filepath.Dir(dir) {
		for _, dataDir := range projects {
			file := WantedFile(dataDir, dir)
			if was, err := disk.ReadJSON[Wanted](file); err == nil && os.Remove(file) == nil {
				found, waiting = true, waiting || was.Waiting
			}
		}
		if found || git.IsWorktree(dir) || dir == filepath.Dir(dir) {
			return waiting
		}
	}
}
