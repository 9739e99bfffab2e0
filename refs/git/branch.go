package git

import (
	"context"
	"strings"
)

// ValidBranch reports whether git would make a branch of that very name.
func (r *Repo) ValidBranch(ctx context.Context, name string) bool {
	out, err := r.command(ctx, "check-ref-format", "--branch", name).output()
	return err == nil && name != "@" && strings.TrimSuffix(string(out), "\n") == name
}

// WriteAs stores content as 'git add' would for a file at path.
func (r *Repo) WriteAs(ctx context.Context, path string, content []byte) (ID, error) {
	return r.command(ctx, "hash-object", "-w", "--stdin", "--path="+path).input(content).id()
}
