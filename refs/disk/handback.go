package disk

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// writtenIn holds the folders given to WillWriteIn, each with the time of its last sweep.
var writtenIn struct {
	sync.Mutex
	swept map[string]time.Time
}

// clockSlack is how far a filesystem's clock may be behind ours.
const clockSlack = time.Minute

// WillWriteIn names a folder in which this process, or a git that it starts, will write.
// It matters only under root; see HandBack.
func WillWriteIn(dir string) {
	if os.Geteuid() != 0 {
		return
	}
	writtenIn.Lock()
	defer writtenIn.Unlock()
	writtenIn.swept = lists.Writable(writtenIn.swept)
	if _, known := writtenIn.swept[dir]; !known {
		writtenIn.swept[dir] = clock.Real()
	}
}

// HandBack gives what root has written in a user's folder, given to WillWriteIn, to that user, whose
// own git could not go on otherwise. It runs whenever a lock is freed, and a program
// calls it before it exits.
func HandBack() {
	writtenIn.Lock()
	defer writtenIn.Unlock()
	for dir, last := range writtenIn.swept {
		info, err := os.Stat(dir)
		if err != nil {
			delete(writtenIn.swept, dir)
			continue
		}
		if !isUsers(info) {
			continue
		}
		// Through a Root, no link that the user puts there leads out.
		if root, err := os.OpenRoot(dir); err == nil {
			writtenIn.swept[dir] = clock.Real()
			sweep(root, ".", info, OwnerOf(info), last.Add(-clockSlack))
			_ = root.Close()
		}
	}
}

// Making is called before root fills a new or empty folder. If that lies in a user's
// folder, handOver gives the user all that was made. It is called last, since git
// refuses to work in another's repository.
func Making(dir string) (handOver func()) {
	place, err := filepath.Abs(dir)
	if err != nil || os.Geteuid() != 0 {
		return func() {}
	}
	made, since := ".", clock.Real().Add(-clockSlack)
	for !Exists(place) && place != filepath.Dir(place) {
		place, made = filepath.Dir(place), filepath.Base(place)
	}
	return func() {
		folder, err := os.Stat(place)
		if err != nil || !isUsers(folder) {
			return
		}
		root, err := os.OpenRoot(place)
		if err != nil {
			return
		}
		defer func() { _ = root.Close() }()
		if info, err := root.Lstat(made); err == nil && info.IsDir() {
			to := OwnerOf(folder)
			_ = root.Lchown(made, int(to.User), int(to.Group))
			sweep(root, made, info, to, since)
		}
	}
}

func sweep(root *os.Root, dir string, info fs.FileInfo, to Owner, since time.Time) {
	changed := info.ModTime().After(since)
	if !changed && links(info) == 2 { // it has no new name, and no folder
		return
	}
	entries, _ := fs.ReadDir(root.FS(), dir)
	for _, entry := range entries {
		if !changed && !entry.IsDir() {
			continue
		}
		name := path.Join(dir, entry.Name())
		info, err := root.Lstat(name)
		if err != nil {
			continue
		}
		// A file with a second name may be any of root's.
		if OwnerOf(info).User == 0 && info.ModTime().After(since) && (info.IsDir() || links(info) == 1) {
			_ = root.Lchown(name, int(to.User), int(to.Group))
		}
		if info.IsDir() {
			sweep(root, name, info, to, since)
		}
	}
}
