package private

import (
	"context"
	"encoding/binary"
	"hash/fnv"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// Repo is a repository in a folder that checkpoints leave out. The spare has its refs
// and staging through the inventory, and its uncommitted files as private ones.
type Repo struct {
	Path    string   `json:"path"`
	Head    git.ID   `json:"head,omitempty"`
	Deleted []string `json:"deleted,omitempty"` // the files of its index that are gone, from its own top
}

// RepoOf returns the innermost of Repos that is or holds a path, or a zero one.
func (s Set) RepoOf(path string) (found Repo) {
	for _, repo := range s.Repos {
		if len(repo.Path) > len(found.Path) && worktree.Within(path, repo.Path) {
			found = repo
		}
	}
	return found
}

// repoLook is what a repository held beyond its commits. It stands, and git is not
// asked again, while the stamps that it rests on stay the same.
type repoLook struct {
	Repo
	Refused refs.Reason // why it cannot be kept, if so
	// These are from the repository's own top.
	Changed, Untracked []string
	Apart              []string // untracked folders and submodules
	Files, Folders     []string // the tracked ones

	GitFiles []string  // in full
	Sum      uint64    // of the stamps; 0 if one cannot be trusted
	Until    time.Time // when one that was refused is tried again
}

// enterRepo adds a repository, and what its commits lack of its files.
func (f *finder) enterRepo(root string) {
	if _, entered := f.next.Repos[root]; entered || f.taken.Barred(root) {
		return
	}
	look, known := f.old.Repos[root]
	if len(f.next.Set.Repos) >= MaxRepos || !known && f.keptRepos() >= MaxRepos {
		f.next.pass(root+"/", LimitRepos)
		return
	}
	if look.Sum == 0 || look.Sum != look.sum(f.repo.Path(root), f.taken.Clock().Trust) || !look.Until.IsZero() && clock.Now().After(look.Until) {
		look = lookAtRepo(f.ctx, f.store, root)
		look.Sum = look.sum(f.repo.Path(root), f.taken.Clock().Trust)
	}
	if f.next.Repos[root] = look; look.Refused != "" {
		if look.Refused != refs.ReasonWorktree { // which has its own checkpoints
			f.next.pass(root+"/", LimitUnreadable)
		}
		return
	}
	f.next.Set.Repos, f.entered = append(f.next.Set.Repos, look.Repo), append(f.entered, root)
	for _, folder := range look.Folders {
		f.entered = append(f.entered, root+"/"+folder)
	}
	for reason, names := range map[refs.Reason][]string{refs.ReasonRepository: look.Changed, refs.ReasonIgnored: look.Untracked} {
		if len(names) > MaxCrowd {
			f.next.pass(root+"/", LimitCrowd)
			f.addKept(func(file File) bool { return file.Reason == reason && worktree.Within(file.Path, root) })
			continue
		}
		for _, name := range names {
			f.add(root+"/"+name, reason)
		}
	}
	for _, folder := range look.Apart {
		f.enter(root+"/"+folder, refs.ReasonIgnored)
	}
}

// keptRepos counts the repositories that are kept by now, and those of the last save
// that are still to come, so that a new one displaces none.
func (f *finder) keptRepos() int {
	n := len(f.next.Set.Repos)
	for _, repo := range f.old.Set.Repos {
		if _, entered := f.next.Repos[repo.Path]; !entered && git.IsWorktree(f.repo.Path(repo.Path)) {
			n++
		}
	}
	return n
}

func (l repoLook) sum(dir string, trust func(statcache.Stat) statcache.Stamp) uint64 {
	h := fnv.New64a()
	stats := lists.Map(append([]string{dir}, l.GitFiles...), statcache.Lstat)
	for _, stat := range append(stats, statcache.LstatAll(dir, slices.Concat(l.Folders, l.Files))...) {
		stamp := trust(stat)
		if stamp == 0 {
			return 0
		}
		_, _ = h.Write(binary.LittleEndian.AppendUint64(nil, uint64(stamp)))
	}
	return h.Sum64()
}

func lookAtRepo(ctx context.Context, s *refs.Store, root string) repoLook {
	repo, reason := extra.Open(ctx, s, root)
	refused := repoLook{Refused: reason, GitFiles: []string{s.Git.Path(root + "/.git")}, Until: clock.Now().Add(lookAgainAfter)}
	if reason == refs.ReasonWorktree {
		refused.Until = time.Time{}
	}
	if repo == nil {
		return refused
	}
	look := repoLook{Repo: Repo{Path: root}, GitFiles: []string{repo.IndexPath()}}
	for _, name := range []string{"HEAD", "logs/HEAD", "reftable/tables.list"} {
		look.GitFiles = append(look.GitFiles, filepath.Join(repo.GitDir, name))
	}
	if err := look.read(ctx, repo); err != nil {
		refused.Refused = refs.ReasonRepository
		return refused
	}
	return look
}

func (l *repoLook) read(ctx context.Context, repo *git.Repo) (err error) {
	if l.Head, err = repo.Resolve(ctx, "HEAD"); err != nil {
		return err
	}
	entries, err := repo.Index().Entries(ctx)
	if err != nil {
		return err
	}
	changed, err := repo.Uncommitted(ctx)
	if err != nil {
		return err
	}
	tracked, folders := map[string]bool{}, map[string]bool{}
	for _, e := range slices.CompactFunc(entries, func(a, b git.IndexEntry) bool { return a.Path == b.Path }) {
		for _, folder := range worktree.FoldersAbove(e.Path) {
			folders[folder] = true
		}
		if tracked[e.Path] = e.Mode != git.ModeGitlink; !tracked[e.Path] {
			continue
		}
		l.Files = append(l.Files, e.Path)
		if !changed[e.Path] && !e.SkipWorktree && !e.AssumeUnchanged { // git does not look at those
			continue
		}
		if kind := statcache.Lstat(repo.Path(e.Path)).Kind; kind == statcache.Absent || worktree.BlockedAbove(repo.Root, e.Path) != "" {
			l.Deleted = append(l.Deleted, e.Path)
		} else {
			l.Changed = append(l.Changed, e.Path)
		}
	}
	l.Folders = slices.Sorted(maps.Keys(folders))
	l.readUntracked(repo, tracked, folders)
	return nil
}

// readUntracked lists what the index lacks, ignored or not, less what programs make.
func (l *repoLook) readUntracked(repo *git.Repo, tracked, folders map[string]bool) {
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		entries, _ := disk.ReadSome(repo.Path(queue[0]), -1) // git has reported its files as gone
		for _, e := range entries {
			switch name := statcache.Join(queue[0], e.Name()); {
			case e.IsDir() && folders[name]:
				queue = append(queue, name)
			case e.IsDir() && !programFolder(e.Name()):
				l.Apart = append(l.Apart, name)
			case !e.IsDir() && !tracked[name] && !programFile(e.Name()) && !strings.EqualFold(e.Name(), ".git") && len(l.Untracked) <= MaxCrowd:
				l.Untracked = append(l.Untracked, name)
			}
		}
	}
	slices.Sort(l.Apart)
}
