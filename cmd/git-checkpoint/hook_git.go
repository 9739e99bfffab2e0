package main

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
)

var postCommitCmd = command{
	name:     "post-commit",
	args:     "[--] [<argument>...]",
	summary:  "Save a checkpoint after a commit",
	examples: []string{"git checkpoint hook post-commit"},
	noJSON:   true,
	bind: func(fs *pflag.FlagSet) action {
		later := fs.Bool("later", false, "") // for the command line that we write for ourselves
		fs.Lookup("later").Hidden = true
		return func(ctx context.Context, e *env, _ []string) error {
			setUp, err := e.op.OpenForHook(ctx, "")
			if setUp {
				hookOpened(e, err)
			}
			switch {
			case e.op.Workspace == nil:
			case *later:
				hookFailed(e.screen, e.op.PostCommitLater(ctx))
			default:
				hookFailed(e.screen, e.op.PostCommit(ctx))
			}
			return nil
		}
	},
}

var postCheckoutCmd = command{
	name:     "post-checkout",
	args:     "[--] [<argument>...]",
	summary:  "Set agents up in a new worktree",
	examples: []string{`git checkpoint hook post-checkout "$@"`},
	noJSON:   true,
	effect:   ops.Reads,
	bind: noFlags(func(ctx context.Context, e *env, args []string) error {
		// Git runs hooks at the top of the worktree. The follow-up moves a context that is exposed.
		fresh := len(args) > 0 && ops.IsNewWorktree(args[0])
		if !fresh && !workspace.Exposed(".") {
			return nil
		}
		if w := hookWorkspace(ctx, e); w != nil && fresh {
			hookFailed(e.screen, ops.PostCheckout(ctx, w))
		}
		return nil
	}),
}

var prePushCmd = command{
	name:     "pre-push",
	args:     "[--] [<remote> [<url>]]",
	summary:  "Keep checkpoints from remotes that you did not choose",
	about:    "It reads git's lines on stdin, and exits 3 to refuse the push.",
	examples: []string{`git checkpoint hook pre-push "$@"`},
	noJSON:   true,
	effect:   ops.Reads,
	bind: noFlags(func(ctx context.Context, e *env, args []string) error {
		url := ""
		if len(args) == 2 {
			url = args[1]
		}
		err := ops.PrePush(ctx, hookWorkspace(ctx, e), url, e.stdin)
		if errors.Is(err, ops.ErrRefused) {
			return exitStatus(e.fail(ops.RefusalStatus, err))
		}
		hookFailed(e.screen, err)
		return nil
	}),
}

// hookWorkspace returns nil, and at most warns, where a command would fail.
func hookWorkspace(ctx context.Context, e *env) *workspace.Workspace {
	// A shared hook also runs in bare repositories, and in clones that never use us.
	if err := e.op.Open(ctx, ""); err == nil && e.op.IsSetUp() || err != nil && ops.IsSetUpAt(ctx, "") {
		hookOpened(e, err)
	}
	return e.op.Workspace
}

// hookOpened is opened for a hook, which only warns.
func hookOpened(e *env, err error) {
	_, err = e.opened(err)
	hookFailed(e.screen, err)
}

// hookFailed says who is speaking, since the user ran git and not us.
func hookFailed(out *screen, err error) {
	if err != nil {
		out.warnf("git-checkpoint: %v", err)
		out.hints(err)
	}
}
