package gate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/scrub"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// onceIgnored returns the finding that an untracked path of a checkpoint is, if it was private
// until its rule went. It is so until git is given the file, or any of the folder.
func (g *Gate) onceIgnored(cp refs.Checkpoint, path string) (_ Finding, is bool, err error) {
	covering := g.ruled().Covering(path)
	if len(covering) > 0 && cp.Writer == "" { // it is a branch's, which has no staging
		cp = g.lastOf(cp.Worktree)
	}
	for _, ruled := range covering {
		staged, err := g.reader.Resolve(string(cmp.Or(cp.Staged(), g.repo.EmptyTree())) + ":" + ruled)
		if err != nil {
			return Finding{}, false, err
		} else if staged == "" {
			// What git ignores is in a checkpoint by the user's wish, or from before the rule.
			still, err := g.stillIgnored()
			return Finding{Kind: OnceIgnored, Path: ruled}, err == nil && !slices.ContainsFunc(covering, func(name string) bool { return still[name] }), err
		}
	}
	return Finding{}, false, nil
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
		if path, ok := extra.NestedFile(file.Path); ok && !g.isGivenToNested(path) {
			files = append(files, git.Change{Path: path, New: file.New})
		}
	}
	for _, file := range files {
		if kinds[file.Path] != "" {
			continue
		}
		f, is, err := g.onceIgnored(v.Checkpoint, file.Path)
		if err != nil {
			return err
		}
		if is && v.raise(f) {
			v.remove(scrub.Version{Path: file.Path, ID: file.New}, removal{whole: true, why: refs.ReasonIgnored})
		}
	}
	return nil
}

// isGivenToNested reports whether a file that was private within a nested repository is in
// its index now. It is false where that repository was private as a whole.
func (g *Gate) isGivenToNested(path string) bool {
	covering := g.ruled().Covering(path)
	if len(covering) == 0 || git.IsWorktree(g.repo.Path(covering[0])) {
		return false
	}
	repo, err := git.Open(g.ctx, filepath.Dir(g.repo.Path(path)))
	if err != nil || len(g.repo.Path(covering[0])) <= len(repo.Root) {
		return false
	}
	entries, _ := repo.Index().Entries(g.ctx) // then it stays here
	return slices.ContainsFunc(entries, func(e git.IndexEntry) bool { return repo.Path(e.Path) == g.repo.Path(path) })
}

// holdsPrivate raises the private files that a stash took along, as 'git stash --all' does.
func (c *clearing) holdsPrivate(stash git.ID) bool {
	untracked, err := c.reader.Resolve(string(stash) + "^3^{tree}")
	if untracked == "" || len(c.ruled()) == 0 {
		return err != nil
	}
	files, err := c.repo.ListTree(c.ctx, untracked)
	r := review{Gate: c.Gate, commit: stash}
	for _, file := range files {
		for _, ruled := range c.ruled().Covering(c.prefix + file.Path) {
			name, within := strings.CutPrefix(ruled, c.prefix)
			if staged, _ := c.reader.Resolve(string(stash) + "^2:" + name); within && staged == "" {
				r.raise(Finding{Kind: OnceIgnored, Path: name})
				break
			}
		}
	}
	c.out.Findings = append(c.out.Findings, r.findings...)
	return err != nil || len(r.findings) > 0
}

// keepsRepository reports whether a worktree's nested repository stays for that reason.
func (c *clearing) keepsRepository(worktree, path string) (bool, error) {
	if c.prefix != "" || len(c.ruled().Covering(path)) == 0 {
		return false, nil
	}
	r := review{Gate: c.Gate}
	f, is, err := c.onceIgnored(c.lastOf(worktree), path)
	stays := is && r.raise(f)
	c.out.Findings = append(c.out.Findings, r.findings...)
	return stays, err
}
