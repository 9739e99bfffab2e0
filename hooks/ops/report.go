package ops

import (
	"context"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/conversation/recall"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/timeline"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// These are the JSON forms that the command line and the servers share. Keys are
// only ever added, ids are whole, and a list is never null.

// CheckpointReport describes one checkpoint.
type CheckpointReport struct {
	ID       git.ID    `json:"id"`
	Ref      string    `json:"ref"`
	Time     time.Time `json:"time"`
	Kind     refs.Kind `json:"kind"`
	Message  string    `json:"message"`
	Branch   string    `json:"branch"`
	Base     git.ID    `json:"base"`
	Machine  string    `json:"machine"`
	Worktree string    `json:"worktree,omitempty"`
	Task     string    `json:"task,omitempty"`
	Agent    string    `json:"agent,omitempty"`
	Session  string    `json:"session,omitempty"`
	Call     refs.Call `json:"call,omitzero"` // of a tool step
}

// ReportCheckpoint describes a checkpoint. The zero checkpoint gives nil.
func ReportCheckpoint(cp refs.Checkpoint) *CheckpointReport {
	if cp.ID == "" {
		return nil
	}
	return &CheckpointReport{
		ID: cp.ID, Ref: cp.Ref, Time: cp.Time.UTC(), Kind: cp.Kind, Message: cp.Message, Branch: cp.Branch, Base: cp.Base,
		Machine: cp.Machine, Worktree: cp.Worktree, Task: cp.Task, Agent: cp.Agent, Session: cp.Session, Call: cp.Call,
	}
}

// ReportEach describes checkpoints, in order.
func ReportEach(checkpoints []refs.Checkpoint) []*CheckpointReport {
	return append([]*CheckpointReport{}, lists.Map(checkpoints, ReportCheckpoint)...)
}

// SaveReport is the result of a save.
type SaveReport struct {
	*CheckpointReport
	New     bool        `json:"new"`
	Skipped []refs.Skip `json:"skipped"`
}

// ReportSave describes a save.
func ReportSave(saved workspace.Saved) SaveReport {
	return SaveReport{ReportCheckpoint(saved.Checkpoint), saved.New, append([]refs.Skip{}, saved.Skipped...)}
}

// RestoreReport is the result of a restore, an undo, a revert or a resume.
type RestoreReport struct {
	Action     string                 `json:"action"`
	DryRun     bool                   `json:"dry_run"`
	Changed    bool                   `json:"changed"`
	Checkpoint *CheckpointReport      `json:"checkpoint"`
	Safety     *CheckpointReport      `json:"safety"` // the state before
	Files      []workspace.FileChange `json:"files"`
	Left       []refs.Skip            `json:"left"`
	Blanks     []workspace.Blank      `json:"blanks"`
	Staging    refs.Staging           `json:"staging"`
	Context    bool                   `json:"context"`
	Head       *git.Head              `json:"head"`        // where HEAD was moved
	Differs    *CheckpointReport      `json:"differs"`     // if nothing changed, the newest with other files
	NeverSaved []string               `json:"never_saved"` // those of left that the checkpoint does not hold
	SetAside   []string               `json:"set_aside"`   // databases' sidecars, which undo puts back
	PutBack    []string               `json:"put_back"`
	Replaced   []string               `json:"replaced,omitempty"` // the files whose later edits an undo could not keep; undo again has them
	// PrivateKept is the private files that a turn changed, and that are taken back only by name.
	PrivateKept []string `json:"private_kept,omitempty"`
}

// ReportRevert describes the restore that took a step or a turn back.
func ReportRevert(r timeline.Reverted, dryRun bool) RestoreReport {
	report := ReportRestore(r.Restored, dryRun)
	report.PrivateKept = r.Private
	return report
}

// ReportRestore describes a restore.
func ReportRestore(r workspace.Restored, dryRun bool) RestoreReport {
	return RestoreReport{
		Action: r.Action, DryRun: dryRun, Changed: r.Changed, Checkpoint: ReportCheckpoint(r.Checkpoint), Safety: ReportCheckpoint(r.Safety),
		Files: append([]workspace.FileChange{}, r.Files...), Left: append([]refs.Skip{}, r.Left...),
		Blanks:  append([]workspace.Blank{}, r.Blanks...),
		Staging: r.Staging, Context: r.Context, Head: r.Head, Differs: ReportCheckpoint(r.Differs),
		NeverSaved: append([]string{}, r.NeverSaved...), SetAside: append([]string{}, r.SetAside...), PutBack: append([]string{}, r.PutBack...),
		Replaced: r.Replaced,
	}
}

// Listed is a checkpoint with what the ledger says of it.
type Listed struct {
	*CheckpointReport
	Name  string `json:"name,omitempty"`
	Kept  bool   `json:"kept"`
	Green bool   `json:"green"`
	Steps int    `json:"steps,omitempty"` // in a list, the tool steps of its turn that are not shown
}

// ReportListed describes a checkpoint in a list.
func ReportListed(cp refs.Checkpoint, record memory.Record) Listed {
	return Listed{CheckpointReport: ReportCheckpoint(cp), Name: record.Name(), Kept: record.Kept, Green: record.Green()}
}

// Shown is all that is said of one checkpoint.
type Shown struct {
	Listed
	Files   []workspace.FileChange `json:"files"` // since the checkpoint before it
	Staged  bool                   `json:"staged"`
	Skipped []refs.Skip            `json:"skipped"`
	Runs    []memory.Run           `json:"runs"`
	// Conversation is the turn in which it was saved, if that is stored.
	Conversation *recall.Exchange `json:"conversation,omitempty"`
}

// Show describes a checkpoint, and compares it with the one before as opts say.
func Show(ctx context.Context, w *workspace.Workspace, cp refs.Checkpoint, opts workspace.DiffOptions) (Shown, error) {
	previous, err := steps.Before(ctx, w.Store(), cp)
	if err != nil {
		return Shown{}, err
	}
	ledger, err := w.Ledger(ctx)
	if err != nil {
		return Shown{}, err
	}
	record := ledger[cp.ID]
	files, err := w.Diff(ctx, previous.Snapshot, cp.Snapshot, opts)
	var exchange *recall.Exchange
	if e, found, err := recall.At(ctx, w, cp); found {
		exchange = &e
	} else {
		warn(w, err)
	}
	return Shown{
		Conversation: exchange, Listed: ReportListed(cp, record), Files: files, Staged: cp.Index != "",
		Skipped: append([]refs.Skip{}, cp.Skipped...), Runs: append([]memory.Run{}, record.Latest()...),
	}, err
}
