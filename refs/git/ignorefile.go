package git

import (
	"context"
	"os"
	"path/filepath"
)

// GlobalIgnoreFile returns the path of the user's own ignore rules, whether or
// not there is such a file.
func (r *Repo) GlobalIgnoreFile(ctx context.Context) (string, error) {
	path, err := r.plainCommand(ctx, "config", "--type=path", "--get", "core.excludesFile").line()
	switch {
	case err == nil && filepath.IsAbs(path):
		return path, nil
	case err == nil:
		return r.Path(path), nil
	case !exited(err, 1):
		return "", err
	}
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", "ignore"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config", "git", "ignore"), err
}
