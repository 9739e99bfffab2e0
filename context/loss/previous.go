package loss

import (
	"context"
	"errors"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
)

// Version is a file as a checkpoint has it.
type Version struct {
	Path       string   `json:"path"`
	Checkpoint git.ID   `json:"checkpoint"`
	Along      []string `json:"along,omitempty"` // the other wanted files that changed with it
}

// Previous returns the version before the present one of the file that changed last
// among some paths, whether or not that change was a loss. It is nil if none was saved.
func Previous(ctx context.Context, store *refs.Store, present Save, paths []string) (*Version, error) {
	src, wanted := sourceOf(store), pathspec.Match(paths)
	saves, err := src.savesSince(ctx, new(cursor))
	if err != nil {
		return nil, err
	}
	j := newJudge(ctx, src.Store)
	defer j.Close()
	after := present
	for _, before := range slices.Backward(saves) {
		if before.Result != "" && before.Result == before.Tree { // no checkpoint has that state
			continue
		}
		s := &step{judge: j, before: before, after: after}
		if err := errors.Join(s.addFiles(), s.addPrivate()); errors.Is(err, git.ErrMissing) { // gc has been there
			continue
		} else if err != nil {
			return nil, err
		}
		changed := slices.DeleteFunc(s.changes, func(c change) bool { return c.Old == "" || c.Old == c.New || !wanted(c.Path) })
		if names := lists.Distinct(lists.Map(changed, func(c change) string { return c.Path })); len(names) > 0 {
			return &Version{Path: names[0], Checkpoint: before.ID, Along: names[1:]}, nil
		}
		after = before
	}
	return nil, nil
}
