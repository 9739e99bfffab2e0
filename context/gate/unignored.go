package gate

import (
	"cmp"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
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
		// Whether a nested repository tracks a file does not show, so only its folder counts.
		if path, ok := extra.NestedFile(file.Path); ok && g.ruled().Covering(path) != path {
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
