package workspace

import (
	"context"
	"errors"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/internal/organize"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
)

// OrganizeStep is one thing that OrganizeNotes did.
type OrganizeStep = organize.Step

// OrganizeNotes tidies the project's notes and the global ones. It merges
// near-duplicates, shortens old detail, archives what is outdated, links related
// notes and promotes what recurs to a principle. It deletes nothing.
func (w *Workspace) OrganizeNotes(ctx context.Context, dryRun bool) ([]OrganizeStep, error) {
	steps := []OrganizeStep{}
	tidy := func(c *memory.Context) error {
		steps = append(steps, organize.Run(c, time.Now(), w.exists)...)
		return nil
	}
	global, err := GlobalContext()
	if err != nil {
		return nil, err
	}
	if dryRun {
		c, err := w.Context(ctx)
		if err != nil {
			return nil, err
		}
		err = errors.Join(tidy(c), tidy(global))
		return steps, err
	}
	if err = w.UpdateContext(ctx, tidy); err == nil && len(global.Notes)+len(global.Principles) > 0 {
		err = updateGlobal(ctx, w.Redact, tidy)
	}
	return steps, err
}
