package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/runner"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

var runCmd = command{
	name:    "run",
	args:    "[--] <command>...",
	summary: "Run a command, and record its result against the exact files",
	about: `Saves the files if they have changed, and runs the command with its input,
output, signals and exit status passed through. Whether it passed, which
tests failed and why are recorded for 'handoff', 'search' and last-green.

With --json the command's output goes to stderr, and the record to stdout.

No shell reads the command; for a pipeline, use sh -c '...'. A command that
is not found gives 127. Failures are read from go test, pytest, unittest,
jest, vitest and cargo test, from compilers and from stack traces; of
anything else, the last three lines are kept. Only the command, its status
and those clues are stored, redacted. A command that writes files which git
does not ignore makes its own result stale.

last-green is the newest checkpoint on whose files no command failed, and
whatever fails now was seen to pass. Where tests are in use, only tests
count, and one test does not stand in for its suite. A pass shows nothing if
files changed during it, even if a stash put them back, or if a pipe hid the
status and the output does not say.`,
	examples: []string{"git checkpoint run -- go test ./...", "git checkpoint run -- sh -c 'make && make test'"},
	group:    groupContext,
	bind:     noFlags(runAndRecord),
}

type runJSON struct {
	memory.Run
	Passed      bool   `json:"passed"`
	Interrupted bool   `json:"interrupted"`
	Checkpoint  git.ID `json:"checkpoint"` // empty if it was not recorded
}

func runAndRecord(ctx context.Context, e *env, args []string) error {
	if _, err := e.workspace(ctx); err != nil {
		return err
	}
	c := runner.Command{Args: args, Stdin: e.stdin, Stdout: e.stdout, Stderr: e.stderr, Signals: true, Starting: e.progress("Saving")}
	if e.json {
		c.Stdout = e.stderr
	}
	o, err := e.op.Run(ctx, c)
	if err != nil {
		return exitStatus(e.fail(cmp.Or(o.Run.Exit, statusFailed), err))
	}
	if o.Unrecorded != nil {
		e.warn(fmt.Errorf("the result was not recorded: %w", o.Unrecorded))
	}
	err = e.report(runJSON{o.Run, o.Run.Passed(), o.Interrupted, o.Checkpoint}, func() {
		// Where a program reads the output, it is the command's alone.
		if o.Checkpoint != "" && isTerminal(e.stderr) {
			verdict := map[bool]string{true: "passed", false: "failed"}[o.Run.Passed()]
			e.notef("Recorded on checkpoint %s: %s", o.Checkpoint.Short(), cmp.Or(o.Run.Summary, verdict))
			if o.Run.Doubt != "" {
				e.warnf("this does not count for last-green: %s", o.Run.Doubt)
			}
		}
	})
	if err != nil || o.Run.Exit == 0 {
		return err
	}
	return exitStatus(o.Run.Exit)
}
