package tool

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/timeline"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
)

// RestoreRequest brings back a checkpoint.
type RestoreRequest struct {
	Checkpoint  string   `json:"checkpoint" jsonschema:"named as for show"`
	Paths       []string `json:"paths,omitempty" jsonschema:"only these files or folders, and no context"`
	DryRun      bool     `json:"dry_run,omitempty" jsonschema:"only say what would change"`
	FilesOnly   bool     `json:"files_only,omitempty" jsonschema:"leave the context as it is"`
	ContextOnly bool     `json:"context_only,omitempty" jsonschema:"leave the files and staging as they are"`
	Reason      string   `json:"reason,omitempty" jsonschema:"why, so that the next agent does not try the same again"`
}

// Restore brings back a checkpoint.
func Restore(ctx context.Context, op *ops.Operation, in RestoreRequest) (out ops.RestoreReport, err error) {
	op.PreviewIf(in.DryRun)
	if strings.TrimSpace(in.Checkpoint) == "" {
		return out, errors.New("name the checkpoint to restore")
	}
	opts := workspace.RestoreOptions{DryRun: in.DryRun, FilesOnly: in.FilesOnly, ContextOnly: in.ContextOnly, Reason: in.Reason}
	if opts.Paths, err = ops.Paths(ctx, op.Repo(), "", in.Paths); err != nil {
		return out, err
	}
	if timeline.TakesTurnBack(in.Checkpoint, opts) {
		done, err := timeline.RestoreTurn(ctx, op.Workspace, in.Checkpoint, opts)
		return ops.ReportRevert(done, in.DryRun), cmp.Or(err, done.Failure())
	}
	cp, err := op.Resolve(ctx, in.Checkpoint)
	if err != nil {
		return out, err
	}
	restored, err := op.Restore(ctx, cp, opts)
	return ops.ReportRestore(restored, in.DryRun), cmp.Or(err, restored.Failure())
}

// UndoRequest takes back a restore.
type UndoRequest struct {
	DryRun bool `json:"dry_run,omitempty" jsonschema:"only say what would change"`
}

// Undo takes back the last restore, revert or resume.
func Undo(ctx context.Context, op *ops.Operation, in UndoRequest) (ops.RestoreReport, error) {
	op.PreviewIf(in.DryRun)
	undone, err := op.Undo(ctx, in.DryRun)
	return ops.ReportRestore(undone, in.DryRun), cmp.Or(err, undone.Failure())
}
