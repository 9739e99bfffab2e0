// Package daemon is the watcher itself: it saves a worktree whenever it changes.
//
// It is not stable API, and may change in any release.
package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/control"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/githook"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/logfile"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/notify"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
)

// maxSleep is the longest that a watcher sleeps.
const maxSleep = time.Second

// watcher is a running watcher. Only tree, quit and errands are shared between goroutines.
type watcher struct {
	w    *workspace.Workspace
	opts watch.Options
	home watch.Home
	log  io.Writer
	// project is zero until the watcher has recorded there that it is wanted.
	project registry.Project
	// originals are the worktree and the lock file, as they were at the start.
	originals map[string]os.FileInfo

	tree    atomic.Pointer[notify.Tree] // nil while polling
	quit    chan string                 // control.Stop or control.Yield
	errands *errands

	schedule        schedule
	scan            scan
	saved           refs.Snapshot // the last checkpoint's
	worked          time.Time     // when it last saved; zero after freeMemory
	looked          time.Time     // when it last looked after the sync
	warned          time.Time     // when it last logged that the budget is passed
	learner         learner
	record, written watch.Record
}

// Run watches until ctx ends, watch.Stop is called or the worktree is deleted, then
// saves what is pending. It outlasts the loss of .git. If a watcher runs already it returns watch.ErrRunning.
func Run(ctx context.Context, w *workspace.Workspace, opts watch.Options) error {
	if opts.Mode != watch.Embedded && watch.HomeOf(w.Store()).Running(ctx) {
		opts = keepFlags(w, opts)
	}
	wrecked, err := runOnce(ctx, w, opts)
	for wrecked != nil {
		if w = wrecked.outlastWreck(ctx); w == nil {
			return nil
		}
		if wrecked, err = runOnce(ctx, w, opts); errors.Is(err, watch.ErrRunning) { // a rescue has started one
			return nil
		}
	}
	return err
}

// runOnce is Run for as long as the git directory lasts. It returns the watcher if that has gone.
func runOnce(ctx context.Context, w *workspace.Workspace, opts watch.Options) (wrecked *watcher, err error) {
	unlock, err := watch.HomeOf(w.Store()).Claim(ctx, opts.Mode)
	if err != nil {
		return nil, err
	}
	defer unlock()
	r, err := newWatcher(w, opts)
	if err != nil {
		return nil, err
	}
	r.errands = r.newErrands(ctx)
	defer r.errands.end()
	stopServing, err := r.home.Serve(r.answer)
	if err != nil {
		r.failed(fmt.Errorf("cannot start: %w", err))
		r.publish()
		return nil, err
	}
	defer stopServing()

	// A save that has begun is finished, whatever ends the watcher.
	work := context.WithoutCancel(ctx)
	r.logf("watching '%s' (%s, process %d)", w.Root(), opts.Mode, os.Getpid())
	if err := githook.Guard(work, w.Repo()); err != nil {
		r.logf("%v", err)
	}
	defer r.stopListening() // the process may outlive a panic here
	r.recordWanted()
	r.listen(work)
	r.publish()
	if r.begin(work); r.project.Dir == "" { // the first save may have made its folder
		r.recordWanted()
	}
	ending := r.loop(work, ctx.Done())
	r.learner.stop()
	r.stopListening()
	if r.gone() {
		return r, nil
	}
	r.forgetWanted()
	return nil, r.end(work, ending)
}

// keepFlags adds to opts the flags of the watcher that is to be replaced.
func keepFlags(w *workspace.Workspace, opts watch.Options) watch.Options {
	old := watch.HomeOf(w.Store()).Read()
	if settings := w.Config().Watch; old.Flags == nil { // the first release recorded only their effect
		old.Flags = &watch.Flags{Poll: old.Polling == errAsked.Error() && !settings.Poll}
		if old.Interval != text.Duration(settings.Interval) {
			old.Flags.Interval, _ = time.ParseDuration(old.Interval)
		}
	}
	return old.Flags.Under(opts)
}

func newWatcher(w *workspace.Workspace, opts watch.Options) (*watcher, error) {
	h := watch.HomeOf(w.Store())
	r := &watcher{opts: opts, home: h, quit: make(chan string, 1), originals: map[string]os.FileInfo{}, record: h.Read()}
	for _, path := range []string{w.Root(), h.LockFile()} {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		r.originals[path] = info
	}
	r.log = openLog(h, opts)
	r.record.Build, r.record.Flags = control.Build(), &watch.Flags{Interval: opts.Interval, Poll: opts.Poll}
	r.record.State = watch.State{
		PID: os.Getpid(), Mode: opts.Mode, Started: clock.Real(),
		LastSave: r.record.LastSave, LastCheckpoint: r.record.LastCheckpoint,
	}
	r.adopt(w)
	r.publish()
	return r, nil
}

// adopt goes on with a workspace's settings.
func (r *watcher) adopt(w *workspace.Workspace) {
	r.w, r.schedule.Watch = w, w.Config().Watch
	r.schedule.Poll = r.schedule.Poll || r.opts.Poll
	if r.opts.Interval != 0 {
		r.schedule.Interval = r.opts.Interval
	}
	r.record.Interval = text.Duration(r.schedule.Interval)
}

// loop returns the request that ended it, if one did.
func (r *watcher) loop(ctx context.Context, done <-chan struct{}) (ending string) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		var changed <-chan struct{}
		var failed <-chan error
		if tree := r.tree.Load(); tree != nil {
			changed, failed = tree.Changed, tree.Failed
		}
		select {
		case <-done:
			return ""
		case ending := <-r.quit:
			return ending
		case err := <-failed:
			if r.gone() {
				return ""
			}
			r.fallBack(err)
		case <-changed:
			if r.gone() {
				return ""
			}
			r.errands.ahead.changed()
			first := r.schedule.unstepped.IsZero()
			if r.schedule.changed(clock.Real()); first {
				timer.Reset(r.sleep())
			}
		case <-timer.C:
			if r.gone() {
				return ""
			}
			r.checkForChanges(ctx)
			r.saveIfDue(ctx)
			r.stepIfDue(ctx)
			r.errands.preload()
			r.lookAfterSync()
			r.publish()
			r.freeMemory()
			timer.Reset(r.sleep())
		}
	}
}

// sleep returns the time until there may be something to do.
func (r *watcher) sleep() time.Duration {
	sleep := untilTick(r.tick())
	if r.schedule.pending() && r.record.Waiting == "" {
		sleep = min(sleep, time.Until(r.schedule.due()))
	}
	if due, wanted := r.schedule.stepDue(r.record.Waiting != ""); wanted {
		sleep = min(sleep, time.Until(due))
	}
	if r.tree.Load() == nil {
		sleep = min(sleep, time.Until(r.scan.nextPoll))
	}
	return sleep
}

// freeMemory gives the system back the memory that the last work took. Left to
// itself, an idle program keeps it for minutes.
func (r *watcher) freeMemory() {
	if !r.worked.IsZero() && time.Since(r.worked) > maxSleep/2 && !r.schedule.pending() {
		r.worked = time.Time{}
		debug.FreeOSMemory()
	}
}

func (r *watcher) gone() bool {
	for path, then := range r.originals {
		// Any other error may pass, as when a network filesystem is away.
		if now, err := os.Stat(path); errors.Is(err, os.ErrNotExist) || err == nil && !os.SameFile(then, now) {
			return true
		}
	}
	return false
}

// answer runs beside the loop, so that a save need not wait for the watcher's own.
func (r *watcher) answer(ctx context.Context, request control.Request) (control.Reply, error) {
	switch request.Op {
	case control.Ping:
		return control.Reply{}, nil
	case control.Stop, control.Yield:
		select {
		case r.quit <- request.Op:
		default:
		}
		return control.Reply{}, nil
	case control.Where, control.Save, control.Tell:
		if request.Errand != nil {
			outcome, err := r.runErrand(ctx, request.Op, *request.Errand)
			return control.Reply{Outcome: outcome}, err
		}
	case control.Changes:
		if tree := r.tree.Load(); tree != nil {
			report, err := tree.Since(ctx, capture.Query{Token: request.Token, Folders: request.Folders})
			return control.Reply{Token: report.Token, Complete: report.Complete, Folders: report.Folders}, err
		}
	}
	return control.Reply{}, errors.ErrUnsupported
}

// publish writes the state for Status, if it has changed.
func (r *watcher) publish() {
	r.record.Folders = 0
	if tree := r.tree.Load(); tree != nil {
		r.record.Folders = tree.Watches()
	}
	if r.record == r.written || r.gone() {
		return
	}
	if data, err := json.Marshal(r.record); err == nil && disk.WriteCache(r.home.RecordFile(), data) == nil {
		r.written = r.record
	}
}

func (r *watcher) logf(format string, args ...any) { logfile.Printf(r.log, format, args...) }

// failed records an error for Status, and logs it unless it is the last one again.
func (r *watcher) failed(err error) {
	message := r.w.Redact(err.Error())
	if message != r.record.LastError {
		r.logf("%s", message)
	}
	r.record.LastError, r.record.LastErrorTime = message, clock.Real()
}
