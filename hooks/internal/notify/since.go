package notify

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Changes answers Since.
type Changes struct {
	// Token names the moment of this answer.
	Token string
	// Complete says that nothing changed outside Folders. Without it, anything may have.
	Complete bool
	// Folders had an entry added, removed or written. Each stands for itself
	// alone, not for the folders below it.
	Folders []string
}

// ordered says that the system keeps one queue for all watches, so that a
// cookie's event comes after the events of every earlier change. Only inotify
// promises that.
const ordered = runtime.GOOS == "linux"

// Since tells what has changed since the answer that gave token, up to and
// including every change that was made before the call.
func (t *Tree) Since(ctx context.Context, token string) (Changes, error) {
	if !ordered {
		return Changes{}, errors.ErrUnsupported
	}
	t.CheckRules()
	if err := t.catchUp(ctx); err != nil {
		return Changes{}, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	folders, ours := t.journal.since(token)
	if !ours || t.stale || t.listing || t.broken {
		return Changes{Token: t.journal.token()}, nil
	}
	for folder, watched := range t.folders {
		if !watched {
			folders = append(folders, folder)
		}
	}
	return Changes{Token: t.journal.token(), Complete: true, Folders: folders}, nil
}

// catchUp creates a cookie file and waits for its event.
func (t *Tree) catchUp(ctx context.Context) error {
	name, seen := rand.Text(), make(chan struct{}, 1)
	t.mu.Lock()
	t.cookies[name] = seen
	t.mu.Unlock()
	cookie := filepath.Join(t.opts.Cookies, name)
	defer func() {
		_ = os.Remove(cookie)
		t.mu.Lock()
		delete(t.cookies, name)
		t.mu.Unlock()
	}()
	if err := os.WriteFile(cookie, nil, 0o600); err != nil {
		return err
	}
	select {
	case <-seen:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *Tree) tasteCookie(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	signal(t.cookies[name])
}

// probe finds out whether events arrive here at all.
func (t *Tree) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	err := t.catchUp(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return ErrNoEvents
	}
	return err
}
