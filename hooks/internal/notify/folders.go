package notify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
	"time"
)

const (
	// settle lets a burst of new folders be listed once.
	settle = 20 * time.Millisecond
	// rest is how many times longer than a listing the pause after it is.
	rest = 5
	// attempts is how many listings in a row may fail, as one can while git works.
	attempts = 3
)

// Relist has the folders listed again soon.
func (t *Tree) Relist() {
	t.mu.Lock()
	t.stale = true
	t.mu.Unlock()
	signal(t.relist)
}

// CheckRules has the folders listed again if a file of rules has changed, and
// reports whether one has.
func (t *Tree) CheckRules() bool {
	now := t.statRules()
	t.mu.Lock()
	same := slices.EqualFunc(now, t.rules, sameFile)
	t.mu.Unlock()
	if !same {
		t.Relist()
	}
	return !same
}

func (t *Tree) statRules() []os.FileInfo {
	infos := make([]os.FileInfo, len(t.opts.Rules))
	for i, rule := range t.opts.Rules {
		infos[i], _ = os.Stat(rule)
	}
	return infos
}

func sameFile(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

func (t *Tree) keepListed(ctx context.Context) {
	pause := func(d time.Duration) {
		select {
		case <-ctx.Done():
		case <-time.After(d):
		}
	}
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-t.relist:
		}
		pause(settle)
		began := time.Now()
		err := t.list(ctx)
		if failures++; err == nil {
			failures = 0
		} else if failures == attempts || errors.Is(err, ErrLimit) || errors.Is(err, ErrNoEvents) {
			t.fail(err)
			return
		}
		pause(rest*time.Since(began) + time.Duration(failures)*time.Second)
	}
}

// list makes the watches agree with the folders that matter now.
func (t *Tree) list(ctx context.Context) (err error) {
	rules := t.statRules()
	t.mu.Lock()
	replaced := t.replaced
	t.replaced, t.rules, t.stale, t.listing = map[string]bool{}, rules, false, true
	t.mu.Unlock()
	defer func() {
		if err != nil {
			t.Relist()
		}
		t.mu.Lock()
		t.listing = false
		t.mu.Unlock()
	}()

	t.unwatch(func(folder string) bool {
		for ; folder != "" && !replaced[folder]; folder = parent(folder) {
		}
		return replaced[folder]
	})
	folders, err := t.opts.Folders(ctx)
	if err != nil {
		return err
	}
	wanted := map[string]bool{"": true}
	for _, folder := range folders {
		wanted[folder] = true
	}
	t.unwatch(func(folder string) bool { return !wanted[folder] })
	// Parents come first, so that no folder can be replaced unseen.
	slices.Sort(folders)
	for _, folder := range slices.Insert(folders, 0, "") {
		if err := t.watch(folder, wanted); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) unwatch(goes func(folder string) bool) {
	var gone []string
	t.mu.Lock()
	for folder := range t.folders {
		if goes(folder) {
			gone = append(gone, folder)
			delete(t.folders, folder)
			t.journal.mark(folder, len(t.folders)+len(gone))
		}
	}
	t.mu.Unlock()
	for _, folder := range gone {
		_ = t.events.Remove(t.path(folder)) // the system drops a deleted folder's watch itself
	}
}

func (t *Tree) watch(folder string, wanted map[string]bool) error {
	t.mu.Lock()
	_, known := t.folders[folder]
	if !known {
		t.folders[folder] = true
	}
	t.mu.Unlock()
	if known {
		return nil
	}
	if kind := remoteFilesystem(t.path(folder)); kind != "" {
		return fmt.Errorf("%w (%s)", ErrNoEvents, kind)
	}
	err := t.events.Add(t.path(folder))
	if err != nil && !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return classify(err)
	}
	// Whatever happened here before the watch was set went unreported.
	t.mu.Lock()
	t.folders[folder] = err == nil
	t.journal.mark(folder, len(t.folders))
	t.mu.Unlock()
	signal(t.Changed)
	entries, _ := os.ReadDir(t.path(folder))
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return e.IsDir() && e.Name() != ".git" && !wanted[path.Join(folder, e.Name())]
	}) {
		t.Relist()
	}
	return nil
}
