package inventory

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/indexfile"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// mostDeleted is how many deleted refs and stashes a clone remembers.
const mostDeleted = 1000

// Read returns the inventory of the clone that repo is a worktree of. It asks git
// only if something has changed, and writes no object. The nested repositories
// are those that each worktree's last save covered.
func Read(ctx context.Context, repo *git.Repo) (Inventory, error) {
	dir := repo.StateDir()
	data, _ := os.ReadFile(state.Inventory.In(dir)) // it is a cache
	last, err := Decode(data)
	before := readEvidence(repo)
	if err != nil || before.ID != repo.Hash("blob", data) {
		before = nil
	} else if before.holds() != "" {
		return last, nil
	}
	e := &evidence{Dir: repo.CommonDir, Stamps: map[string]statcache.Stamp{}, Names: map[string]uint64{}, clock: statcache.Now(dir), last: last, before: before}
	inv, err := e.readClone(ctx, repo)
	if err != nil {
		return Inventory{}, err
	}
	inv.noteDeleted(last)
	now := inv.Encode()
	// Without room or leave to write, the next Read only asks git again.
	if e.ID = repo.Hash("blob", now); slices.Equal(now, data) || disk.WriteCache(state.Inventory.In(dir), now) == nil {
		_ = disk.CacheJSON(state.InventoryStamp.In(dir), e)
	}
	return inv, nil
}

// Survey is Read without its cache and without Deleted. Nested has, by each
// worktree's root, the repositories that are in it now.
func Survey(ctx context.Context, repo *git.Repo, nested map[string][]string) (Inventory, error) {
	e := &evidence{Stamps: map[string]statcache.Stamp{}, Names: map[string]uint64{}, nested: nested}
	return e.readClone(ctx, repo)
}

func (e *evidence) readClone(ctx context.Context, repo *git.Repo) (Inventory, error) {
	e.watchShared(repo)
	known := sameAsLast{settings: e.unchanged(filepath.Join(repo.CommonDir, "config"))}
	known.refs = e.unchanged(slices.Collect(maps.Keys(e.Stamps))...) && !slices.ContainsFunc(slices.Collect(maps.Keys(e.Names)), func(dir string) bool {
		return e.Names[dir] != e.before.Names[dir]
	})
	trees := []*git.Repo{repo}
	if disk.Exists(filepath.Join(repo.CommonDir, "worktrees")) {
		roots, err := repo.WorktreeRoots(ctx)
		if err != nil {
			return Inventory{}, err
		}
		for _, root := range slices.DeleteFunc(roots, func(root string) bool { return disk.SameFile(root, repo.Root) }) {
			other, err := git.Open(ctx, root)
			if err != nil { // a locked worktree may be on a disk that is away
				e.watch(root, ".git")
			} else if other.GitDir != repo.GitDir && disk.SameFile(other.CommonDir, repo.CommonDir) {
				trees = append(trees, other)
			}
		}
	}
	inv, err := e.read(ctx, trees, known, false)
	for i, tree := range trees {
		if err == nil {
			inv.Worktrees[i].Name, inv.Worktrees[i].Root = refs.NewStore(tree).Worktree(), tree.Root
			inv.Worktrees[i].Nested, err = e.readNested(ctx, tree)
		}
	}
	slices.SortFunc(inv.Worktrees, func(a, b Worktree) int { return strings.Compare(a.Name, b.Name) })
	return inv, err
}

// sameAsLast says which parts of the last inventory still hold.
type sameAsLast struct{ refs, settings bool }

// read reads one repository and some of its worktrees, without those nested in them.
func (e *evidence) read(ctx context.Context, trees []*git.Repo, known sameAsLast, nested bool) (Inventory, error) {
	repo, inv := trees[0], Inventory{Worktrees: make([]Worktree, len(trees))}
	e.watch(repo.CommonDir, "info/exclude")
	inv.Excludes = Excludes(repo)
	var reads errgroup.Group
	reads.SetLimit(4)
	listRefs := sync.OnceValue(func() error {
		if known.refs {
			inv.Refs, inv.Stashes = e.last.Refs, e.last.Stashes
			return nil
		}
		return inv.readRefs(ctx, repo)
	})
	tip := func(branch string) git.ID {
		if branch == "" || listRefs() != nil {
			return ""
		}
		return Inventory{Refs: inv.Refs}.Ref("refs/heads/" + branch)
	}
	reads.Go(listRefs)
	reads.Go(func() (err error) {
		if known.settings {
			inv.Settings = e.last.Settings
		} else if inv.Settings, err = readSettings(ctx, repo); err != nil {
			return err
		}
		inv.Shallow, err = repo.Shallow()
		return err
	})
	for i, tree := range trees {
		e.watchWorktree(tree)
		reads.Go(func() error { return inv.Worktrees[i].read(ctx, tree, tip, nested) })
	}
	err := reads.Wait()
	return inv, err
}

func (inv *Inventory) readRefs(ctx context.Context, repo *git.Repo) error {
	list, err := repo.AllRefs(ctx)
	for _, ref := range list {
		if isShared(ref.Name) {
			inv.Refs = append(inv.Refs, ref)
		} else if ref.Name == git.StashRef && err == nil {
			if inv.Stashes, err = repo.Stashes(ctx); len(inv.Stashes) == 0 { // its log has expired
				inv.Stashes = []git.Stash{{ID: ref.ID}}
			}
		}
	}
	return err
}

// read asks git where HEAD is only if tip does not know its branch.
func (w *Worktree) read(ctx context.Context, repo *git.Repo, tip func(branch string) git.ID, nested bool) (err error) {
	if w.Head.Branch, err = repo.Branch(ctx); err != nil {
		return err
	}
	if w.Operation, err = readOperation(ctx, repo); err != nil {
		return err
	}
	if w.Sparse, err = readSparse(ctx, repo); err != nil {
		return err
	}
	if data, _ := disk.ReadFile(repo.IndexPath()); !indexfile.IsPlain(repo, data) { // git reports one that cannot be read
		if w.Marks, err = readMarks(ctx, repo); err != nil {
			return err
		}
		if w.Index, err = repo.Index().Unmerged(ctx); err != nil {
			return err
		}
	}
	if w.Head.Commit = tip(w.Head.Branch); w.Head.Commit == "" {
		if w.Head.Commit, err = repo.Resolve(ctx, "HEAD"); err != nil {
			return err
		}
	}
	if len(w.Index) == 0 && w.Operation.Kind == "" && !nested {
		return nil
	}
	staged, err := repo.Index().Beyond(ctx, w.Head.Commit)
	w.Index = append(w.Index, staged...)
	return err
}

func (e *evidence) readNested(ctx context.Context, outer *git.Repo) (found []Nested, err error) {
	paths, known := e.nested[outer.Root]
	var ignored []string
	if !known {
		paths, ignored = e.readList(outer, state.Nested), e.readList(outer, state.IgnoredNested)
	}
	around := []*git.Repo{outer}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(paths, ignored)))) {
		if !isPath(path, git.ModeGitlink) {
			continue
		}
		if n, same := e.sameIgnored(outer, path); same && slices.Contains(ignored, path) {
			found = append(found, n)
			continue
		}
		repo, err := git.Open(ctx, outer.Path(path))
		if dotGit := statcache.Lstat(outer.Path(path + "/.git")); err != nil || dotGit.Kind != statcache.Dir {
			e.watch(outer.Path(path), ".git")
		}
		if err != nil || !disk.SameFile(repo.Root, outer.Path(path)) { // it has gone since the save
			continue
		}
		e.watchShared(repo)
		n := Nested{Path: path, Ignored: slices.Contains(ignored, path)}
		if n.Inventory, err = e.read(ctx, []*git.Repo{repo}, sameAsLast{}, true); err != nil {
			return nil, err
		}
		for _, parent := range around {
			if module, ok := disk.Within(parent.GitDir, repo.GitDir); ok && isModule(module) {
				n.Module = module
			}
		}
		found, around = append(found, n), append(around, repo)
	}
	return found, nil
}

func (e *evidence) readList(repo *git.Repo, file state.File) []string {
	list := file.In(state.Dir(repo.GitDir))
	e.watch(filepath.Split(list))
	data, _ := os.ReadFile(list) // most worktrees have none
	return strings.Split(string(data), "\x00")
}

// sameIgnored returns an ignored repository as the last Read had it, if nothing in its
// .git has changed. Most are clones that nobody works in.
func (e *evidence) sameIgnored(outer *git.Repo, path string) (Nested, bool) {
	last, _ := e.last.Worktree(refs.NewStore(outer).Worktree())
	i := slices.IndexFunc(last.Nested, func(n Nested) bool { return n.Path == path && n.Ignored })
	if i < 0 || e.before == nil {
		return Nested{}, false
	}
	own := e.before.below(outer.Path(path + "/.git"))
	if len(own.Stamps) == 0 || own.holds() == "" {
		return Nested{}, false
	}
	maps.Copy(e.Stamps, own.Stamps)
	maps.Copy(e.Names, own.Names)
	return last.Nested[i], true
}

// NoteNested tells later Reads which repositories a save found in a worktree.
func NoteNested(s *refs.Store, paths []string) error { return writeList(s.Path(state.Nested), paths) }

// NoteIgnored is NoteNested for those in folders that checkpoints leave out.
func NoteIgnored(s *refs.Store, paths []string) error {
	return writeList(s.Path(state.IgnoredNested), paths)
}

func writeList(file string, paths []string) error {
	list := strings.Join(slices.Sorted(slices.Values(paths)), "\x00")
	if known, _ := os.ReadFile(file); string(known) == list {
		return nil
	}
	return disk.WriteCache(file, []byte(list))
}

// noteDeleted carries over what an earlier inventory had, or knew to be deleted, and this one lacks.
func (inv *Inventory) noteDeleted(last Inventory) {
	inv.Deleted = slices.Clone(last.Deleted)
	for _, ref := range last.Refs {
		if !strings.HasPrefix(ref.Name, remotesPrefix) && inv.Ref(ref.Name) == "" {
			inv.Deleted = append(inv.Deleted, ref)
		}
	}
	for _, stash := range last.Stashes {
		inv.Deleted = append(inv.Deleted, git.NamedRef{Name: git.StashRef, ID: stash.ID})
	}
	inv.Deleted = slices.DeleteFunc(inv.Deleted, func(ref git.NamedRef) bool {
		return inv.Ref(ref.Name) != "" || ref.Name == git.StashRef && inv.hasStash(ref.ID)
	})
	inv.Deleted = inv.Deleted[max(0, len(inv.Deleted)-mostDeleted):]
	dropped := without(lists.Distinct(slices.Concat(last.DroppedExcludes, last.Excludes)), inv.Excludes)
	inv.DroppedExcludes = append([]string(nil), dropped[max(0, len(dropped)-mostDeleted):]...)
	for _, w := range inv.Worktrees {
		before, _ := last.Worktree(w.Name)
		for i, n := range w.Nested {
			if j := slices.IndexFunc(before.Nested, func(old Nested) bool { return old.Path == n.Path }); j >= 0 {
				w.Nested[i].noteDeleted(before.Nested[j].Inventory)
			}
		}
	}
}

func (inv Inventory) hasStash(id git.ID) bool {
	return slices.ContainsFunc(inv.Stashes, func(s git.Stash) bool { return s.ID == id })
}
