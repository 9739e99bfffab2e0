package toolfile

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/agentfile"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/hide"
)

// Generated reports whether the file at path is a tool file, or the guard of one,
// that we made and that holds nothing else, so that nothing is lost with it.
func Generated(root, path string) bool {
	for _, tool := range tools() {
		if tool.InFolder && path == guardOf(tool.Path) {
			_, ours := guardState(root, tool.Path)
			return ours
		}
	}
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

// Unseen returns the tool files that hold the user's text and stay hidden from
// git, since their block cannot be taken out.
func Unseen(repo *git.Repo) []string {
	hidden, _ := hide.Among(repo, Paths()...)
	return slices.DeleteFunc(hidden, func(name string) bool { t := inspect(repo.Root, name); return !t.own() || !t.stuck() })
}

// Exposed reports whether a packer would ship a tool file of ours, or one of the other
// files. It starts no git.
func Exposed(root string, others ...string) bool {
	p := survey(root)
	return len(p.packers) > 0 && slices.ContainsFunc(append(Paths(), others...), func(name string) bool {
		return p.travels(name) != "" && (slices.Contains(others, name) || inspect(root, name).generated())
	})
}

// Withdraw takes the block out of each file that has come to be no place for it,
// and lets git see those that the user has written in. It reports whether the
// block now needs another place. It starts git only if there is such a file.
func Withdraw(ctx context.Context, repo *git.Repo, opts Options) (bool, error) {
	w, err := newWriter(repo, "", opts)
	if err != nil {
		return false, err
	}
	wrong := slices.DeleteFunc(Paths(), func(name string) bool { return !w.misplaced(w.targets[name]) })
	if len(wrong) == 0 {
		return false, nil
	}
	if err := markTracked(ctx, repo, w.targets); err != nil {
		return false, err
	}
	// A tracked file is seen anyway, and the rule that hides it may serve another worktree.
	if wrong = slices.DeleteFunc(wrong, func(name string) bool { return w.targets[name].tracked }); len(wrong) == 0 {
		return false, nil
	}
	for _, name := range wrong {
		if t := w.targets[name]; !w.settled[t.real] && (t.generated() || !opts.Shared) {
			w.clear(t)
		}
	}
	w.siblings = Siblings(ctx, repo)
	return slices.ContainsFunc(w.files, File.Changed), w.settleHiding(ctx)
}

func (w *writer) misplaced(t *target) bool {
	hidden := slices.Contains(w.hidden, t.path)
	switch {
	case !t.exists():
		return false
	case t.generated():
		if toolAt(t.path).InFolder && w.guardIsWrong(t) {
			return true
		}
		return !hidden && !w.opts.Shared || w.harm(t) != ""
	case w.opts.Shared || !HasBlock(t.data):
		return hidden && !agentfile.Personal(t.path)
	}
	return !hidden || !t.stuck()
}

// guardIsWrong reports whether a file's guard is missing, or hides the user's lines.
func (w *writer) guardIsWrong(t *target) bool {
	exists, ours := guardState(w.repo.Root, t.path)
	if !exists || ours {
		return !exists
	}
	hidden, _ := hide.Among(w.repo, guardOf(t.path))
	return len(hidden) > 0
}

// settleHiding leaves hidden from git only the files that are wholly ours, those
// that are personal, and those that still hold a block which is not to be shared.
func (w *writer) settleHiding(ctx context.Context) error {
	shown, stuck := w.removeGuards(), []string(nil)
	for _, name := range Paths() {
		t := inspect(w.repo.Root, name)
		switch {
		case !t.exists() || w.targets[name].tracked:
			if len(w.generatedElsewhere(name)) == 0 {
				shown = append(shown, name)
			}
		case t.generated(), agentfile.Personal(name):
		case HasBlock(t.data) && !w.opts.Shared && t.real == name:
			stuck = append(stuck, name)
		default:
			shown = append(shown, name)
			if slices.Contains(w.hidden, name) && !w.opts.Shared {
				if err := w.removeElsewhere(ctx, name); err != nil {
					return err
				}
			}
		}
	}
	return errors.Join(hide.Add(ctx, w.repo, stuck...), hide.Remove(ctx, w.repo, shown...))
}

// generatedElsewhere returns the other worktrees that have a file of ours at name.
func (w *writer) generatedElsewhere(name string) []string {
	return slices.DeleteFunc(slices.Clone(w.siblings), func(root string) bool { return !inspect(root, name).generated() })
}

// removeElsewhere deletes the other worktrees' copies of a file of ours, which git
// is about to see.
func (w *writer) removeElsewhere(ctx context.Context, name string) (err error) {
	for _, root := range w.generatedElsewhere(name) {
		if untracked(ctx, root, name) {
			err = errors.Join(err, os.Remove(filepath.Join(root, filepath.FromSlash(name))))
		}
	}
	return err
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
