package git

import (
	"context"
	"strings"
)

// Editor returns the shell command that git would edit a message with, or "" if
// the user has none.
func (r *Repo) Editor(ctx context.Context) string {
	out, _ := r.command(ctx, "var", "GIT_EDITOR").output() // git fails when there is none
	return strings.TrimSpace(string(out))
}
