package git

import (
	"context"
	"strings"
)

// Unpublished returns the commits of a span that no remote-tracking branch reaches.
func (r *Repo) Unpublished(ctx context.Context, span Span) (map[ID]bool, error) {
	out, err := r.revList(ctx, span, "--ignore-missing", "--not", "--remotes")
	commits := map[ID]bool{}
	for id := range strings.FieldsSeq(string(out)) {
		commits[ID(id)] = true
	}
	return commits, err
}
