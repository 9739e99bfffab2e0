package main

import (
	"context"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

var pushCmd = command{
	name:    "push",
	summary: "Send checkpoints and context to the destination",
	about: `It sends what has been saved, and saves nothing itself. A checkpoint that
holds a file which you have ignored since stays here, and is named.`,
	examples: []string{"git checkpoint save && git checkpoint push"},
	group:    groupSync,
	bind:     noFlags(exchange(remote.Push)),
}

var pullCmd = command{
	name:    "pull",
	summary: "Fetch other machines' checkpoints and merge their context",
	about: `Your files, staging and branches stay as they are; 'resume' brings another
machine's work into them.`,
	examples: []string{"git checkpoint pull"},
	group:    groupSync,
	bind:     noFlags(exchange(remote.Pull)),
}

var syncCmd = command{
	name:     "sync",
	summary:  "Pull, then push",
	about:    "It also puts back whatever the destination has lost of this clone's work.",
	examples: []string{"git checkpoint sync"},
	group:    groupSync,
	bind:     noFlags(exchange(remote.Sync)),
}

type exchangeJSON struct {
	remote.Report
	Error string   `json:"error,omitempty"`
	Hints []string `json:"hints,omitempty"`
}

// exchange reports what got through even when something else did not.
func exchange(do func(context.Context, *workspace.Workspace, remote.Options) (remote.Report, error)) action {
	return func(ctx context.Context, e *env, _ []string) error {
		w, err := e.workspace(ctx)
		if err != nil {
			return err
		}
		report, err := do(ctx, w, e.remoteOptions(ctx))
		if report.Destination == "" {
			return err
		}
		e.describeExchange(report, err == nil)
		if err != nil {
			_ = e.report(exchangeJSON{report, text.Printable(err.Error()), advice.Of(err)}, func() {}) // err says more
			return err
		}
		return e.report(report, func() {})
	}
}

func (e *env) describeExchange(r remote.Report, whole bool) {
	var done []string
	add := func(happened bool, what string) {
		if happened {
			done = append(done, what)
		}
	}
	add(r.Received > 0, "received "+plural(r.Received, "checkpoint"))
	add(r.Merged, "merged the context")
	add(r.Dropped > 0, "dropped "+plural(r.Dropped, "checkpoint")+" as another machine did")
	add(r.Sent > 0, "sent "+plural(r.Sent, "checkpoint"))
	add(r.Sent == 0 && r.Published && whole, "sent this clone's context and list of checkpoints")
	add(len(done) == 0 && whole, "nothing new")
	if len(done) > 0 {
		e.notef("%s: %s", text.Line(r.Destination), strings.Join(done, ", "))
	}
	e.warnAll(r.Warnings)
	if len(r.Held) > 0 {
		held := r.Held[0]
		e.warnf("held back %s: %s has %s, which is ignored now", plural(len(r.Held), "checkpoint"), held.ID.Short(), showPath(held.Path))
		e.hintf("'git checkpoint purge %s' takes it out, so that they can go; 'git checkpoint keep %s' sends that one as it is", showPath(held.Path), held.ID.Short())
	}
	for _, work := range r.Newer {
		e.hintf("%s has work from %s (%s); 'git checkpoint resume' continues it here", text.Line(work.Machine), e.ago(work.Time), work.ID.Short())
	}
}

// verifyRemote is 'verify --remote'.
func (e *env) verifyRemote(ctx context.Context, w *workspace.Workspace) error {
	proof, err := remote.Verify(ctx, w, e.remoteOptions(ctx))
	if err != nil {
		return err
	}
	return e.report(proof, func() {
		e.printf("Restored %s from '%s' alone: %s and the context match, and %s came back whole\n", proof.Checkpoint.Short(),
			text.Line(proof.Destination), plural(proof.Files, "file"), plural(proof.Checkpoints, "checkpoint"))
		if proof.Unread > 0 {
			e.printf("Only what %s stored was read, not the checkpoints of %s\n", text.Line(proof.Machine), plural(proof.Unread, "other clone"))
		}
	})
}
