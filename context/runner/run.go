// Package runner runs a command as a shell would, reads its output on the way
// through, and records the result against a checkpoint.
//
// It is not stable API, and may change in any release.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/internal/clue"
	"github.com/git-checkpoint/git-checkpoint/context/internal/evidence"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

var errNoCommand = errors.New("no command to run")

// Command is a program to run, without a shell.
type Command struct {
	Args           []string
	Dir            string   // "" for the folder that the workspace was opened in
	Env            []string // nil for this process's
	Stdin          io.Reader
	Stdout, Stderr io.Writer // nil discards
	// Signals passes this process's signals on to the command, which then decides
	// when to end. Without it the command is ended when the context is.
	Signals bool
	// Starting is called before the command starts, and Heard before each piece of
	// its output is passed on. Either may be nil.
	Starting func()
	Heard    func(output []byte)
}

// Outcome is how a command ended. A signal gives Run.Exit 128 plus its number.
type Outcome struct {
	Run         memory.Run
	Interrupted bool   // someone stopped it, so its status says nothing of the files
	Checkpoint  git.ID // where Run recorded it; empty if it did not
	Unrecorded  error  // why it could not be recorded
}

// Run saves the files, runs a command, and records its result against that
// checkpoint. The command runs even if nothing can be saved. The error is that
// of a command that could not be started, for which Run.Exit is a shell's 126 or 127.
func Run(ctx context.Context, w *workspace.Workspace, c Command) (Outcome, error) {
	if len(c.Args) == 0 {
		return Outcome{}, errNoCommand
	}
	if err := c.find(w.Repo()); err != nil {
		return c.unstarted(err)
	}
	saved, unsaved := w.Save(ctx, workspace.SaveOptions{Kind: refs.KindRun, Message: text.Shorten(w.Redact(text.Line(shellLine(c.Args))), 200)})
	var before filesBefore
	if unsaved == nil {
		before = lookBefore(ctx, w, saved.Snapshot)
	}
	if err := ctx.Err(); err != nil {
		return Outcome{}, err
	}
	outcome, err := Execute(ctx, w, c)
	if err != nil || outcome.Interrupted && !outcome.Run.Failed {
		return outcome, err
	}
	outcome.Run.Source = "run"
	if outcome.Run.Proves() && unsaved == nil && before.editedSince(context.WithoutCancel(ctx), w, scriptOf(c.Args)) {
		outcome.Run.Doubt = memory.FilesChanged
	}
	if outcome.Unrecorded = unsaved; unsaved == nil {
		outcome.Unrecorded = w.Record(context.WithoutCancel(ctx), saved.ID, func(r *memory.Record) { r.AddRun(outcome.Run) })
	}
	if outcome.Unrecorded == nil {
		outcome.Checkpoint = saved.ID
	}
	return outcome, nil
}

// Execute is Run without the checkpoint and the record, for a command that runs
// on a copy of the files.
func Execute(ctx context.Context, w *workspace.Workspace, c Command) (Outcome, error) {
	if len(c.Args) == 0 {
		return Outcome{}, errNoCommand
	}
	dir := strings.TrimSuffix(w.Repo().Prefix, "/")
	c.Dir = filepath.Clean(cmp.Or(c.Dir, w.Repo().Path(dir)))
	// A copy has the same folders below its top as the worktree has.
	top, mirrored := strings.CutSuffix(c.Dir, string(filepath.Separator)+filepath.FromSlash(dir))
	if !mirrored {
		dir = ""
	}
	end, report, err := c.run(ctx)
	if err != nil {
		return c.unstarted(err)
	}
	run := evidence.Describe(w, top, dir, shellLine(c.Args), end.status, report)
	if run.Passed() && clue.Hidden(scriptOf(c.Args), report) {
		run.Doubt = "the exit status is another command's"
	}
	if end.interrupted {
		// Runners answer Ctrl-C or a closed pipe with a status, a trace or a bare FAIL.
		run.Failed = run.Failed && len(report.Failures)+len(report.Errors) > 0
	}
	return Outcome{Run: run, Interrupted: end.interrupted}, nil
}

var errNoShell = errors.New("it is no program, and there is no sh to run it as a script")

// find returns why there is no program to start.
func (c Command) find(repo *git.Repo) error {
	dir := cmp.Or(c.Dir, repo.Path(repo.Prefix))
	args, err := launch(c.Args, dir)
	if err != nil {
		return err
	}
	program := args[0]
	if filepath.Base(program) != program && !filepath.IsAbs(program) && program != "" {
		// Joining would clean the path, and so misread a ".." that follows a link.
		program = dir + string(filepath.Separator) + program
	}
	_, err = exec.LookPath(program)
	if cause, ok := errors.AsType[*exec.Error](err); ok {
		return cause.Err
	}
	return err
}

func (c Command) unstarted(err error) (Outcome, error) {
	outcome, noShell := Outcome{Run: memory.Run{Exit: 126}}, errors.Is(err, errNoShell)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		outcome.Run.Exit, err = 127, errors.New("no such command")
	}
	if err = fmt.Errorf("cannot run '%s': %w", c.Args[0], disk.Cause(err)); strings.ContainsAny(c.Args[0], " |=") {
		err = advice.With(err, "no shell reads the command; for one, use -- sh -c '<line>'")
	} else if noShell {
		err = advice.With(err, "run it from Git Bash, or name its interpreter first")
	}
	return outcome, err
}

// RecordedAs returns a command as its runs name it in the ledger, and whether
// that is all of it: one that was shortened or redacted may stand for others too.
func RecordedAs(w *workspace.Workspace, args []string) (command string, whole bool) {
	line := shellLine(args)
	command = evidence.Describe(w, w.Root(), "", line, 0, clue.Report{}).Command
	return command, command == line
}

// shellLine quotes arguments so that the line can be pasted into a shell. The
// ledger knows a command by this spelling, so it must not change.
func shellLine(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		if quoted[i] = arg; arg == "" || strings.ContainsAny(arg, " \t\n'\"\\$`!*?[](){}<>|&;#~") {
			quoted[i] = text.SingleQuoted(arg)
		}
	}
	return strings.Join(quoted, " ")
}
