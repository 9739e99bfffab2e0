package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/rescue"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/githook"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// LossReport describes a loss. It holds no file's content.
type LossReport struct {
	Checkpoint git.ID    `json:"checkpoint"` // the state before it
	Time       time.Time `json:"time"`
	Cause      string    `json:"cause"`                // the tool call; empty if it is not known which
	Overlapped []string  `json:"overlapped,omitempty"` // the calls, one of which was the cause
	Files      []string  `json:"files"`
	Lines      int       `json:"lines"`
	Refs       []string  `json:"refs"`               // the commits, stashes and nested repositories, in words
	Summary    string    `json:"summary"`            // what was lost and by what, in words
	Worktree   string    `json:"worktree,omitempty"` // its folder, if the loss is in another one
}

// ReportLosses describes losses, in order.
func ReportLosses(losses []loss.Loss) []LossReport {
	all := make([]LossReport, len(losses))
	for i, l := range losses {
		all[i] = LossReport{
			Checkpoint: l.Before.Checkpoint, Time: l.Time.UTC(), Files: l.Paths(), Lines: l.Lines(), Refs: l.TipNames(), Summary: l.What(),
		}
		switch causes := l.Causes(); len(causes) {
		case 0:
			continue
		case 1:
			all[i].Cause = causes[0]
		default:
			all[i].Overlapped = causes
		}
		all[i].Summary += "," + l.By()
	}
	return all
}

// RescueReport is the result of a rescue.
type RescueReport struct {
	RestoreReport
	Loss      *LossReport  `json:"loss"`               // null if there was none
	Rebuilt   []string     `json:"rebuilt"`            // the folders whose repository was made again
	Refs      []string     `json:"refs"`               // those that were made or moved, in full
	Problems  []string     `json:"problems,omitempty"` // what a rebuilt repository lacks
	Conflicts []string     `json:"conflicts"`
	Others    []LossReport `json:"others"` // losses that are still to be made good
	// Previous is, where the named paths have no loss, the version before their last change.
	Previous *loss.Version `json:"previous,omitempty"`
	// InIndex is, where there is no loss, the deleted files that 'git restore' brings back.
	InIndex []string `json:"in_index,omitempty"`
}

// RescueRequest says what to rescue.
type RescueRequest struct {
	rescue.Options
	Names []string // Paths as the user gave them
	Dir   string   // the folder at which they start; "" for the top
}

// Rescued is a rescue that was carried out, wholly or in part.
type Rescued struct {
	Report   RescueReport
	Restored workspace.Restored
	Failure  error // what did not come back
}

// Overtaken reports whether a later loss, in the repository that has taken the
// wreck's place and is open, comes before it.
func (op *Operation) Overtaken(ctx context.Context, wreck *Wreck) bool {
	return op.Workspace != nil && op.IsSetUp() && disk.SameFile(op.Root(), wreck.Root) && op.lostSince(ctx, wreck.state.Time)
}

func (op *Operation) lostSince(ctx context.Context, when time.Time) bool {
	losses, _ := rescue.Losses(ctx, op.Workspace) // a repository that is too damaged for this is the wreck
	return len(losses) > 0 && losses[0].Before.Order.After(when)
}

// UseWreck makes a wreck the subject of Rescue, for which the operation then need not be open.
func (op *Operation) UseWreck(wreck *Wreck) { op.wreck = wreck }

// Rescue brings back a loss, and first the repository if that is a wreck.
func (op *Operation) Rescue(ctx context.Context, in RescueRequest) (out Rescued, err error) {
	wreck, opts := op.wreck, in.Options
	if wreck == nil && opts.After == "" && len(in.Names) == 0 {
		if gone := lostWorktrees(ctx, op.Repo()); len(gone) > 0 && !op.lostSince(ctx, gone[0].state.Time) {
			wreck = gone[0]
		}
	}
	out.Restored = workspace.Restored{Action: "rescue", Staging: refs.StagingUnchanged}
	report := RescueReport{Rebuilt: []string{}, Refs: []string{}, Conflicts: []string{}, Others: []LossReport{}}
	if wreck != nil && wreck.lost {
		report.Loss, report.Rebuilt = new(wreck.Report()), []string{wreck.Root}
		if report.RestoreReport = ReportRestore(out.Restored, opts.DryRun); opts.DryRun {
			out.Report = report
			return out, nil
		}
	}
	if wreck != nil {
		if opts.Refill, err = op.reopen(ctx, wreck, &report); err != nil {
			return out, err
		} else if opts.After != "" {
			opts.Refill = nil
		}
	}
	from, _ := disk.Reach(op.Root(), in.Dir)
	if in.Dir == "" || !filepath.IsLocal(from) {
		from = ""
	}
	if opts.Paths, err = Paths(ctx, op.Repo(), from, in.Names); err != nil {
		return out, err
	}
	r, err := rescue.Run(ctx, op.Workspace, opts)
	if len(report.Rebuilt) > 0 && registry.OnlyProtected(op.Repo().CommonDir) {
		RecordProject(ctx, op.Root())
		_ = githook.Guard(ctx, op.Repo()) // status names an inactive hook
	} else if len(report.Rebuilt) > 0 {
		_, failure := Resumed(ctx, op.Workspace, nil)
		err = errors.Join(err, failure)
	}
	if len(report.Rebuilt) > 0 {
		warn(op.Workspace, watch.Restart(ctx, op.Store()))
	}
	if err != nil {
		return out, err
	}
	report.RestoreReport, report.Others = ReportRestore(r.Restored, opts.DryRun), ReportLosses(r.Others)
	report.Conflicts, report.Previous, report.InIndex = append(report.Conflicts, r.Conflicts...), r.Previous, r.InIndex
	if wreck == nil && opts.After == "" {
		report.Others = append(report.Others, LossesElsewhere(ctx, op.Repo(), report.Others)...)
	}
	if report.Loss == nil && !r.Loss.Empty() {
		report.Loss = &ReportLosses([]loss.Loss{r.Loss})[0]
	}
	for _, path := range r.Repos {
		report.Rebuilt = append(report.Rebuilt, op.Repo().Path(path))
	}
	for _, move := range r.Refs {
		report.Refs = append(report.Refs, move.Name)
	}
	return Rescued{Report: report, Restored: r.Restored, Failure: cmp.Or(conflictIn(r, opts), r.Failure())}, nil
}

// reopen opens a wreck's project, with its .git made again if need be. It returns
// the last state of the worktree.
func (op *Operation) reopen(ctx context.Context, w *Wreck, report *RescueReport) (*spare.State, error) {
	if op.Workspace = nil; w.lost {
		rebuilt, err := w.rebuild(ctx)
		if err != nil {
			return nil, advice.With(fmt.Errorf("cannot make the repository again: %w", err), "the spare is unchanged, so you can try again")
		}
		report.Refs = append(report.Refs, rebuilt.Renamed...)
		report.Problems = append(report.Problems, lists.Map(rebuilt.Problems, error.Error)...)
		if len(rebuilt.Missing) > 0 {
			report.Problems = append(report.Problems, "the spare lacks the commits of "+text.Shorten(strings.Join(rebuilt.Missing, ", "), 300))
		}
	}
	if err := op.Open(ctx, w.Root); err != nil {
		return nil, err
	}
	if _, err := op.Store().Writer(); err != nil {
		return nil, err
	}
	writer := op.Store().Self().First()
	last, err := w.Spare.Search(1, func(s spare.State) bool { return s.Writer == writer && s.Worktree == op.Store().Worktree() })
	if len(last) == 0 {
		return nil, err
	}
	return &last[0], nil
}

func (w *Wreck) rebuild(ctx context.Context) (spare.Rebuilt, error) {
	if w.linked != nil {
		return w.Spare.RebuildWorktree(ctx, w.Root, *w.linked)
	}
	return w.Spare.Rebuild(ctx, w.Root, w.state)
}

func conflictIn(r rescue.Rescued, opts rescue.Options) error {
	if len(r.Conflicts) == 0 {
		return nil
	}
	where := text.Shorten(text.Line(strings.Join(r.Conflicts, ", ")), 300)
	if opts.Markers {
		return advice.With(fmt.Errorf("later edits overlap the lost work in %s", where),
			"settle the conflicts by hand; 'git checkpoint restore %s -- <path>' takes the lost version instead", r.Loss.Before.Checkpoint.Short())
	}
	return advice.With(fmt.Errorf("later edits overlap the lost work in %s, which was left as it is", where),
		"'git checkpoint rescue %s --merge -- %s' writes both, with conflict markers", r.Loss.Before.Checkpoint.Short(), text.Line(text.Argument(":/"+r.Conflicts[0])))
}
