package capture

import (
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/indexfile"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
)

// nestedRepo is what a capture found in one repository inside the worktree.
type nestedRepo struct {
	extra.Repo // its files are still in repo's own objects
	repo       *git.Repo
	lfs        []git.Entry
	skipped    []refs.Skip
	raw        []string
	ignored    []string // from its own top; a folder's path ends in a slash
	modes      refs.Modes
	folders    []string
	seen       *capture // nil if there was no need to look at its files
}

// captureNested captures each repository in the worktree, and those in them.
func (c *capture) captureNested() error {
	slices.Sort(c.Repos)
	found := make([][]nestedRepo, len(c.Repos))
	var all errgroup.Group
	all.SetLimit(4)
	for i, path := range c.Repos {
		all.Go(func() error { found[i] = c.captureRepo(path); return c.Ctx.Err() })
	}
	if err := all.Wait(); err != nil {
		return err
	}
	for i, repos := range found {
		if len(repos) > 0 && repos[0].Head != "" {
			c.edits = append(c.edits, git.Entry{Path: c.Repos[i], Mode: git.ModeGitlink, ID: repos[0].Head})
		}
		c.nested = append(c.nested, repos...)
	}
	return nil
}

// captureRepo returns the repository at path, followed by those in it. One that
// fails is named as left out, since it must not cost the rest their checkpoint.
func (c *capture) captureRepo(path string) []nestedRepo {
	full := c.policy.prefix + path
	uncovered := func(reason refs.Reason) []nestedRepo {
		return []nestedRepo{{Repo: extra.Repo{Path: full}, skipped: []refs.Skip{{Path: full + "/", Reason: reason}}, folders: []string{full}}}
	}
	if names, err := c.readFolder(path); err == nil && len(names) == 0 {
		return []nestedRepo{{Repo: extra.Repo{Path: full}, folders: []string{full}}} // a submodule that is not checked out
	}
	if c.policy.excludes(path, true) {
		return uncovered(refs.ReasonExcluded)
	}
	repo, reason := extra.Open(c.Ctx, c.Store, path)
	if repo == nil {
		return uncovered(reason)
	}
	head, pristine, ignored, err := repo.Pristine(c.Ctx)
	if err != nil || head == "" {
		return uncovered(refs.ReasonRepository)
	}
	req := Request{Options: c.Options, folders: c.folders}
	req.NoCache, req.Monitor, req.Screen = true, nil, nil
	for _, name := range c.Recheck {
		if rest, ok := strings.CutPrefix(name, path+"/"); ok {
			req.Recheck = append(req.Recheck, rest)
		}
	}
	if pristine && !c.folders && req.Recheck == nil && !disk.Exists(repo.Path(".gitmodules")) && !c.policy.chosen.Reaches(full) && hidesNoEdit(repo) {
		return []nestedRepo{{Repo: extra.Repo{Path: full, Head: head}, repo: repo, ignored: ignored}}
	}
	var repos []nestedRepo
	err = c.Inside(repo).Within(c.Ctx, func(x *refs.Session) error {
		p := c.policy
		p.prefix = full + "/"
		inner, err := newCapture(x, req, p)
		if err == nil {
			err = inner.reference()
		}
		if err == nil {
			repos, err = inner.asNested(full)
		}
		return err
	})
	if err != nil {
		return uncovered(refs.ReasonRepository)
	}
	return repos
}

// hidesNoEdit reports whether 'git status' can be believed: it passes over a file marked skip-worktree or assume-unchanged.
func hidesNoEdit(repo *git.Repo) bool {
	data, err := disk.ReadFile(repo.IndexPath())
	return err == nil && indexfile.IsPlain(repo, data)
}

// asNested returns a capture's findings with their paths below full.
func (c *capture) asNested(full string) ([]nestedRepo, error) {
	n := nestedRepo{Repo: extra.Repo{Path: full, Head: c.Base}, repo: c.Git, modes: c.modes(), seen: c}
	if err := c.Batch.Flush(); err != nil {
		return nil, err
	}
	changes, err := c.Git.DiffTrees(c.Ctx, c.Base, c.Tree)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if change.NewMode != git.ModeGitlink {
			n.Files = append(n.Files, git.Entry{Path: full + "/" + change.Path, Mode: change.NewMode, ID: change.New})
		}
	}
	for path, reason := range c.Left {
		n.skipped = append(n.skipped, refs.Skip{Path: full + "/" + path, Reason: reason})
	}
	for o := range c.ignored() {
		path := statcache.Join(o.Folder, o.Name)
		if o.IsDir {
			path += "/"
		}
		n.ignored = append(n.ignored, path)
	}
	for path := range c.Raw {
		n.raw = append(n.raw, full+"/"+path)
	}
	for _, folder := range c.cache.Paths() {
		n.folders = append(n.folders, strings.TrimSuffix(statcache.Join(full, folder), "/"))
	}
	if c.LFS != "" {
		n.lfs, err = c.Git.ListTree(c.Ctx, c.LFS)
	}
	return append([]nestedRepo{n}, c.nested...), err
}

// extraTree gathers the LFS content and the files of nested repositories.
func (c *capture) extraTree() (git.ID, error) {
	var entries []git.Entry
	if c.LFS != "" {
		c.Batch.Wait()
		entries = append(entries, git.Entry{Path: extra.LFSFolder, Mode: git.ModeTree, ID: c.LFS})
	}
	covered := map[string]*extra.Repo{}
	for _, n := range c.nested {
		if n.Head == "" {
			continue
		}
		if err := extra.CopyBlobs(c.Session, n.repo, slices.Concat(n.Files, n.lfs)); err != nil {
			return "", err
		}
		for _, e := range n.lfs {
			entries = append(entries, git.Entry{Path: extra.LFSFolder + "/" + e.Path, Mode: e.Mode, ID: e.ID})
		}
		covered[n.Path] = &n.Repo
	}
	return extra.Write(c.Session, entries, covered)
}
