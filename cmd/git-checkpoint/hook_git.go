package main

import (
	"context"
	"errors"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/githook"
	"github.com/git-checkpoint/git-checkpoint/hooks/project"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

var postCommitCmd = command{
	name:     githook.PostCommit,
	args:     "[--] [<argument>...]",
	summary:  "Save a checkpoint after a commit",
	examples: []string{"git checkpoint hook post-commit"},
	noJSON:   true,
	bind: noFlags(func(ctx context.Context, e *env, _ []string) error {
		w := e.hookWorkspace(ctx)
		if w == nil {
			w = workspace.Salvage(ctx, "")
		}
		if w != nil {
			e.hookFailed(project.PostCommit(ctx, w))
		}
		return nil
	}),
}

var postCheckoutCmd = command{
	name:     githook.PostCheckout,
	args:     "[--] [<argument>...]",
	summary:  "Set agents up in a new worktree",
	examples: []string{`git checkpoint hook post-checkout "$@"`},
	noJSON:   true,
	bind: noFlags(func(ctx context.Context, e *env, args []string) error {
		if len(args) == 0 || !project.IsNewWorktree(args[0]) {
			return nil
		}
		if w := e.hookWorkspace(ctx); w != nil {
			e.hookFailed(project.PostCheckout(ctx, w))
		}
		return nil
	}),
}

var prePushCmd = command{
	name:     githook.PrePush,
	args:     "[--] [<remote> [<url>]]",
	summary:  "Keep checkpoints from remotes that you did not choose",
	about:    "It reads git's lines on stdin, and exits 3 to refuse the push.",
	examples: []string{`git checkpoint hook pre-push "$@"`},
	noJSON:   true,
	bind: noFlags(func(ctx context.Context, e *env, args []string) error {
		url := ""
		if len(args) == 2 {
			url = args[1]
		}
		err := project.PrePush(ctx, e.hookWorkspace(ctx), url, e.stdin)
		if errors.Is(err, project.ErrRefused) {
			return exitStatus(e.fail(githook.RefusalStatus, err))
		}
		e.hookFailed(err)
		return nil
	}),
}

// hookWorkspace returns nil, and at most warns, where a command would fail.
func (e *env) hookWorkspace(ctx context.Context) *workspace.Workspace {
	w, err := workspace.Open(ctx, "")
	if err == nil {
		if githook.Enabled(w.Store().Git) {
			e.adopt(w)
		}
		return w
	}
	// A shared hook also runs in bare repositories, and in clones that never use us.
	if repo, _ := git.Open(ctx, ""); repo != nil && githook.Enabled(repo) {
		e.hookFailed(err)
	}
	return nil
}

// hookFailed says who is speaking, since the user ran git and not us.
func (e *env) hookFailed(err error) {
	if err != nil {
		e.warnf("git-checkpoint: %v", err)
		e.hints(err)
	}
}
