package refs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// gcWatch tells whether 'git gc' ran during an operation. With --prune=now it
// deletes objects that no ref reached when it looked, however new they are.
type gcWatch struct {
	dir     string
	changed time.Time
	running bool
	retry   bool // an earlier attempt lost objects, so nothing cached can be trusted
}

// watchGC starts a watch. A gc keeps the file gc.pid in the common directory
// while it runs, so one that came and went has changed that folder.
func (s *Store) watchGC() gcWatch {
	w := gcWatch{dir: s.Git.CommonDir}
	if info, err := os.Stat(w.dir); err == nil {
		w.changed = info.ModTime()
	}
	w.running = w.runningNow()
	return w
}

func (w gcWatch) runningNow() bool {
	info, err := os.Stat(filepath.Join(w.dir, "gc.pid"))
	return err == nil && time.Since(info.ModTime()) < 12*time.Hour // git's own limit
}

func (w gcWatch) mayHaveRun() bool {
	if w.running || w.runningNow() {
		return true
	}
	info, err := os.Stat(w.dir)
	return err != nil || !info.ModTime().Equal(w.changed)
}

// secure proves, after a transaction, that a gc has taken nothing that the refs
// need and will not. If it has, the transaction is taken back.
func (w gcWatch) secure(x *session, updates []git.RefUpdate) error {
	var fresh []git.ID
	var back []git.RefUpdate
	for _, u := range updates {
		if u.New != "" && !u.Force {
			fresh = append(fresh, u.New)
			back = append(back, git.RefUpdate{Name: u.Name, Old: u.New, New: u.Old})
		}
	}
	if len(fresh) == 0 || !w.mayHaveRun() {
		return nil
	}
	err := w.protect(x, fresh...)
	if err == nil || x.ctx.Err() != nil {
		return err
	}
	for _, u := range back {
		// The gc spares one of a notes ref's two commits, whichever it saw, and may
		// not have reached the other yet. So the ref ends at one that is out of its reach.
		if u.New == "" || w.protect(x, u.Old) != nil && w.protect(x, u.New) == nil {
			err = errors.Join(err, x.updateRefs([]git.RefUpdate{u}))
		}
	}
	return fmt.Errorf("%w: %w", errPruned, err)
}

// protect fails unless the commits are whole, and will stay so.
func (w gcWatch) protect(x *session, commits ...git.ID) (err error) {
	for range 3 { // a gc also removes the temporary file of a pack that is being written
		if !w.runningNow() {
			return x.Git.CheckBeyondHead(x.ctx, commits)
		}
		if err = x.Git.PackBeyondHead(x.ctx, commits); err == nil { // it leaves alone a pack made after it began
			break
		}
	}
	return err
}

var errPruned = errors.New("'git gc' removed objects while they were being saved")

// outlastGC runs an operation, and again if it failed while a gc was at work.
func (s *Store) outlastGC(ctx context.Context, do func(gcWatch) error) error {
	for attempt := 0; ; attempt++ {
		watch := s.watchGC()
		watch.retry = attempt > 0
		err := do(watch)
		if err == nil || attempt == 15 || ctx.Err() != nil || !watch.mayHaveRun() {
			return s.explain(err, "")
		}
		for deadline := time.Now().Add(time.Second); errors.Is(err, errPruned) && watch.runningNow() && time.Now().Before(deadline); {
			time.Sleep(5 * time.Millisecond)
		}
	}
}
