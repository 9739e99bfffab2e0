package tool

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/git-checkpoint/git-checkpoint/context/report"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/backup"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// SaveRequest saves a checkpoint.
type SaveRequest struct {
	Message string `json:"message,omitempty" jsonschema:"what the checkpoint holds, in a line"`
}

// Save saves a checkpoint in the calling agent's name.
func Save(ctx context.Context, w *workspace.Workspace, in SaveRequest) (report.Save, error) {
	saved, err := backup.Save(ctx, w, workspace.SaveOptions{Message: in.Message, Kind: refs.KindAgent, Agent: agentOf(ctx)})
	return report.OfSave(saved), err
}

// ListRequest lists checkpoints.
type ListRequest struct {
	Limit int      `json:"limit,omitempty" jsonschema:"default 20, at most 200"`
	All   bool     `json:"all,omitempty" jsonschema:"include safety checkpoints and other worktrees'"`
	Paths []string `json:"paths,omitempty" jsonschema:"only checkpoints in which one of these changed"`
}

// Listed is the newest checkpoints.
type Listed struct {
	Checkpoints []report.Listed `json:"checkpoints"`
	More        bool            `json:"more"` // there are older ones
}

// List lists checkpoints, newest first.
func List(ctx context.Context, w *workspace.Workspace, in ListRequest) (out Listed, err error) {
	most := limit(in.Limit, 20)
	opts := workspace.ListOptions{Limit: most + 1, All: in.All}
	if opts.Paths, err = fromTop(w, in.Paths); err != nil {
		return out, err
	}
	found, err := w.List(ctx, opts)
	if err != nil {
		return out, err
	}
	ledger, err := w.Ledger(ctx)
	out = Listed{Checkpoints: []report.Listed{}, More: len(found) > most}
	for _, cp := range found[:min(len(found), most)] {
		out.Checkpoints = append(out.Checkpoints, report.OfListed(cp, ledger[cp.ID]))
	}
	return out, err
}

// CheckpointRequest names a checkpoint.
type CheckpointRequest struct {
	Checkpoint string `json:"checkpoint,omitempty" jsonschema:"an id, a kept name, latest (the default), latest~N, last-green, turn (before the last agent turn that changed files), or a time such as @10 minutes ago"`
}

// Show describes a checkpoint.
func Show(ctx context.Context, w *workspace.Workspace, in CheckpointRequest) (report.Shown, error) {
	cp, err := w.Resolve(ctx, in.Checkpoint)
	if err != nil {
		return report.Shown{}, err
	}
	return report.Show(ctx, w, cp, workspace.DiffOptions{})
}

// Verify proves that every checkpoint is whole.
func Verify(ctx context.Context, w *workspace.Workspace, _ struct{}) (workspace.Verified, error) {
	return w.Verify(ctx)
}

// fromTop takes paths that are absolute, or start at the top of the worktree.
func fromTop(w *workspace.Workspace, given []string) (paths []string, err error) {
	for _, name := range given {
		path := name
		if filepath.IsAbs(name) {
			path, _ = disk.Within(w.Root(), name)
		}
		if !filepath.IsLocal(path) {
			return nil, fmt.Errorf("'%s' is not a path in the worktree at '%s'", name, w.Root())
		}
		paths = append(paths, filepath.ToSlash(filepath.Clean(path)))
	}
	return paths, nil
}
