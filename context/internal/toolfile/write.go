package toolfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// The states of a File.
const (
	Created   = "created"
	Updated   = "updated"
	Unchanged = "unchanged"
	Removed   = "removed" // the block, and the file if it held nothing else
	Skipped   = "skipped" // on purpose; Reason says why
	Refused   = "refused" // something is wrong; Reason says what
)

// File is what happened to one tool file.
type File struct {
	Path    string `json:"path"`
	State   string `json:"state"`
	Reason  string `json:"reason,omitempty"`
	Instead string `json:"instead,omitempty"` // the file that carries the block in its place
	Warning error  `json:"-"`                 // what the user should be told now
}

// Changed reports whether the file was touched.
func (f File) Changed() bool { return f.State == Created || f.State == Updated || f.State == Removed }

// Refused reports whether the file should have been written, and could not be.
func (f File) Refused() bool { return f.State == Refused }

// Options say which files carry the block.
type Options struct {
	Files  []string // nil means the usual ones
	Shared bool     // tracked files too
}

// writer brings one worktree's tool files into line with a block.
type writer struct {
	repo     *git.Repo
	opts     Options
	body     string
	targets  map[string]*target
	settled  map[string]bool // by real path
	siblings []string
	files    []File
}

// Write puts body into the tool files, and takes the block out of those that
// should no longer have it. With an empty body that is all of them. A file that
// cannot be written is reported as Refused, and does not stop the others.
func Write(ctx context.Context, repo *git.Repo, body string, opts Options) ([]File, error) {
	w := &writer{repo: repo, opts: opts, body: body, targets: map[string]*target{}, settled: map[string]bool{}, files: []File{}}
	w.siblings = Siblings(ctx, repo)
	marked := false
	for _, name := range Paths() {
		t := inspect(repo.Root, name)
		w.targets[name], marked = t, marked || HasBlock(t.data)
	}
	if body == "" && !marked {
		return w.files, repo.Unhide(ctx, w.unused()...)
	}
	if err := markTracked(ctx, repo, w.targets); err != nil {
		return nil, err
	}
	if body != "" {
		for _, name := range w.chosen() {
			w.place(ctx, name)
		}
	}
	for _, name := range Paths() {
		if t := w.targets[name]; !w.settled[t.real] {
			w.clear(t)
		}
	}
	return w.files, repo.Unhide(ctx, w.unused()...)
}

func (w *writer) chosen() (names []string) {
	for _, name := range w.opts.Files {
		if path := known(name); path != "" {
			names = append(names, path)
		} else {
			w.refuse(text.Line(name), advice.With(errors.New("'tools.files' names it, but it is no tool file"),
				"choose from %s", strings.Join(Paths(), ", ")))
		}
	}
	if w.opts.Files != nil {
		return names
	}
	for _, tool := range tools {
		if t := w.targets[tool.path]; !tool.optional || t.exists() && !t.generated() {
			names = append(names, tool.path)
		}
	}
	return names
}

// place writes the block at name, or at the file that stands in for it.
func (w *writer) place(ctx context.Context, name string) {
	t := w.targets[name]
	skip := File{Path: name, State: Skipped}
	switch {
	case w.settled[t.real]:
		return
	case t.foreign != nil:
		skip.Reason = t.foreign.Error()
	case t.tracked && !w.opts.Shared:
		skip.Reason = "it is tracked"
		if HasBlock(t.data) {
			skip.Reason += ", and holds an old block that is no longer kept up to date"
		}
	case t.tracked && !t.exists():
		skip.Reason = "it is tracked, but not in the worktree"
	case t.tracked && w.repo.Operation() != "":
		w.postpone(t)
		return
	default:
		w.put(ctx, t)
		return
	}
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.path == name }); i >= 0 {
		skip.Instead = tools[i].instead
	}
	w.settled[t.real], w.files = t.real == name, append(w.files, skip)
	if skip.Instead != "" {
		w.place(ctx, skip.Instead)
	}
}

func (w *writer) postpone(t *target) {
	w.settled[t.real] = true
	w.files = append(w.files, File{Path: t.path, State: Skipped, Reason: "it is tracked, and a " + w.repo.Operation() + " is under way"})
}

func (w *writer) put(ctx context.Context, t *target) {
	w.settled[t.real] = true
	if t.damage != nil {
		w.refuse(t.path, t.damage)
		return
	}
	doc, body, done := t.doc, w.body, File{Path: t.path, State: Updated}
	if !t.exists() {
		doc, done.State = document{before: headerOf(t.path), marked: true, newline: "\n"}, Created
	}
	ours := doc.generated(headerOf(t.path)) && !t.tracked
	if t.path == claude && w.hidesAgents(ours || strings.HasPrefix(doc.body, importAgents)) {
		body = importAgents + body
	}
	// Hiding comes first, so that git never sees the new file.
	if ours && !w.wantedElsewhere(ctx, t) {
		if err := w.repo.Hide(ctx, t.real); err != nil {
			w.refuse(t.path, err)
			return
		}
	} else if !ours && !t.tracked && !doc.marked {
		done.Warning = advice.With(fmt.Errorf("'%s' now holds the context, so committing it shares that", t.path),
			"'git checkpoint config tools.files' chooses the files that get it")
	}
	w.store(t, doc.with(body), done)
}

// hidesAgents reports whether a CLAUDE.md that we made keeps Claude Code from
// reading the user's AGENTS.md, as any CLAUDE.md does.
func (w *writer) hidesAgents(ours bool) bool {
	t := w.targets[agents]
	return ours && t.exists() && !t.generated()
}

// wantedElsewhere reports whether hiding a file would hide another worktree's own
// file of that name: they all share info/exclude.
func (w *writer) wantedElsewhere(ctx context.Context, t *target) bool {
	return slices.ContainsFunc(w.siblings, func(root string) bool {
		other := inspect(root, t.path)
		if !other.exists() || other.generated() {
			return false
		}
		tracked, err := git.At(root).Tracked(ctx, t.path)
		return err == nil && len(tracked) == 0
	})
}

func (w *writer) clear(t *target) {
	switch {
	case !HasBlock(t.data), t.tracked && !w.opts.Shared:
	case t.tracked && w.repo.Operation() != "":
		w.postpone(t)
	case t.damage != nil:
		w.refuse(t.path, t.damage)
	case t.generated() && !t.tracked:
		if err := os.Remove(w.repo.Path(t.real)); err != nil {
			w.refuse(t.path, disk.Cause(err))
			break
		}
		// Only a folder that is now empty can be removed.
		for dir := path.Dir(t.real); dir != "." && os.Remove(w.repo.Path(dir)) == nil; {
			dir = path.Dir(dir)
		}
		w.files = append(w.files, File{Path: t.path, State: Removed})
	default:
		w.store(t, t.doc.without(), File{Path: t.path, State: Removed})
	}
	w.settled[t.real] = true
}

func (w *writer) store(t *target, data []byte, done File) {
	perm := fs.FileMode(0o644)
	if t.exists() {
		perm = t.info.Mode().Perm()
	}
	var err error
	switch now, _ := os.ReadFile(w.repo.Path(t.real)); {
	case bytes.Equal(data, t.data):
		done.State = Unchanged
	case !bytes.Equal(now, t.data):
		err = advice.With(errors.New("something else is writing it"), "'git checkpoint context write' tries again")
	case perm&0o200 == 0:
		err = errors.New("it is read-only")
	default:
		err = disk.WriteFile(w.repo.Path(t.real), data, perm)
	}
	if err != nil {
		w.refuse(t.path, err)
	} else {
		w.files = append(w.files, done)
	}
}

func (w *writer) refuse(name string, why error) {
	w.files = append(w.files, File{
		Path: name, State: Refused, Reason: why.Error(),
		Warning: fmt.Errorf("cannot write the context into '%s': %w", name, why),
	})
}

// unused returns the names that git need not hide: those of the user's own
// files, and those that no worktree has a file of ours at.
func (w *writer) unused() []string {
	return slices.DeleteFunc(Paths(), func(name string) bool {
		t := inspect(w.repo.Root, name)
		if t.exists() && !w.targets[name].tracked {
			return t.generated()
		}
		return slices.ContainsFunc(w.siblings, func(root string) bool { return inspect(root, name).generated() })
	})
}
