package learn

import (
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// state is what a worktree remembers of its last refresh. It is a cache.
type state struct {
	Version  int             `json:"version"`
	Time     time.Time       `json:"time"`
	Skipped  []Skip          `json:"skipped"`
	Question string          `json:"question,omitempty"` // its fingerprint
	Answer   json.RawMessage `json:"answer,omitempty"`
}

const stateVersion = 1

func statePath(w *workspace.Workspace) string {
	return filepath.Join(w.Store().WorktreeDir, "detect.json")
}

func readState(w *workspace.Workspace) state {
	if s, err := disk.ReadJSON[state](statePath(w)); err == nil && s.Version == stateVersion {
		return s
	}
	return state{}
}

func (s state) write(w *workspace.Workspace) error {
	s.Version = stateVersion
	return disk.WriteJSON(statePath(w), s)
}

const (
	dueCheckpoints = 10
	dueAfter       = 30 * time.Minute
)

// Due reports whether it is time for a refresh: there has been none, or since
// the last one this worktree has saved ten checkpoints, or 30 minutes have
// passed and it has saved any.
func Due(ctx context.Context, w *workspace.Workspace, now time.Time) bool {
	last := readState(w).Time
	if last.IsZero() || last.After(now) {
		return true
	}
	store := w.Store()
	newest, err := store.List(ctx, refs.Filter{Limit: dueCheckpoints, Match: store.Here()})
	if err != nil || len(newest) == 0 || !newest[0].Time.After(last) {
		return false
	}
	return now.Sub(last) >= dueAfter || len(newest) == dueCheckpoints && newest[dueCheckpoints-1].Time.After(last)
}
