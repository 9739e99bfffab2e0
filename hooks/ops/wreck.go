package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// Wreck is a project as its spare last saw it.
type Wreck struct {
	Root  string // where it is to come back
	Spare *spare.Spare

	state  spare.State
	linked *spare.Deleted // if it is a linked worktree
	lost   bool           // its .git is gone or new; otherwise only files can be missing
}

// FindWreck returns the project at or above dir if its .git is gone or new, or the
// deleted worktree that held dir, or nil.
// The empty dir is the current folder, even one that has been deleted.
func FindWreck(ctx context.Context, dir string) *Wreck {
	dir = disk.RealPath(absolute(dir))
	if !disk.Exists(dir) {
		if w := deletedWorktree(ctx, func(root string) bool { _, within := disk.Within(root, dir); return within }); w != nil {
			return w
		}
	}
	p, found := registry.At(dir)
	if !found || p.Present() && !p.SetUp() {
		return nil
	}
	for ; dir != p.Root && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if git.IsWorktree(dir) { // another repository has begun below it
			return nil
		}
	}
	if w, err := wreckOf(ctx, p); err == nil && w.lost {
		return w
	}
	return nil
}

// worktreeWrecks returns a project's deleted worktrees, the last to save first.
func worktreeWrecks(ctx context.Context, p registry.Project) (all []*Wreck) {
	sp, err := spare.Of(p)
	if err != nil || sp.Wrecked() {
		return nil
	}
	deleted, _ := sp.Deleted(ctx, sp.Absent()) // status reports a spare that cannot be read
	for _, d := range deleted {
		all = append(all, &Wreck{Root: d.Root, Spare: sp, state: d.State, linked: &d, lost: true})
	}
	return all
}

// deletedWorktree returns a deleted worktree of any project, or nil.
func deletedWorktree(ctx context.Context, match func(root string) bool) *Wreck {
	for _, p := range registry.All() {
		for _, w := range worktreeWrecks(ctx, p) {
			if match(w.Root) {
				return w
			}
		}
	}
	return nil
}

// lostWorktrees returns those of a repository's deleted worktrees that had uncommitted work.
func lostWorktrees(ctx context.Context, repo *git.Repo) []*Wreck {
	p, _ := registry.Find(repo)
	return slices.DeleteFunc(worktreeWrecks(ctx, p.MovedTo(repo)), func(w *Wreck) bool { return !HadWork(ctx, w.Spare, *w.linked) })
}

// HadWork reports whether a deleted worktree had uncommitted work, or private files with work that the main one lacks.
func HadWork(ctx context.Context, sp *spare.Spare, d spare.Deleted) bool {
	if d.Dirty || d.State.Private == "" {
		return d.Dirty
	}
	// Status reports a spare that cannot be read.
	main, _ := sp.Recent("", 1)
	reader := sp.Git.NewReader(ctx)
	defer reader.Close()
	kept, _ := private.ReadWith(reader, lists.Head(main).Private)
	had, _ := private.ReadWith(reader, d.State.Private)
	return loss.WentWithWorktree(reader, had, kept)
}

// WithWorktrees adds to losses, which are newest first, the worktrees that were deleted with uncommitted work.
func WithWorktrees(ctx context.Context, repo *git.Repo, losses []LossReport) []LossReport {
	for _, w := range lostWorktrees(ctx, repo) {
		i := slices.IndexFunc(losses, func(l LossReport) bool { return l.Time.Before(w.state.Time) })
		if i < 0 {
			i = len(losses)
		}
		losses = slices.Insert(losses, i, w.Report())
	}
	return losses
}

// explainWreck gives the way back where a project could not be opened because its
// .git is gone. The usual advice, to start a new one, would lead away from it.
func explainWreck(ctx context.Context, dir string, err error) error {
	if !errors.Is(err, git.ErrNotRepository) {
		return err
	}
	w := FindWreck(ctx, dir)
	if w == nil {
		return err
	}
	watcher := ""
	if watch.Waiter(w.Spare.Project.Dir, w.Root).Running {
		watcher = "; the watcher goes on saving there until 'git checkpoint stop'"
	}
	return advice.With(fmt.Errorf("%w: the project's .git is gone", git.ErrNotRepository), "'git checkpoint rescue' brings it back from the spare%s", watcher)
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return filepath.Join(os.Getenv("PWD"), path)
}

func wreckOf(ctx context.Context, p registry.Project) (w *Wreck, err error) {
	w = &Wreck{Root: p.Root}
	if w.Spare, err = spare.Of(p); err == nil {
		w.state, w.lost, err = w.Spare.Lost(ctx)
	}
	return w, err
}

// FindProject returns a project by its path or its folder's name, to come back
// where it was or, if that is not empty, at to.
func FindProject(ctx context.Context, name, to string) (*Wreck, error) {
	var w *Wreck
	p, err := projectNamed(name)
	if err != nil {
		path := disk.RealPath(absolute(name))
		if w = deletedWorktree(ctx, func(root string) bool { return root == path || filepath.Base(root) == name }); w == nil {
			return nil, err
		}
	} else if w, err = wreckOf(ctx, p); err != nil {
		return nil, fmt.Errorf("cannot rescue '%s': %w", text.Line(p.Root), err)
	}
	if to == "" || disk.RealPath(absolute(to)) == w.Root {
		return w, nil
	}
	if !w.lost {
		return nil, advice.With(fmt.Errorf("'%s' still has its repository", text.Line(p.Root)),
			"leave out --to to bring back what is missing there; 'git checkpoint restore --to' makes a copy")
	}
	w.Root = absolute(to)
	entries, err := os.ReadDir(w.Root)
	// A .git alone may be what an earlier attempt left, and nothing in it is rewound.
	if entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".git" }); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, advice.With(fmt.Errorf("cannot rescue into '%s': %w", text.Line(to), cmp.Or(disk.Cause(err), errors.New("it is not empty"))),
			"name a new or empty folder, so that nothing is overwritten")
	}
	return w, nil
}

// projectNamed takes a path first, and of the projects that share a name the one that is gone.
func projectNamed(name string) (registry.Project, error) {
	all, path := registry.All(), disk.RealPath(absolute(name))
	if i := slices.IndexFunc(all, func(p registry.Project) bool { return p.Root == path }); i >= 0 {
		return all[i], nil
	}
	named := slices.DeleteFunc(slices.Clone(all), func(p registry.Project) bool { return filepath.Base(p.Root) != name })
	if gone := slices.DeleteFunc(slices.Clone(named), registry.Project.Present); len(gone) > 0 {
		named = gone
	}
	switch gone := slices.DeleteFunc(all, registry.Project.Present); {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return registry.Project{}, advice.With(fmt.Errorf("several projects are called '%s'", text.Line(name)), "give one of these paths: %s", rootsOf(named))
	case len(gone) > 0:
		return registry.Project{}, advice.With(fmt.Errorf("no project is known as '%s'", text.Line(name)), "these are gone: %s", rootsOf(gone))
	}
	return registry.Project{}, advice.With(fmt.Errorf("no project is known as '%s'", text.Line(name)),
		"only one that was set up has a spare, and a deleted one's lasts 30 days")
}

func rootsOf(projects []registry.Project) string {
	roots := lists.Map(projects, func(p registry.Project) string { return text.PathArgument(p.Root) })
	return text.Shorten(text.Line(strings.Join(roots, ", ")), 1000)
}

// Report describes the loss of the repository.
func (w *Wreck) Report() LossReport {
	return LossReport{Checkpoint: w.state.Checkpoint, Time: w.state.Time, Files: []string{}, Refs: []string{}, Summary: w.what()}
}

func (w *Wreck) what() string {
	if w.linked != nil {
		return "the worktree " + text.Line(w.linked.Root)
	}
	if root := w.Spare.Project.Root; !disk.Exists(root) {
		return "the folder " + text.Line(root)
	}
	return "the repository (.git) with its branches, stashes and checkpoints"
}
