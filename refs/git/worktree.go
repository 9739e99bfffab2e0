package git

import (
	"context"
	"strings"
)

// WorktreeRoots lists the folders of the repository's worktrees, leaving out a
// bare repository and worktrees that are gone.
func (r *Repo) WorktreeRoots(ctx context.Context) ([]string, error) {
	out, err := r.command(ctx, "worktree", "list", "--porcelain", "-z").output()
	if err != nil {
		return nil, err
	}
	var roots []string
	for entry := range strings.SplitSeq(string(out), "\x00\x00") {
		head, rest, _ := strings.Cut(entry, "\x00")
		root, ok := strings.CutPrefix(head, "worktree ")
		if ok && rest != "bare" && !strings.Contains(rest, "\x00prunable") {
			roots = append(roots, root)
		}
	}
	return roots, nil
}
