package timeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/runner"
	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// BisectOptions say what to run, and on which checkpoints.
type BisectOptions struct {
	Command []string
	Good    refs.Checkpoint // said to pass; if zero, the search goes back to the commit below the oldest
	Bad     refs.Checkpoint // the newest to try; if zero, the files as they are, which are saved if need be
	With    []string        // paths to bring along from the worktree: files are copied, folders linked
	Fresh   bool            // reuse no recorded result
	Output  io.Writer       // gets the command's; may be nil
	// These follow each trial, and may be nil. Heard is as in [runner.Command].
	Trying func(git.ID)
	Heard  func(output []byte)
	Tried  func(Trial)
	// Copying is called before the trials that have copies of the ignored files. It may be nil.
	Copying func()
}

// Trial is one run of the command.
type Trial struct {
	Checkpoint git.ID  `json:"checkpoint"` // or the commit below the oldest
	Verdict    Verdict `json:"verdict"`
	Exit       int     `json:"exit"`
}

// Bisected is where a command began to fail.
type Bisected struct {
	Bad     steps.Step
	Good    refs.Checkpoint // the last that passed before it; with no ID, its Base commit did
	Skipped []git.ID        // between the two, so any of them may be the first bad one
	Trials  []Trial
}

// Bisect finds the first checkpoint at which a command fails, by trying it in a
// scratch worktree. Exit statuses count as in 'git bisect run'.
func Bisect(ctx context.Context, w *workspace.Workspace, opts BisectOptions) (Bisected, error) {
	b := bisection{w: w, BisectOptions: opts, scratch: scratch{store: w.Store(), with: opts.With, made: map[string]bool{}}, dir: strings.TrimSuffix(w.Repo().Prefix, "/")}
	defer b.scratch.remove()
	if err := b.prepare(ctx); err != nil {
		return Bisected{}, err
	}
	good, bad, err := b.search(ctx)
	if err == nil {
		good, bad, err = b.confirm(ctx, good, bad)
	}
	if err != nil {
		return Bisected{}, err
	}
	skipped := lists.Map(b.states[good+1:bad], func(state steps.Step) git.ID { return state.ID })
	return Bisected{Bad: b.states[bad], Good: b.states[good].Checkpoint, Skipped: skipped, Trials: b.trials}, nil
}

type bisection struct {
	BisectOptions
	w        *workspace.Workspace
	dir      string // where the command runs, below the top
	scratch  scratch
	oldest   git.ID
	states   []steps.Step // oldest first; no two neighbours have the same files
	verdicts []Verdict    // recalled, given or proven
	proven   []Verdict    // by a trial of this search
	passed   []bool       // by the last run in a real worktree
	trials   []Trial
}

func (b *bisection) prepare(ctx context.Context) (err error) {
	for _, path := range b.With {
		if top, _, _ := strings.Cut(path, "/"); path == "." || strings.EqualFold(top, ".git") {
			return fmt.Errorf("cannot bring '%s' along: name a file or folder of the project", git.Quote(path))
		}
	}
	if b.Bad.ID == "" {
		if unsaved, err := Unsaved(ctx, b.w); err != nil {
			return err
		} else if unsaved {
			if _, err := b.w.Save(ctx, workspace.SaveOptions{Kind: refs.KindAuto}); err != nil {
				return err
			}
		}
	}
	row, err := leadingTo(ctx, b.scratch.store, b.Bad, steps.Log{})
	if err != nil {
		return err
	}
	if len(row) == 0 {
		return advice.With(errors.New("there is no checkpoint to search"), "'git checkpoint start' has them saved as you work")
	}
	b.oldest = row[0].ID
	first := steps.Step{Checkpoint: b.Good}
	if b.Good.ID == "" {
		if first.Checkpoint, err = steps.Before(ctx, b.scratch.store, row[0].Checkpoint); err != nil {
			return err
		}
	}
	row = append([]steps.Step{first}, slices.DeleteFunc(row, func(s steps.Step) bool { return s.Ref <= b.Good.Ref })...)
	b.states = slices.CompactFunc(slices.Clone(row), func(a, b steps.Step) bool { return a.SameFiles(b.Snapshot) })
	if b.Good.ID != "" && len(b.states) == 1 {
		return fmt.Errorf("nothing to find: no file changes between %s and the end of the search", b.Good.ID.Short())
	}
	b.verdicts, b.proven, b.passed = make([]Verdict, len(b.states)), make([]Verdict, len(b.states)), make([]bool, len(b.states))
	err = b.recall(ctx, row)
	if b.Good.ID != "" {
		b.verdicts[0] = Good
	}
	return err
}

// recall fills in the verdicts from the newest recorded run on each state's files.
func (b *bisection) recall(ctx context.Context, row []steps.Step) error {
	command, whole := runner.RecordedAs(b.w, b.Command)
	// What is brought along may be other than it was for a recorded run.
	if b.Fresh || !whole || len(b.With) > 0 {
		return nil
	}
	ledger, err := b.w.Ledger(ctx)
	newest, passed := map[[2]git.ID]memory.Run{}, map[[2]git.ID]bool{}
	for _, step := range row {
		files := [2]git.ID{step.Tree, step.Extra}
		for _, run := range ledger[step.ID].Runs {
			// In an agent's transcript, a failure often exits 0 through a pipe.
			if run.Command == command && run.Dir == b.dir && (run.Exit != 0 || run.Proves()) {
				if newest[files] = run; !run.Trial {
					passed[files] = run.Exit == 0
				}
			}
		}
	}
	for i, state := range b.states {
		files := [2]git.ID{state.Tree, state.Extra}
		if run, known := newest[files]; known {
			b.verdicts[i], b.passed[i] = verdictOf(run.Exit), passed[files]
		}
	}
	return err
}

// verdictOf returns "" for a status that ends the search.
func verdictOf(exit int) Verdict {
	switch {
	case exit == 0:
		return Good
	case exit == 125:
		return Skipped
	case exit > 0 && exit < 128:
		return Bad
	}
	return ""
}

func (b *bisection) try(ctx context.Context, i int) (Verdict, error) {
	state := b.states[i]
	id := cmp.Or(state.ID, state.Base)
	if b.Trying != nil {
		b.Trying(id)
	}
	root, err := "", state.Supported()
	if err == nil {
		root, err = b.scratch.show(ctx, state.Snapshot)
	}
	dir := filepath.Join(root, filepath.FromSlash(b.dir))
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return "", fmt.Errorf("cannot lay out %s in a scratch worktree: %w", id.Short(), err)
	}
	outcome, err := runner.Execute(ctx, b.w, runner.Command{
		Args: b.Command, Dir: dir, Env: append(git.CleanEnv(), "PWD="+dir), Stdout: b.Output, Stderr: b.Output, Heard: b.Heard,
	})
	run := outcome.Run
	switch last := i == len(b.states)-1; {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case last && err != nil: // earlier, a script that does not exist yet is a failure, as in git
		return "", err
	case last && (run.Exit == 126 || run.Exit == 127):
		return "", advice.With(fmt.Errorf("the command exited %d at %s, so it could not be run", run.Exit, id.Short()),
			"the scratch worktree has no ignored files; '--with <path>' brings one along")
	case verdictOf(run.Exit) == "":
		return "", advice.With(fmt.Errorf("the search was stopped: the command exited %d at %s", run.Exit, id.Short()),
			"0 is good, 125 skips a checkpoint, and any other status below 128 is bad")
	}
	trial := Trial{Checkpoint: id, Verdict: verdictOf(run.Exit), Exit: run.Exit}
	if b.trials = append(b.trials, trial); b.Tried != nil {
		b.Tried(trial)
	}
	if trial.Verdict == Good {
		b.scratch.noteMade()
	}
	if err != nil || state.ID == "" || len(b.With)+len(b.scratch.copies) > 0 {
		return trial.Verdict, nil //nolint:nilerr // it counts as a failure, and is not worth recording
	}
	run.Source, run.Trial = "bisect", true
	return trial.Verdict, b.w.Record(ctx, state.ID, func(r *memory.Record) { r.AddRun(run) })
}
