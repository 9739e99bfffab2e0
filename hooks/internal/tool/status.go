package tool

import (
	"context"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/project"
)

// Status says what is protected and what is not.
func Status(ctx context.Context, w *workspace.Workspace, _ struct{}) (project.State, error) {
	return project.Status(ctx, w)
}
