package restore

import (
	"errors"
	"fmt"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// Journal describes a worktree's last restore. It is on disk before the restore
// changes anything, so that one which is cut off can be taken back too.
type Journal struct {
	Action     string    `json:"action"`     // "restore", "revert" or "resume"
	Checkpoint git.ID    `json:"checkpoint"` // what that action was given
	Undone     bool      `json:"undone"`     // the last step took the action back
	Safety     git.ID    `json:"safety"`     // the state before the last step
	Time       time.Time `json:"time"`
	Finished   bool      `json:"finished"`
	Context    bool      `json:"context"` // the step changed the context too
	Head       *headMove `json:"head,omitempty"`
	Refs       []RefMove `json:"refs,omitempty"`
	Paths      []string  `json:"paths"` // those it changed, quoted as git quotes them
	// Wrote has, by quoted path, the blob that it put in each file: none for one that it removed.
	Wrote map[string]git.ID `json:"wrote"`
	// Private is the private files that it replaced, with quoted paths and no Blob for one that was not there.
	Private []private.File `json:"private,omitempty"`
}

// ReadJournal returns the record of the last restore, whose Safety is empty if there
// has been none.
func ReadJournal(s *refs.Store) (Journal, error) {
	j, err := disk.ReadJSON[Journal](s.Path(state.Journal))
	if err != nil {
		return j, advice.With(fmt.Errorf("cannot tell what the last restore did: %w", err),
			"'git checkpoint list --all' shows the safety checkpoints; restore the one that you want")
	}
	return j, nil
}

// Interrupted returns the record of a restore that was cut off and not yet settled.
func Interrupted(s *refs.Store) (Journal, bool) {
	if j, _ := ReadJournal(s); j.Safety == "" || j.Finished {
		return Journal{}, false
	}
	unlock, err := disk.TryLock(s.Path(state.WorktreeLock))
	if errors.Is(err, disk.ErrLocked) {
		return Journal{}, false // it may still be at work
	}
	if err == nil {
		defer unlock()
	}
	j, _ := ReadJournal(s)
	return j, j.Safety != "" && !j.Finished
}

func (j Journal) paths() map[string]bool {
	paths := make(map[string]bool, len(j.Paths))
	for _, quoted := range j.Paths {
		if path, err := git.Unquote(quoted); err == nil {
			paths[path] = true
		}
	}
	return paths
}
