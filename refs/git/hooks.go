package git

import (
	"context"
	"path/filepath"
)

// HooksDir returns the folder where git looks for this worktree's hooks.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	dir, err := r.plainCommand(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks").line()
	return filepath.Clean(dir), err
}

// Ignores reports whether path is untracked and covered by an ignore rule. It
// need not exist.
func (r *Repo) Ignores(ctx context.Context, path string) (bool, error) {
	err := r.Wildcards().command(ctx, "check-ignore", "--quiet", "--", "./"+path).run()
	if exited(err, 1) {
		return false, nil
	}
	return err == nil, err
}
