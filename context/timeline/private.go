package timeline

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/merge"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// PrivateNotice names the private files whose changes stay, with the command that takes them back. It is nil for none.
func (r Reverted) PrivateNotice() error {
	if len(r.Private) == 0 {
		return nil
	}
	return advice.With(fmt.Errorf("the changes to %s stay, since a private file is taken back only by name", some(r.Private)), "%s", r.privateHint())
}

func (r Reverted) privateHint() string {
	names := lists.Map(r.Private, func(path string) string {
		if r.belowTop || strings.HasPrefix(path, ":") {
			path = ":/" + path
		}
		return text.Argument(path)
	})
	return fmt.Sprintf("'git checkpoint %s -- %s' takes those back", text.Line(r.command), text.Line(strings.Join(names, " ")))
}

// notePrivate takes in the turns' private edits, oldest first, and lists the wanted files that are not named.
func (r *Reverted) notePrivate(repo *git.Repo, edits []steps.PrivateEdit, paths []string) {
	r.privateEdits, r.belowTop = edits, repo.Prefix != ""
	wanted, seen := pathspec.Match(paths), lists.Set(paths)
	for _, edit := range edits {
		path := edit.From.Path
		if !seen[path] && wanted(path) && !private.Present(repo, path).Same(edit.From) {
			r.Private = append(r.Private, path)
		}
		seen[path] = true
	}
	slices.Sort(r.Private)
}

// planPrivate returns the named private files as they are without the turns' edits, and those in which later edits overlap.
func (r *Reverted) planPrivate(ctx context.Context, w *workspace.Workspace, paths []string, labels merge.Labels) (plan restore.Private, conflicts []string, err error) {
	for _, path := range lists.Distinct(paths) {
		edits := slices.DeleteFunc(slices.Clone(r.privateEdits), func(e steps.PrivateEdit) bool { return e.From.Path != path })
		if len(edits) == 0 {
			continue
		}
		sp, err := spare.Open(w.Repo())
		if err != nil {
			return plan, nil, err
		}
		file := private.Present(w.Repo(), path)
		if !file.Same(edits[0].From) {
			var clean bool
			if file, clean = withoutEdits(ctx, w.Repo(), sp, file, edits, labels); !clean {
				conflicts = append(conflicts, path)
			}
		}
		// A database finds its sidecars in the set, so that is from before the first edit of any.
		plan.Files, plan.Set = append(plan.Files, file), r.privateEdits[0].Set
	}
	return plan, conflicts, nil
}

// withoutEdits merges edits out of a file, within the spare. One that cannot be merged is returned as it is.
func withoutEdits(ctx context.Context, repo *git.Repo, sp *spare.Spare, present private.File, edits []steps.PrivateEdit, labels merge.Labels) (file private.File, clean bool) {
	file, clean = present, true
	for _, edit := range slices.Backward(edits) {
		if file.Blob == edit.To.Blob || file.Blob == edit.From.Blob {
			file = edit.From
			continue
		}
		if file.Blob == "" || edit.From.Blob == "" || file.Link || edit.From.Link || max(file.Size, edit.From.Size, edit.To.Size) > private.MaxSmall {
			return present, false
		}
		if file.Blob == present.Blob { // no save may have seen this version
			data, err := private.Content(repo, file.Path)
			if err == nil {
				file.Blob, err = sp.Git.WriteObject(ctx, "blob", bytes.NewReader(data))
			}
			if err != nil {
				return present, false
			}
		}
		merged, whole := merge.Blobs(ctx, sp.Store(), edit.To.Blob, file.Blob, edit.From.Blob, labels)
		if file.Blob, clean = merged, clean && whole; merged == "" {
			return present, false
		}
	}
	return file, clean
}
