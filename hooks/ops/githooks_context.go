package ops

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/gate"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

// refuseContext returns ErrRefused if any of the pushed commits would publish the
// context, even one that a later commit mends. A block that others have shared passes.
func refuseContext(ctx context.Context, w *workspace.Workspace, pushed git.Span) error {
	if w.Config().Tools.Shared || len(pushed.Tips) == 0 {
		return nil
	}
	found, err := pushedContext(ctx, w, pushed)
	if err != nil || len(found) == 0 {
		return err
	}
	first := found[len(found)-1]
	return advice.With(fmt.Errorf("%w the project's context: commit %s has it in '%s'", ErrRefused, first.Commit.Short(), first.Path),
		"take the git-checkpoint text out of that commit, with 'git commit --amend' or 'git rebase -i'\n"+
			"to share the context on purpose, run 'git checkpoint config tools.shared true'")
}

// pushedContext returns the versions of files whose context their parents lack.
func pushedContext(ctx context.Context, w *workspace.Workspace, pushed git.Span) ([]newVersion, error) {
	versions, err := suspectVersions(ctx, w, pushed)
	if err != nil {
		return nil, err
	}
	paths := map[git.ID][]string{}
	for _, v := range versions {
		for _, id := range append([]git.ID{v.Blob}, v.Before...) {
			paths[id] = append(paths[id], v.Path)
		}
	}
	private := map[git.ID]string{}
	err = w.Repo().ReadBlobs(ctx, slices.Sorted(maps.Keys(paths)), func(id git.ID, data []byte) error {
		for _, path := range lists.Sorted(paths[id]) {
			private[id] = cmp.Or(private[id], contextIn(w, path, data))
		}
		return nil
	})
	return slices.DeleteFunc(versions, func(v newVersion) bool {
		return private[v.Blob] == "" || slices.ContainsFunc(v.Before, func(old git.ID) bool { return private[old] == private[v.Blob] })
	}), err
}

// suspectVersions returns the new versions that may hold the context. Only a push
// that has one, or a very long history, is looked at commit by commit.
func suspectVersions(ctx context.Context, w *workspace.Workspace, pushed git.Span) ([]newVersion, error) {
	names, whole, err := newObjects(ctx, w.Repo(), pushed)
	if err != nil {
		return nil, err
	}
	suspects, paths := map[git.ID]bool{}, usualPaths()
	err = w.Repo().ReadBlobs(ctx, slices.Sorted(maps.Keys(names)), func(id git.ID, data []byte) error {
		if contextIn(w, names[id], data) != "" {
			suspects[id], paths = true, append(paths, names[id])
		}
		return nil
	})
	switch {
	case err != nil || whole && len(suspects) == 0:
		return nil, err
	case !whole:
		return newVersions(ctx, w.Repo(), pushed, lists.Sorted(paths))
	}
	versions, err := newVersions(ctx, w.Repo(), pushed, nil) // a blob may have several names
	return slices.DeleteFunc(versions, func(v newVersion) bool { return !suspects[v.Blob] }), err
}

func usualPaths() []string { return append(workspace.ToolFilePaths(), conversation.ResumeFile) }

// contextIn returns what a file holds of our block or of a brief, or "". Elsewhere than
// in our own files a brief counts only if it is a copy of RESUME.md, which opens with a comment.
func contextIn(w *workspace.Workspace, path string, data []byte) string {
	if (bytes.HasPrefix(data, []byte("<!--")) || slices.Contains(usualPaths(), path)) && conversation.HoldsBrief(data) {
		return string(data)
	}
	return w.BlockIn(path, data)
}

// refuseFindings stops refs of ours that are pushed by hand to the destination,
// if the gate has a finding in them or cannot tell.
func refuseFindings(ctx context.Context, w *workspace.Workspace, ours []git.Ref) error {
	if len(ours) == 0 {
		return nil
	}
	findings, err := remote.FindingsIn(ctx, w, ours)
	if err != nil {
		return fmt.Errorf("%w checkpoints: %w", ErrRefused, err)
	}
	if len(findings) == 0 {
		return nil
	}
	return advice.With(fmt.Errorf("%w checkpoints: %s", ErrRefused, strings.Join(gate.Describe(findings), "; ")),
		"'git checkpoint push' sends them without that, and with '--allow <path>' as they are")
}
