package gate

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/scrub"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// onceIgnored returns the finding that an untracked path of a checkpoint is, if it was private
// until its rule went. It is so until git is given the file, or any of the folder.
func (g *Gate) onceIgnored(cp refs.Checkpoint, path string) (_ Finding, is bool, err error) {
	ruled := g.ruled().Covering(path)
	if ruled == "" {
		return Finding{}, false, nil
	}
	if cp.Writer == "" { // it is a branch's, which has no staging
		cp = g.lastOf(cp.Worktree)
	}
	if staged, err := g.reader.Resolve(string(cmp.Or(cp.Staged(), g.repo.EmptyTree())) + ":" + ruled); staged != "" || err != nil {
		return Finding{}, false, err
	}
	exempt, err := g.exempt() // such a path is in a checkpoint by the user's wish, or from before the rule
	return Finding{Kind: OnceIgnored, Path: ruled}, !exempt[ruled] && err == nil, err
}

// unignoredIn raises those among a checkpoint's untracked files and nested repositories,
// but for what the present rules have made findings of other kinds.
func (g *Gate) unignoredIn(v *Verdict, kinds map[string]Kind) error {
	if len(g.ruled()) == 0 {
		return nil
	}
	nested, err := treediff.Changes(g.repo, g.reader, "", v.Checkpoint.Extra)
	if err != nil {
		return err
	}
	files := slices.Clone(v.untracked)
	for _, file := range nested {
		if path, ok := extra.NestedFile(file.Path); ok && (g.ruled().Covering(path) != path || !g.isTrackedWithin(path)) {
			files = append(files, git.Change{Path: path, New: file.New})
		}
	}
	for _, file := range files {
		f, is, err := g.onceIgnored(v.Checkpoint, file.Path)
		if err != nil {
			return err
		}
		if is && kinds[file.Path] == "" && v.raise(f) {
			v.remove(scrub.Version{Path: file.Path, ID: file.New}, removal{whole: true, why: refs.ReasonIgnored})
		}
	}
	return nil
}

// isTrackedWithin reports whether the nested repository that holds a file has it in its index.
func (g *Gate) isTrackedWithin(path string) bool {
	repo, err := git.Open(g.ctx, filepath.Dir(g.repo.Path(path)))
	if err != nil {
		return false
	}
	entries, _ := repo.Index().Entries(g.ctx) // then it stays here
	return slices.ContainsFunc(entries, func(e git.IndexEntry) bool { return repo.Path(e.Path) == g.repo.Path(path) })
}

// holdsPrivate raises the files that a stash took along from outside the index, if git
// ignores them or did so: 'git stash --all' takes every private file.
func (c *clearing) holdsPrivate(stash git.ID) bool {
	untracked, err := c.reader.Resolve(string(stash) + "^3^{tree}")
	if untracked == "" {
		return err != nil
	}
	files, err := c.repo.ListTree(c.ctx, untracked)
	ignored, ignoredErr := c.repo.Ignored(c.ctx, lists.Map(files, func(e git.Entry) string { return e.Path }))
	if err != nil || ignoredErr != nil {
		return true
	}
	r := review{Gate: c.Gate, commit: stash}
	for _, file := range files {
		if ignored[file.Path] {
			r.raise(Finding{Kind: IgnoredSince, Path: file.Path})
		} else if ruled := c.ruled().Covering(c.prefix + file.Path); ruled != "" {
			if exempt, _ := c.exempt(); !exempt[ruled] { // without an answer it stays here
				r.raise(Finding{Kind: OnceIgnored, Path: file.Path})
			}
		}
	}
	c.out.Findings = append(c.out.Findings, r.findings...)
	return len(r.findings) > 0
}

// keepsRepository reports whether a worktree's nested repository stays for that reason.
func (c *clearing) keepsRepository(worktree, path string) (bool, error) {
	if c.prefix != "" || c.ruled().Covering(path) == "" {
		return false, nil
	}
	r := review{Gate: c.Gate}
	f, is, err := c.onceIgnored(c.lastOf(worktree), path)
	stays := is && r.raise(f)
	c.out.Findings = append(c.out.Findings, r.findings...)
	return stays, err
}
