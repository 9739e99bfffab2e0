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

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/hide"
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
	Agents []string // whose usual ones; nil means everyone's
	Shared bool     // tracked files too
}

// writer brings one worktree's tool files into line with a block.
type writer struct {
	repo     *git.Repo
	opts     Options
	body     string
	targets  map[string]*target
	hidden   []string        // from git, by us
	settled  map[string]bool // by real path
	siblings []string
	project  *project // nil until it is needed
	files    []File
}

func newWriter(repo *git.Repo, body string, opts Options) (w *writer, err error) {
	w = &writer{repo: repo, opts: opts, body: body, targets: map[string]*target{}, settled: map[string]bool{}, files: []File{}}
	for _, name := range Paths() {
		w.targets[name] = inspect(repo.Root, name)
	}
	w.hidden, err = hide.Among(repo, Paths()...)
	return w, err
}

// Write puts body into the tool files, and takes the block out of those that
// should no longer have it. With an empty body that is all of them. A file that
// cannot be written is reported as Refused, and does not stop the others.
func Write(ctx context.Context, repo *git.Repo, body string, opts Options) ([]File, error) {
	w, err := newWriter(repo, body, opts)
	if err != nil {
		return nil, err
	}
	w.siblings = Siblings(ctx, repo)
	if body == "" && !slices.ContainsFunc(Paths(), func(name string) bool { return HasBlock(w.targets[name].data) }) {
		return w.files, w.settleHiding(ctx)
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
	return w.files, w.settleHiding(ctx)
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
	for _, tool := range tools() {
		if own := w.targets[tool.Path].own(); tool.Usual && (w.inUse(tool) || own && w.opts.Shared) || tool.IfThere && own {
			names = append(names, tool.Path)
		}
	}
	return names
}

// inUse reports whether a file is for one of the chosen agents. With none, the file that is no agent's is.
func (w *writer) inUse(tool agents.ToolFile) bool {
	var owners []string
	for _, a := range agents.All() {
		if slices.ContainsFunc(a.ToolFiles, func(f agents.ToolFile) bool { return f.Path == tool.Path }) {
			owners = append(owners, a.Name)
		}
	}
	return w.opts.Agents == nil || len(w.opts.Agents)+len(owners) == 0 ||
		slices.ContainsFunc(w.opts.Agents, func(name string) bool { return slices.Contains(owners, strings.ToLower(name)) })
}

func (w *writer) postpone(t *target) {
	w.settled[t.real] = true
	w.files = append(w.files, File{Path: t.path, State: Skipped, Reason: "it is tracked, and a " + w.repo.Operation() + " is under way"})
}

func (w *writer) put(ctx context.Context, t *target) {
	if t.tracked && w.repo.Operation() != "" {
		w.postpone(t)
		return
	}
	w.settled[t.real] = true
	if t.damage != nil {
		w.refuse(t.path, t.damage)
		return
	}
	doc, body, done := t.doc, w.body, File{Path: t.path, State: Updated}
	if !t.exists() {
		doc, done.State = document{marked: true, newline: "\n"}, Created
	}
	ours := !t.own() && !t.tracked
	if ours && (!t.exists() || doc.newline == "\n" && !doc.mark.IsUTF16()) {
		doc.before = toolAt(t.path).Header
	}
	if ours || strings.Contains(doc.body, importAgents) {
		body = w.pointer(t.path) + body
	}
	// Hiding comes first, so that git never sees the new file.
	var err error
	if ours && (!w.opts.Shared || !w.wantedElsewhere(ctx, t)) {
		if err = hide.Add(ctx, w.repo, t.real); err == nil && toolAt(t.path).InFolder && t.real == t.path {
			err = w.addGuard(ctx, t.path)
		}
	}
	if err != nil {
		w.refuse(t.path, err)
		return
	}
	if body = Verbatim(body); !t.tracked { // in a tracked file git shows what was typed, and the sums would conflict at each merge
		body = withSums(body)
	}
	w.store(t, doc.with(body), done)
}

func (w *writer) clear(t *target) {
	done := File{Path: t.path, State: Removed}
	switch {
	case !HasBlock(t.data), t.tracked && !w.opts.Shared:
	case t.tracked && w.repo.Operation() != "":
		w.postpone(t)
	case t.damage != nil:
		w.refuse(t.path, t.damage)
	case t.generated() && !t.tracked:
		if err := w.remove(t.real); err != nil {
			w.refuse(t.path, err)
		} else {
			w.files = append(w.files, done)
		}
	case slices.Contains(w.hidden, t.path) && !t.tracked:
		// We made the file, so no line ending before the block is ours, and the
		// tool still needs its way to AGENTS.md.
		rest := t.doc.before
		if strings.Contains(t.doc.body, importAgents) {
			rest += strings.ReplaceAll(importAgents, "\n", t.doc.newline)
		}
		w.store(t, t.doc.mark.Encode(rest+t.doc.after), done)
	default:
		w.store(t, t.doc.without(), done)
	}
	w.settled[t.real] = true
}

// remove deletes a file, and the folders that this leaves empty.
func (w *writer) remove(name string) error {
	if err := os.Remove(w.repo.Path(name)); err != nil {
		return disk.Cause(err)
	}
	for dir := path.Dir(name); dir != "." && os.Remove(w.repo.Path(dir)) == nil; {
		dir = path.Dir(dir)
	}
	return nil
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
