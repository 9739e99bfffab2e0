package merge

import (
	"context"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Blobs merges three versions of one file; an empty ID is no file. It gives no blob
// for versions that cannot be merged, or that the store lacks.
func Blobs(ctx context.Context, s *refs.Store, base, ours, theirs git.ID, labels Labels) (blob git.ID, clean bool) {
	const name = "file"
	var sides [3]refs.Snapshot
	for i, version := range []git.ID{base, ours, theirs} {
		var err error
		if version != "" {
			sides[i].Tree, err = s.Rewrite(ctx, "", git.Entry{Path: name, Mode: git.ModeFile, ID: version})
		}
		if err != nil {
			return "", false
		}
	}
	merged, conflicts, err := Snapshots(ctx, s, sides[0], sides[1], sides[2], labels)
	if err == nil {
		blob, _ = s.Git.Resolve(ctx, string(merged.Tree)+":"+name)
	}
	return blob, blob != "" && len(conflicts) == 0
}
