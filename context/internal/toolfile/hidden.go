package toolfile

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Generated reports whether the file at path is a tool file that we made and
// that holds nothing else, so that nothing is lost with it.
func Generated(root, path string) bool {
	return slices.Contains(Paths(), path) && inspect(root, path).generated()
}

// InUse reports whether any tool file of a worktree holds the block.
func InUse(root string) bool {
	return slices.ContainsFunc(Paths(), func(path string) bool { return inspect(root, path).doc.marked })
}

// Strip returns a file's content as it would be without the block.
func Strip(data []byte) []byte {
	if d, err := parse(data); err == nil && d.marked {
		return d.without()
	}
	return data
}

// Reveal stops hiding the files of ours that the user has since written in, so
// that git and checkpoints see them. It starts git only if there is one.
func Reveal(ctx context.Context, repo *git.Repo) error {
	hidden, err := repo.Hidden(Paths()...)
	own := slices.DeleteFunc(hidden, func(path string) bool {
		t := inspect(repo.Root, path)
		return !t.exists() || t.generated()
	})
	if err != nil || len(own) == 0 {
		return err
	}
	// A tracked file is seen anyway, and the rule may serve another worktree.
	tracked, err := repo.Tracked(ctx, own...)
	if err != nil {
		return err
	}
	return repo.Unhide(ctx, slices.DeleteFunc(own, func(path string) bool { return slices.Contains(tracked, path) })...)
}

// Siblings returns the roots of the repository's other worktrees, as far as they
// can be found.
func Siblings(ctx context.Context, repo *git.Repo) []string {
	if linked, _ := os.ReadDir(filepath.Join(repo.CommonDir, "worktrees")); len(linked) == 0 {
		return nil
	}
	here, _ := os.Stat(repo.Root)
	roots, _ := repo.WorktreeRoots(ctx)
	return slices.DeleteFunc(roots, func(root string) bool {
		there, err := os.Stat(root)
		return err != nil || os.SameFile(here, there)
	})
}
