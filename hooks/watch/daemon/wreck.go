package daemon

import (
	"context"
	"os"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

const (
	// mostOpenings is how often a worktree is tried whose project has its repository.
	mostOpenings = 30
	// restWithoutGit is how many times longer than a save without .git the pause after it is.
	restWithoutGit = 30
)

// recordWanted notes outside .git that this process watches, once the project has a
// folder of data. The watcher of all projects finds a rescued one by itself.
func (r *watcher) recordWanted() {
	if r.opts.Mode == watch.Global {
		return
	}
	if p, found := registry.Find(r.w.Repo()); found {
		r.project = p
		r.writeWanted(false)
	}
}

func (r *watcher) wantedFile() string { return watch.WantedFile(r.project.Dir, r.home.Root) }

func (r *watcher) writeWanted(waiting bool) {
	if err := disk.CacheJSON(r.wantedFile(), watch.Wanted{PID: os.Getpid(), Mode: r.opts.Mode, Flags: *r.record.Flags, Waiting: waiting}); err != nil {
		r.logf("%v", err)
	}
}

// isWanted is false once the user has stopped this watcher, or another has started.
func (r *watcher) isWanted() bool {
	if r.project.Dir == "" {
		return false
	}
	wanted, _ := disk.ReadJSON[watch.Wanted](r.wantedFile())
	return wanted.PID == os.Getpid()
}

func (r *watcher) forgetWanted() {
	if r.isWanted() {
		_ = os.Remove(r.wantedFile()) // at worst a rescue starts a watcher
	}
}

// outlastWreck saves the folder in the spare while its .git is gone or new. It returns
// the worktree once that is the project's again, or nil if the watcher is to end.
func (r *watcher) outlastWreck(ctx context.Context) *workspace.Workspace {
	sp, err := spare.Of(r.project)
	if r.opts.Live != nil && !disk.Exists(r.home.Dir) { // the log has gone too
		r.log = r.opts.Live
	}
	// The pause lets the removal of the whole folder finish, and a server's end arrive.
	if !r.isWanted() || err != nil || !disk.Exists(r.home.Root) || clock.Sleep(ctx, maxSleep/4) != nil || !r.canWait() {
		r.logf("stopped, because the worktree or its git directory is gone")
		return nil
	}
	r.logf("the git directory is gone; 'git checkpoint rescue' brings it back, and the watcher then goes on")
	r.writeWanted(true)
	var nextSave time.Time
	for began, whole := clock.Real(), 0; r.canWait() && whole <= mostOpenings && time.Since(began) < spare.StandInFor; {
		if whole++; sp.Wrecked() {
			whole = 0
		}
		if now := clock.Real(); whole == 0 && now.After(nextSave) && r.home.Root == r.project.Root {
			ops.StepWithoutGit(context.WithoutCancel(ctx), sp)
			nextSave = now.Add(max(stepAfter, restWithoutGit*time.Since(now)))
		} else if whole > 1 { // a rescue has had a moment to finish
			if w := reopen(ctx, r.home.Root); w != nil {
				return w
			}
		}
		if clock.Sleep(ctx, maxSleep) != nil {
			break
		}
	}
	if r.canWait() {
		r.forgetWanted()
	} else if r.isWanted() { // the folder has gone, and its rescue is to start a watcher
		r.writeWanted(false)
	}
	return nil
}

func (r *watcher) canWait() bool {
	now, err := os.Stat(r.home.Root)
	return err == nil && os.SameFile(now, r.originals[r.home.Root]) && r.isWanted()
}

// reopen returns the worktree at root if it is one to watch, or nil.
func reopen(ctx context.Context, root string) (w *workspace.Workspace) {
	_ = ops.Do(ctx, nil, func(op *ops.Operation) error { // it is tried again
		op.Declare(ops.Attends)
		if (op.OpenToSave(ctx, root) == nil || op.Salvage(ctx, root)) && op.Root() == root && ops.WantsWatching(op.Workspace) {
			w = op.Workspace
		}
		return nil
	})
	return w
}
