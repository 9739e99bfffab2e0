package learn

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
)

// Begun reports whether this worktree or the main one has had a refresh, as it
// has after init. Until then nobody has asked for guesses in their tool files.
func Begun(w *workspace.Workspace) bool {
	for _, path := range []string{statePath(w), filepath.Join(w.Store().Dir, filepath.Base(statePath(w)))} {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	// Those files are caches, which a purge deletes.
	c, err := w.Context(context.Background())
	return err == nil && slices.ContainsFunc(c.Detected, func(f memory.Fact) bool { return strings.HasPrefix(f.Origin, origin) })
}
