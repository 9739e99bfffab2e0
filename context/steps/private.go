package steps

import (
	"context"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
)

// PrivateEdit is a change to a private file that a turn made, or may have. A side with no Blob is no file.
type PrivateEdit struct {
	From, To private.File
	Set      private.Set // the one that From is of
}

// addPrivate notes the private files that a step changed.
func (s *sorting) addPrivate(ctx context.Context, step *Step) {
	before, after := s.beside.ends(step)
	if before.Private == after.Private {
		return
	}
	was, wasErr := private.Read(ctx, s.beside.spare.Git, before.Private)
	now, err := private.Read(ctx, s.beside.spare.Git, after.Private)
	if wasErr != nil || err != nil { // status reports a spare that cannot be read
		return
	}
	for _, path := range lists.Sorted(lists.Map(slices.Concat(was.Files, now.Files), func(f private.File) string { return f.Path })) {
		from, had := was.Find(path)
		to, has := now.Find(path)
		if from.Same(to) || !had && s.existedOutside(was, step.previous.Tree, path) || !has && s.existedOutside(now, step.Tree, path) {
			continue
		}
		// Checkpoints have a filtered file too, and it goes back with them.
		if turns, _ := step.Who(path); slices.Contains(turns, s.turn) && to.Reason != refs.ReasonLossy {
			s.Private = append(s.Private, PrivateEdit{From: from, To: to, Set: was})
		}
	}
}

// existedOutside reports whether a file that a set lacks may have been there all the same:
// in the checkpoint's tree, or beyond a limit.
func (s *sorting) existedOutside(set private.Set, tree git.ID, path string) bool {
	id, _ := s.reader.Resolve(string(tree) + ":" + path)
	return id != "" || slices.ContainsFunc(set.Passed, func(p private.Passed) bool {
		ending, pattern := strings.CutPrefix(p.Path, "*")
		return p.Path == path || pattern && strings.HasSuffix(path, ending) || strings.HasSuffix(p.Path, "/") && strings.HasPrefix(path, p.Path)
	})
}
