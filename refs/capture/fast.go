package capture

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
)

// fastLimit is the most tracked files that the fast path stores. Git is quicker at more,
// and often knows them already.
const fastLimit = 1000

// fast is a capture that patches the last save's tree with the paths that look
// different. It returns a doubt for whatever only git can judge.
//
// So the reference path serves the first save, each one on a network mount or FAT,
// and the one after a change to attributes, to our own rules, to a file that git
// filters, or to a submodule's or skip-worktree entry. It also serves after a change
// to HEAD or the index beside LFS files, a conflict or 'git add -N'.
type fast struct {
	*capture
	suspects []*statcache.Folder // in which something may have changed
	queue    []*statcache.Folder // in which something has
	queued   map[string]bool
	fresh    []string        // names that were not there, or were something else
	ruled    map[string]bool // the folders whose ignore rules changed
}

// doubt is why the fast path gives way to the reference path.
type doubt string

func (d doubt) Error() string { return string(d) }

// doubtAt is a doubt about one path.
func doubtAt(path, why string) doubt { return doubt("'" + git.Quote(path) + "' " + why) }

func (c *capture) fast() error {
	ignores := c.Ignores
	old, err := c.startFromLast()
	if err != nil {
		return err
	}
	f := &fast{capture: c, suspects: old.suspects, queued: map[string]bool{}, ruled: map[string]bool{}}
	if c.Ignores != ignores {
		c.Ignores, f.ruled[""] = ignores, true
	}
	if err := f.followIndex(old.Base); err != nil {
		return err
	}
	live := slices.DeleteFunc(f.suspects, func(folder *statcache.Folder) bool { return c.cache.Folders[folder.Path] != folder })
	c.idle = len(live)+len(f.ruled)+len(c.Repos) == 0 && c.Token != "" && c.IndexStamp == old.IndexStamp && c.Base == old.Base
	for _, folder := range statcache.Scan(c.Git.Root, live) {
		f.enqueue(folder)
	}
	for i := 0; i < len(f.queue); i++ { // a visit can add to the queue
		if err := f.revisit(f.queue[i]); err != nil {
			return err
		}
	}
	if err := f.followIgnores(); err != nil {
		return err
	}
	if err := f.takeFresh(); err != nil {
		return err
	}
	if c.early {
		if err := c.worthDoingAhead(); err != nil {
			return err
		}
	}
	if err := c.enterRepos(); err != nil {
		return err
	}
	if err := c.captureNested(); err != nil {
		return err
	}
	return c.patchTree()
}

// takeFresh is takeUntracked, with git asked its two questions at once: most new names are files.
func (f *fast) takeFresh() error {
	var early map[string]git.Attributes
	var asking errgroup.Group
	index, known := f.attributeIndex(f.fresh), len(f.files)
	asking.Go(func() (err error) { early, err = index.Attributes(f.Ctx, f.fresh); return err })
	if err := cmp.Or(f.discover(f.fresh), asking.Wait()); err != nil {
		return err
	}
	slices.Sort(f.fresh)
	deeper := slices.DeleteFunc(pathsOf(f.files[known:]), func(path string) bool {
		_, asked := slices.BinarySearch(f.fresh, path)
		return asked
	})
	attributes, err := index.Attributes(f.Ctx, deeper)
	maps.Copy(attributes, early)
	f.noteConversions(f.files[known:], attributes)
	return err
}

func (f *fast) enqueue(folder *statcache.Folder) {
	if !f.queued[folder.Path] {
		f.queue, f.queued[folder.Path] = append(f.queue, folder), true
	}
}

// revisit brings one folder up to date, but not the folders in it.
func (f *fast) revisit(folder *statcache.Folder) error {
	if f.cache.Folders[folder.Path] != folder {
		return nil // gone with a folder above it
	}
	self := statcache.Lstat(f.Git.Path(folder.Path))
	if self.Kind != statcache.Dir {
		return doubtAt(folder.Path, "is no longer a folder")
	}
	if self.Stamp != folder.Stamp {
		folder.Stamp = f.clock.Trust(self)
		if err := f.relist(folder); err != nil {
			return err
		}
	}
	for name, old := range folder.Entries() {
		if old.Flags&statcache.Ignored != 0 {
			continue
		}
		path := statcache.Join(folder.Path, name)
		if now := statcache.Lstat(f.Git.Path(path)); now.Stamp != old.Stamp || old.Stamp == 0 {
			if err := f.changed(file{path: path, stat: now, flags: old.Flags}, old.Kind); err != nil {
				return err
			}
		} else if now.Owner != self.Owner { // for noteOwners, since the folder may have changed hands
			old.Changed, old.Owner = now.Changed().UnixNano(), now.Owner
			folder.Entries()[name] = old
		}
	}
	return nil
}

// relist finds the names that a folder has gained, and what became of those that
// are not looked at one by one.
func (f *fast) relist(folder *statcache.Folder) error {
	names, err := f.readFolder(folder.Path)
	if err != nil {
		return doubtAt(folder.Path, "cannot be listed")
	}
	entries := folder.Entries()
	for name := range names {
		if _, known := entries[name]; known || name == ".git" && folder.Path == "" {
			continue
		}
		path := statcache.Join(folder.Path, name)
		switch {
		case name == ".git":
			return doubtAt(folder.Path, "has become a repository")
		case f.aliases(entries, name):
			return doubtAt(path, "may be a known name in other case")
		}
		if err := f.noteRules(path); err != nil {
			return err
		}
		f.fresh = append(f.fresh, path)
	}
	for name, old := range entries {
		path := statcache.Join(folder.Path, name)
		switch inner := f.cache.Folders[path]; {
		case old.Flags&statcache.Ignored == 0:
		case names[name] != old.Kind:
			if err := f.replaced(file{path: path, stat: statcache.Stat{Kind: names[name]}, flags: old.Flags}); err != nil {
				return err
			}
		case inner != nil && f.Monitor != nil && statcache.Lstat(f.Git.Path(path)).Stamp != inner.Stamp:
			f.enqueue(inner) // another folder may have been moved in
		}
	}
	return nil
}

// aliases reports whether a new name may be a known one in other case.
func (f *fast) aliases(entries map[string]statcache.Entry, name string) bool {
	if f.Config.Bool("core.ignorecase", false) {
		for known := range entries {
			if strings.EqualFold(known, name) {
				return true
			}
		}
	}
	return false
}

// changed handles an entry whose stamp differs.
func (f *fast) changed(now file, was statcache.Kind) error {
	tracked, leftOut := now.flags&flagTracked != 0, f.Left[now.path] != ""
	stillStorable := now.stat.Kind == was && storable(was)
	if err := f.noteRules(now.path); err != nil {
		return err
	}
	switch {
	case now.flags&flagRepository != 0:
		return doubtAt(now.path, "is a nested repository, and changed")
	case now.flags&flagPinned != 0 && (!tracked || !stillStorable):
		return doubtAt(now.path, "changed in a way that only the index can explain")
	case !tracked && (!stillStorable || leftOut || now.flags&flagIgnored != 0):
		return f.replaced(now)
	case !storable(now.stat.Kind) && now.stat.Kind != statcache.Absent:
		return doubtAt(now.path, "is tracked, and is no longer a file or a link")
	case now.flags&flagFiltered != 0:
		return doubtAt(now.path, "has a git filter, and changed")
	case tracked && !leftOut && f.refusal(now) != "":
		return doubtAt(now.path, "would be left out, unless git has just checked it out")
	}
	return f.admit(now)
}

// noteRules takes in that a path has changed, in case it is a rule file.
func (f *fast) noteRules(path string) error {
	switch folder, name := statcache.Split(path); name {
	case attributesFile:
		return doubtAt(path, "is a rule file, and changed")
	case ignoreFile:
		f.ruled[folder] = true
	}
	return nil
}

func storable(kind statcache.Kind) bool { return kind == statcache.File || kind == statcache.Link }

// replaced forgets an untracked path and all below it, and has what stands
// there now decided on afresh.
func (f *fast) replaced(now file) error {
	switch {
	case f.holdsTracked(now.path) && now.stat.Kind == statcache.Absent:
		return f.vanished(now.path)
	case now.flags&flagPinned != 0 || f.holdsTracked(now.path):
		return doubtAt(now.path, "was replaced, and git tracks something there")
	case now.stat.Kind != statcache.Absent:
		f.fresh = append(f.fresh, now.path)
	}
	return f.forget(now.path, now.flags)
}

// vanished handles a tracked folder that is gone.
func (f *fast) vanished(path string) error {
	for _, folder := range f.cache.Folders {
		if !worktree.Within(folder.Path, path) {
			continue
		}
		for name, entry := range folder.All() {
			inner := statcache.Join(folder.Path, name)
			if entry.Flags&flagPinned != 0 || entry.Flags&flagTracked != 0 && f.policy.excludes(inner, false) {
				return doubtAt(inner, "went with its folder, and only the index can say what that means")
			}
		}
	}
	gone := file{path: path, stat: statcache.Lstat(f.Git.Path(path)), flags: flagPinned}
	if gone.stat.Kind != statcache.Absent {
		return doubtAt(path, "is being replaced")
	}
	err := f.forget(path, 0)
	f.note(gone)
	return err
}

// forget takes a path, and all below it, out of the findings and the tree.
func (f *fast) forget(path string, flags statcache.Flags) error {
	below := func(other string) bool { return worktree.Within(other, path) }
	wasFolder := f.cache.Folders[path] != nil
	switch {
	case flags&flagFiltered != 0:
		return doubtAt(path, "has a git filter, and was replaced")
	case slices.ContainsFunc(f.Repos, below):
		return doubtAt(path, "held a nested repository, and was replaced")
	case wasFolder && f.LFS != "":
		return doubtAt(path, "may have held LFS content, and was replaced")
	case slices.ContainsFunc(f.Partial, func(skip refs.Skip) bool { return below(skip.Path) }):
		return doubtAt(path, "was saved in part, and was replaced")
	}
	if wasFolder {
		maps.DeleteFunc(f.Left, func(path string, _ refs.Reason) bool { return below(path) })
		maps.DeleteFunc(f.Raw, func(path string, _ bool) bool { return below(path) })
		maps.DeleteFunc(f.Judged, func(path string, _ bool) bool { return below(path) })
	}
	delete(f.Left, path)
	delete(f.Left, path+"/")
	delete(f.Raw, path)
	delete(f.Judged, path)
	f.cache.Remove(path)
	f.edits = append(f.edits, git.Entry{Path: path})
	return f.noteRules(path)
}

// patchTree stores the files that were admitted, and puts them in the last tree.
func (c *capture) patchTree() (err error) {
	for _, f := range c.files {
		c.Bytes += f.stat.Size
	}
	if len(c.files)-countNew(c.files) > fastLimit {
		return doubt("so many files changed that git is quicker")
	}
	if c.MaxTotal > 0 && c.Bytes > c.MaxTotal {
		return doubt("the changed files may exceed capture.max_total")
	}
	if err := c.checkRoom(); err != nil {
		return err
	}
	tree, staged := c.OpenTree(c.Tree), c.OpenTree(cmp.Or(c.Index, c.Base))
	err = c.storing(func() error {
		for _, f := range c.files {
			how := c.treatment(f)
			if how == raw {
				c.Raw[f.path] = true
			}
			if err := c.storeOver(f, how, tree, staged); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := tree.Set(c.edits...); err != nil {
		return err
	}
	c.Tree, err = tree.Write(c.Batch)
	return err
}
