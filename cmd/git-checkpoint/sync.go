package main

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/gate"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

var pushCmd = command{
	name:    "push",
	summary: "Send checkpoints and context to the destination",
	about: `It sends what has been saved, and saves nothing itself. A secret, or a file
that you have ignored since, stays here and is named; the rest of the work goes.
An encrypted destination gets the secrets too.

--allow <path> sends no key that the file has lost since an earlier checkpoint.
Push names such a key as <id>:<path>, which --allow takes too.

With --all, from anywhere, it saves every worktree of every project, sends
each project, and names what still exists only here.

--all makes no first push of a project that is only protected by
agent.protect, or to a destination that a variable names. Push there once.`,
	examples: []string{"git checkpoint save && git checkpoint push", "git checkpoint push --allow testdata/server.key", "git checkpoint push --all"},
	group:    groupSync,
	effect:   ops.ChangesLocally,
	bind: func(fs *pflag.FlagSet) action {
		all, allow := fs.Bool("all", false, "save and send every project on this machine"), allowFlag(fs)
		return func(ctx context.Context, e *env, args []string) error {
			switch {
			case !*all:
				return exchange(remote.Push, allow)(ctx, e, args)
			case len(*allow) > 0:
				return usageErrorf("'--allow' names files of one project, and cannot be used with '--all'")
			}
			return pushAll(ctx, e)
		}
	},
}

var pullCmd = command{
	name:    "pull",
	summary: "Fetch other machines' checkpoints and merge their context",
	about: `Your files, staging and branches stay as they are; 'resume' brings another
machine's work into them.`,
	examples: []string{"git checkpoint pull"},
	group:    groupSync,
	bind:     noFlags(exchange(remote.Pull, new([]string))),
}

var syncCmd = command{
	name:     "sync",
	summary:  "Pull, then push",
	about:    "It also puts back whatever the destination has lost of this clone's work.",
	examples: []string{"git checkpoint sync"},
	group:    groupSync,
	effect:   ops.ChangesLocally,
	bind:     noFlags(exchange(remote.Sync, new([]string))),
}

type exchangeJSON struct {
	remote.Report
	Error string   `json:"error,omitempty"`
	Hints []string `json:"hints,omitempty"`
}

// exchange reports what got through even when something else did not.
func exchange(do func(context.Context, *workspace.Workspace, remote.Options) (remote.Report, error), allow *[]string) action {
	return inProject("", func(ctx context.Context, e *env, w *workspace.Workspace, _ []string) (err error) {
		opts := remoteOptions(ctx, e.dialog)
		if opts.Allow, err = allowedFindings(ctx, e, *allow); err != nil {
			return err
		}
		report, err := do(ctx, w, opts)
		if report.Destination == "" {
			return err
		}
		describeExchange(e.screen, report, err == nil)
		if len(report.Findings) > 0 {
			e.hintf("to send that too: git checkpoint push %s", gate.AllowFlags(w.Repo(), report.Findings))
		}
		if err != nil {
			_ = e.report(exchangeJSON{report, text.Printable(err.Error()), advice.Of(err)}, func() {}) // err says more
			return err
		}
		return e.report(report, func() {})
	})
}

func describeExchange(out *screen, r remote.Report, whole bool) {
	var done phrases
	done.addIf(r.Received > 0, "received "+plural(r.Received, "checkpoint"))
	done.addIf(r.Merged, "merged the context")
	done.addIf(r.Dropped > 0, "dropped "+plural(r.Dropped, "checkpoint")+" as another machine did")
	done.addIf(r.Sent > 0, "sent "+plural(r.Sent, "checkpoint"))
	done.addIf(r.Sent == 0 && r.Published && whole, "sent this clone's context and list of checkpoints")
	done.addIf(r.Conversations.Received > 0, "received news of "+plural(r.Conversations.Received, "conversation"))
	done.addIf(r.Conversations.Sent > 0, "sent news of "+plural(r.Conversations.Sent, "conversation"))
	done.addIf(len(done) == 0 && whole, "nothing new")
	if len(done) > 0 {
		out.notef("%s: %s", text.Line(r.Destination), strings.Join(done, ", "))
	}
	warnAll(out, r.Warnings)
	for _, work := range r.Newer {
		out.hintf("%s has work from %s (%s); 'git checkpoint resume' continues it here", text.Line(work.Machine), out.ago(work.Time), work.ID.Short())
	}
}

// verifyRemote is 'verify --remote'.
func verifyRemote(ctx context.Context, ui *dialog, w *workspace.Workspace) error {
	proof, err := remote.Verify(ctx, w, remoteOptions(ctx, ui))
	if err != nil {
		return err
	}
	return ui.report(proof, func() {
		ui.printf("Restored %s from '%s' alone: %s and the context match, and %s came back whole\n", proof.Checkpoint.Short(),
			text.Line(proof.Destination), plural(proof.Files, "file"), plural(proof.Checkpoints, "checkpoint"))
		if proof.Conversations > 0 {
			ui.printf("Read back all that it has of %s\n", plural(proof.Conversations, "conversation"))
		}
		if proof.UnsentConversations > 0 {
			ui.printf("It lacks the latest of %s; 'git checkpoint push' sends that\n", plural(proof.UnsentConversations, "conversation"))
		}
		if proof.Unread > 0 {
			ui.printf("Only what %s stored was read, not the checkpoints of %s\n", text.Line(proof.Machine), plural(proof.Unread, "other clone"))
		}
	})
}

func allowFlag(fs *pflag.FlagSet) *[]string {
	return fs.StringArray("allow", nil, "let the present findings in this `path` go; may be repeated")
}

// allowedFindings turns the values of --allow into the names of findings: paths from the
// top of the worktree, the ids of commits, <id>:<path> and our notes refs.
func allowedFindings(ctx context.Context, e *env, args []string) ([]string, error) {
	names, err := e.paths(ctx, args)
	if err != nil {
		return nil, err
	}
	for i, arg := range args {
		id, _, _ := strings.Cut(arg, ":")
		if !disk.Exists(arg) && (strings.Trim(id, "0123456789abcdef") == "" || arg == refs.ContextNotes || arg == refs.LedgerNotes) {
			names[i] = arg
		}
	}
	return names, nil
}
