package private

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"reflect"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/object"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/owners"
	"github.com/git-checkpoint/git-checkpoint/refs/trace"
)

// Keep stores the private files of a captured worktree in the spare, and returns
// their tree, or the empty ID if there is nothing to say. Last is the tree that the
// spare last recorded for this worktree. The caller holds the worktree's lock.
func Keep(x *refs.Session, taken capture.Taken, spare *git.Repo, last git.ID) (git.ID, error) {
	old := readMemo(x.Store)
	if old.Tree != last { // the spare may lack what the memo names
		set, _ := Read(x.Ctx, spare, last) // all is stored afresh if it cannot be read
		old = &memo{Tree: last, Set: set, Day: old.Day, Spent: old.Spent, Aside: old.Aside, Stamps: map[string]statcache.Stamp{"": 0}}
	}
	k := newKeeper(x.Ctx, x.Store, taken, spare, old)
	next := k.next
	k.batch = object.NewBatch(x.Ctx, spare, nil)
	defer k.batch.Wait()
	for _, c := range k.find() {
		if err := cmp.Or(x.Ctx.Err(), k.keep(c)); err != nil {
			return "", err
		}
	}
	next.Set.sort()
	next.Folders, next.Excludes = k.folderStamps(), inventory.Excludes(x.Git)
	if err := inventory.NoteIgnored(x.Store, lists.Map(next.Set.Repos, func(r Repo) string { return r.Path })); err != nil {
		return "", err
	}
	for _, f := range old.Aside {
		if now, _ := next.Set.Find(f.Path); now.Blob != f.Blob && k.batch.Has(f.Blob) {
			next.Set.Replaced = append(next.Set.Replaced, f)
		}
	}
	trace.Printf("private: files kept: %d, read: %d", len(next.Set.Files), k.read)
	if next.Tree = last; !reflect.DeepEqual(next.Set, old.Set) {
		err := k.noteRuled()
		if err != nil {
			return "", err
		}
		if next.Tree, err = next.Set.write(spare, k.batch); err != nil {
			return "", err
		}
	}
	next.write(x.Store, old)
	return next.Tree, nil
}

// keeper decides on each candidate, and stores it.
type keeper struct {
	finder
	spare *git.Repo
	batch *object.Batch // nil in a survey
	total int64
	read  int
}

func newKeeper(ctx context.Context, s *refs.Store, taken capture.Taken, spare *git.Repo, old *memo) *keeper {
	next := &memo{Stamps: map[string]statcache.Stamp{}, Listings: map[string]listing{}, Repos: map[string]repoLook{}, Day: clock.Now().Format(time.DateOnly)}
	if next.Day == old.Day {
		next.Spent = old.Spent
	}
	return &keeper{finder: finder{ctx: ctx, store: s, repo: s.Git, taken: taken, old: old, next: next}, spare: spare}
}

func (k *keeper) keep(c candidate) error {
	if len(k.next.Set.Files) >= MaxFiles {
		if folder, _ := statcache.Split(c.path); folder != "" {
			c.path = folder + "/"
		}
		k.next.pass(c.path, LimitFiles)
		return nil
	}
	full := k.repo.Path(c.path)
	stat := statcache.Lstat(full)
	was, known := k.old.Set.Find(c.path)
	was.Reason = c.reason
	switch ours := k.taken.Options().Ours; {
	case stat.Kind == statcache.Unknown:
		k.fallBack(was, LimitUnreadable)
		return nil
	case stat.Kind != statcache.File && stat.Kind != statcache.Link:
		return nil
	case stat.Stamp == k.old.Stamps[c.path]:
		if known {
			k.hold(was)
		}
	case !known && k.needless(c, full), ours != nil && ours(c.path):
	default:
		file, limit, err := k.storeFile(was, stat)
		if err != nil || limit != "" {
			k.fallBack(was, limit)
			return err
		}
		k.hold(file)
	}
	k.next.Stamps[c.path] = k.taken.Clock().Trust(stat)
	return nil
}

// needless reports whether a program made a file, or git has all of it.
func (k *keeper) needless(c candidate, full string) bool {
	if c.staged != "" {
		return worktree.Hash(k.repo, full) == c.staged
	}
	return c.rank > 0 && (presumed(c.reason) || c.output) && programOutput(full)
}

func (k *keeper) hold(f File) {
	if f.Blob != "" {
		k.next.Set.Files, k.total = append(k.next.Set.Files, f), k.total+f.Size
	}
}

// fallBack names a file that cannot be kept as it is, and holds on to its last version,
// unless the checkpoint has part of a newer one.
func (k *keeper) fallBack(was File, limit Limit) {
	k.next.pass(was.Path, limit)
	if limit != LimitPurged && was.Reason != refs.ReasonLossy {
		k.hold(was)
	}
}

// limit returns the limit that a new version would pass, or "".
func (k *keeper) limit(reason refs.Reason, size int64) Limit {
	switch {
	case size > MaxSmall && (presumed(reason) || reason == refs.ReasonRepository):
		return LimitSmall
	case size > MaxLarge:
		return LimitLarge
	case size < alwaysKept:
	case k.total+size > MaxTotal:
		return LimitTotal
	case k.next.Spent+size > maxDaily:
		return LimitDaily
	case size > MaxSmall && disk.Room(k.spare.ObjectDir)-size < keepFree:
		return LimitRoom
	}
	return ""
}

// storeFile returns a file as it is now, with no Blob if it has gone meanwhile.
func (k *keeper) storeFile(was File, stat statcache.Stat) (File, Limit, error) {
	if limit := k.limit(was.Reason, stat.Size); limit != "" {
		return File{}, limit, nil
	}
	full, purged := k.repo.Path(was.Path), k.taken.Options().Purged
	if purged != nil && purged(full) {
		return File{}, LimitPurged, nil
	}
	if k.read++; k.batch == nil {
		return File{Path: was.Path, Blob: k.repo.EmptyTree(), Size: stat.Size}, "", nil // any id shows that it would be kept
	}
	for range 3 { // it may be cut short while it is read
		f, err := describe(k.repo, was.Path)
		if f.Reason = was.Reason; err != nil {
			return File{}, "", nil
		}
		if f.Size == was.Size && was.Blob != "" && worktree.Hash(k.repo, full) == was.Blob {
			f.Blob = was.Blob
			return f, "", nil
		}
		err = worktree.Read(full, func(size int64, content io.Reader) (err error) {
			f.Size = size
			f.Blob, err = k.batch.Stream("blob", size, content)
			return err
		})
		if _, unread := errors.AsType[*object.ReadError](err); !unread {
			k.next.Spent += f.Size
			return f, "", err
		}
	}
	return File{}, LimitUnreadable, nil
}

// describe returns all of a file but its Blob and Reason.
func describe(repo *git.Repo, path string) (File, error) {
	info, err := os.Lstat(repo.Path(path))
	if err != nil {
		return File{Path: path}, err
	}
	f := File{Path: path, Size: info.Size(), Perm: info.Mode().Perm(), Link: statcache.KindOf(info.Mode()) == statcache.Link}
	top, err := os.Stat(repo.Root)
	if err != nil {
		return File{Path: path}, err
	}
	above := top
	noteOwner := func(info fs.FileInfo) {
		if owner := disk.OwnerOf(info); !owners.Usual(owner, above, top) {
			f.Owners = lists.Writable(f.Owners)
			f.Owners[len(f.Folders)] = owner
		}
	}
	for _, name := range worktree.FoldersAbove(path) {
		folder, err := os.Lstat(repo.Path(name))
		if err != nil {
			return File{Path: path}, err
		}
		noteOwner(folder)
		f.Folders, above = append(f.Folders, statcache.Withheld(folder.Mode().Perm(), true)), folder
	}
	noteOwner(info)
	return f, nil
}
