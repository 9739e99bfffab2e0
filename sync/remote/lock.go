package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// lockPatience is how many times sync.timeout one sync waits for another, which
// may be working all the while, or may be about to give up by itself.
const lockPatience = 5

// lockSync keeps out every other sync of the clone. Where somebody is there to
// interrupt it, it waits without limit.
func lockSync(ctx context.Context, w *workspace.Workspace, opts Options) (unlock func(), err error) {
	unlock, err = disk.TryLock(stateFile(w.Store(), lockFile))
	if errors.Is(err, disk.ErrLocked) {
		unlock, err = awaitSync(ctx, w, opts)
	}
	if err == nil {
		_ = disk.WriteCache(stateFile(w.Store(), holderFile), fmt.Append(nil, os.Getpid())) // it only names us to those who wait
	}
	return unlock, err
}

func awaitSync(ctx context.Context, w *workspace.Workspace, opts Options) (unlock func(), err error) {
	lock, patience := stateFile(w.Store(), lockFile), lockPatience*w.Config().Sync.Timeout
	if opts.Progress != nil {
		_, _ = fmt.Fprintf(opts.Progress, "Waiting for %s\r", otherSync(w))
	} else if opts.Warn != nil {
		opts.Warn("waiting for " + otherSync(w))
	}
	if opts.Ask != nil {
		return disk.Lock(ctx, lock)
	}
	unlock, err = disk.LockWithin(ctx, lock, patience)
	if errors.Is(err, disk.ErrLocked) && ctx.Err() == nil {
		err = advice.With(fmt.Errorf("gave up after %s of waiting for %s", patience, otherSync(w)),
			"try again when it has ended; if it hangs, end it, which loses nothing")
	}
	return unlock, err
}

// otherSync describes whoever holds the lock.
func otherSync(w *workspace.Workspace) string {
	file := stateFile(w.Store(), holderFile)
	pid, _ := disk.ReadJSON[int](file)
	info, err := os.Stat(file)
	if pid == 0 || err != nil {
		return "another sync"
	}
	return fmt.Sprintf("another sync (process %d, begun at %s)", pid, info.ModTime().Format(time.TimeOnly))
}
