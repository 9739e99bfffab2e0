package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/conversation/keep"
	"github.com/git-checkpoint/git-checkpoint/context/purge"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/agent"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/githook"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// afterInterrupt is how long the follow-up of an interrupted operation may take.
const afterInterrupt = 3 * time.Second

// followUp is all that follows an operation. A step that fails stops no other.
func (op *Operation) followUp(ctx context.Context, failed bool) (err error) {
	if op.Workspace == nil || op.effect == Attends {
		return nil
	}
	if op.effect >= Reads {
		rearm(ctx, op.Workspace)
		TakeUpSync(op.Workspace)
		if op.salvaged {
			return nil
		}
		return keepOutOfPackages(ctx, op.Workspace)
	}
	w, repo := op.Workspace, op.Repo()
	// A failure may have left no repository, or been the refusal of the home folder.
	if failed && (!disk.Exists(repo.GitDir) || githook.CheckHome(repo) != nil) {
		return nil
	}
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), afterInterrupt)
		defer cancel()
	}
	settingsKnown := !op.salvaged
	if !op.saved { // anything but a save may have changed the settings
		fresh, err := w.Reopen()
		w, settingsKnown = cmp.Or(fresh, w), err == nil
	}
	changed := !op.saved || op.news

	// The workspace writes the tool files with the context, unless it stops halfway.
	if failed && !op.saved && settingsKnown && op.IsSetUp() {
		_, _ = w.WriteToolFiles(ctx) // the operation's own error says more
	}
	if op.effect != Polls && settingsKnown {
		err = errors.Join(agent.AfterRestore(ctx, w), keepOutOfPackages(ctx, w))
	}
	rearm(ctx, w)
	if !op.hook && settingsKnown && purge.Unfinished(w.Store()) { // it may take long, so not while an agent or git waits
		err = errors.Join(err, purge.Adopt(ctx, w, nil))
	}
	if !op.hook && settingsKnown && w.Config().Conversations.Keep == "off" {
		err = errors.Join(err, keep.DropCopies(ctx, repo))
	}
	if !op.hook && (op.effect != Polls || op.saved) { // an agent's hook has seen to it
		takeUpKeeping(w)
	}
	if !w.Config().Spare.Enabled || !WantsWatching(w) {
		spare.Pause(repo)
	} else if !op.saved {
		_ = spare.Refresh(ctx, w.Store()) // the next save does as much, and status shows its failure
	}
	if op.effect != ChangesLocally && (changed || op.urgent) {
		startBackground(w, op.urgent)
	} else if op.effect != ChangesLocally {
		TakeUpSync(w)
	}
	if op.hasty {
		ctx = disk.WithLockDeadline(ctx, 100*time.Millisecond)
	}
	if (op.effect != Polls || changed) && settingsKnown {
		err = errors.Join(err, conversation.UpdateResumeFile(ctx, withWatcher(w)))
	}
	return err
}

// rearm puts back the hooks of agents, as after 'git clean -x'. What it cannot do, status names.
func rearm(ctx context.Context, w *workspace.Workspace) {
	if titles, _ := agent.Rearm(ctx, agentScope(w)); len(titles) > 0 {
		warn(w, advice.With(fmt.Errorf("the hooks of %s had been deleted, and are put back", english.WordSeries(titles, "and")),
			"'git checkpoint agent remove' takes them out for good"))
	}
}
