package backup

import (
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/control"
)

// Hot returns the workspace with captures that a running watcher speeds up.
func Hot(w *workspace.Workspace) *workspace.Workspace {
	return w.WithMonitor(control.At(w.Root(), w.Store().WorktreeDir).Monitor())
}
