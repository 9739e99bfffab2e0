package private

import (
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
)

// lookAgainAfter is how long a look at a large folder stands while its stamp, which
// shows no change further down, stays the same.
const lookAgainAfter = time.Minute

// listing is what a left-out folder was found to hold.
type listing struct {
	Files   []string // of a crowd, those at its top, if they are few
	Apart   []string // the folders in it that are entered by themselves
	Repos   []string // those that were kept in it, and may be made again
	Crowded bool     // it holds too much
	Built   bool     // there is evidence that a build fills it

	Stamp statcache.Stamp
	Until time.Time
}

// enter adds the files below a folder. Of a crowd it adds only the few at the top.
func (f *finder) enter(root string, reason refs.Reason) {
	self := statcache.Lstat(f.repo.Path(root))
	if self.Kind != statcache.Dir || f.taken.Barred(root) {
		return
	}
	if f.isRepo(root) {
		f.enterRepo(root)
		return
	}
	l, known := f.old.Listings[root]
	if !known || l.Stamp != self.Stamp || clock.Now().After(l.Until) {
		l = f.list(root, reason)
		for _, repo := range f.old.Set.Repos {
			if worktree.Within(repo.Path, root) {
				l.Repos = append(l.Repos, repo.Path)
			}
		}
		l.Stamp, l.Until = f.taken.Clock().Trust(self), clock.Now().Add(lookAgainAfter)
	}
	if l.Crowded || l.Built {
		f.next.Listings[root] = l
	}
	for _, file := range l.Files {
		f.addCandidate(candidate{path: file, reason: reason, output: outputName(path.Base(root))})
	}
	for _, folder := range l.Apart {
		f.enter(folder, reason)
	}
	if l.Crowded {
		f.addKeptBelow(root, l.Repos)
	}
	if l.Crowded && !l.Built {
		f.next.pass(root+"/", LimitCrowd)
	}
}

// addKeptBelow goes on keeping the files and repositories in a folder that has become a crowd.
func (f *finder) addKeptBelow(root string, repos []string) {
	f.addKept(func(file File) bool {
		return worktree.Within(file.Path, root) && f.old.Set.RepoOf(file.Path).Path == ""
	})
	for _, repo := range repos {
		if worktree.BlockedAbove(f.repo.Root, repo+"/.git") == "" && f.isRepo(repo) {
			f.enterRepo(repo)
		}
	}
}

func (f *finder) isRepo(folder string) bool { return disk.Exists(f.repo.Path(folder + "/.git")) }

// list weighs the evidence of a build, where the folder's name suggests one.
func (f *finder) list(root string, reason refs.Reason) listing {
	if logFolder(path.Base(root)) {
		before := f.entered
		l := f.walk(root, true, func(name string) bool { return !noteFile(name) })
		if l.Built = l.Built || l.Crowded; len(l.Files) == 0 {
			f.entered = before // or each line that is logged would wake the watcher
		}
		return l
	}
	if !outputName(path.Base(root)) {
		return f.walk(root, false, func(name string) bool { return presumed(reason) && programFile(name) })
	}
	tools := toolsBeside(f.repo.Root, root)
	if tools.filled(f.repo.Root, root) {
		return listing{Built: true}
	}
	l := f.walk(root, true, func(name string) bool { return programFile(name) || tools.write(name) })
	l.Built = l.Built || l.Crowded && tools.any
	return l
}

// walk reads no more names than it takes to know a crowd. Output says that root is named
// for a program's work, so that a repository in it is taken for one that a build has fetched.
func (f *finder) walk(root string, output bool, unwanted func(name string) bool) (l listing) {
	const fewAtTop = 50
	left, atTop := MaxCrowd, 0
	var entered []string
	for queue := []string{root}; len(queue) > 0; queue = queue[1:] {
		folder := queue[0]
		if folder != root && !output && (outputName(path.Base(folder)) || logFolder(path.Base(folder)) || f.isRepo(folder)) {
			l.Apart = append(l.Apart, folder)
			continue
		}
		entries, err := disk.ReadSome(f.repo.Path(folder), left+1)
		if err != nil {
			f.next.pass(folder+"/", LimitUnreadable)
			continue
		}
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return programMark(e.Name()) }) {
			l.Built = folder == root
			continue
		}
		if left -= len(entries); left < 0 {
			if atTop > fewAtTop {
				atTop = 0
			}
			l.Files, l.Crowded = l.Files[:atTop], true
			l.Apart = append(l.Apart, slices.DeleteFunc(queue[1:], func(folder string) bool { return output || !f.isRepo(folder) })...)
			return l
		}
		entered = append(entered, folder)
		for _, e := range entries {
			switch name := folder + "/" + e.Name(); {
			case e.IsDir() && !programFolder(e.Name()) && !f.taken.Barred(name):
				queue = append(queue, name)
			case !e.IsDir() && !unwanted(e.Name()):
				l.Files = append(l.Files, name)
			}
		}
		if folder == root {
			atTop = len(l.Files)
		}
	}
	f.entered = append(f.entered, entered...)
	return l
}
