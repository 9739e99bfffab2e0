package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/internal/organize"
	"github.com/git-checkpoint/git-checkpoint/context/internal/search"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

// The scopes of a note.
const (
	ScopeGlobal  = "global"  // the user's, in every project
	ScopeProject = "project" // shared by all worktrees and machines
	ScopeTask    = "task"    // the active task's
)

// NoteOptions say what a note is and where it holds.
type NoteOptions struct {
	Type  string // "decision", "learning", "preference", "principle", or none
	Scope string // ScopeProject if empty
}

// AddNote remembers a text, and returns the note's id.
func (w *Workspace) AddNote(ctx context.Context, text string, opts NoteOptions) (id string, err error) {
	note, err := newNote(text, opts.Type, w.Redact)
	switch {
	case err != nil:
		return "", err
	case opts.Scope == ScopeGlobal:
		note, err = addGlobalNote(ctx, w.Redact, text, opts.Type)
		return note.ID, err
	case opts.Scope == ScopeTask:
		note.Task = w.ActiveTask()
	case opts.Scope != ScopeProject && opts.Scope != "":
		return "", advice.With(fmt.Errorf("'%s' is not a scope", opts.Scope), "choose global, project or task")
	}
	note.Files = w.filesNamed(text)
	err = w.UpdateContext(ctx, func(c *memory.Context) error {
		id = c.AddNote(note)
		return nil
	})
	return id, err
}

// newNote redacts at once, so that a note said twice is known as the same.
func newNote(said, noteType string, redact func(string) string) (memory.Note, error) {
	noteType, err := memory.ParseType(noteType)
	if err = cmp.Or(err, memory.CheckText(said)); err != nil {
		return memory.Note{}, err
	}
	said = text.Shorten(redact(memory.Clean(said)), memory.MaxText)
	return memory.Note{Item: memory.Item{Text: said}, Type: noteType}, nil
}

// filesNamed returns the words of a text that are files of the worktree now.
func (w *Workspace) filesNamed(text string) (files []string) {
	const most = 8
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n`'\"()[]<>,;:#", r) }) {
		word = strings.TrimRight(word, ".!?")
		if len(files) == most || !strings.ContainsAny(word, "./") {
			continue
		}
		for _, name := range []string{path.Clean(word), path.Join(w.store.Git.Prefix, word)} {
			if filepath.IsLocal(name) && name != "." && w.exists(name) && !slices.Contains(files, name) {
				files = append(files, name)
				break
			}
		}
	}
	return files
}

func (w *Workspace) exists(path string) bool {
	_, err := os.Lstat(w.store.Git.Path(path))
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// ScopedNote is a note or a principle, with where it holds.
type ScopedNote struct {
	memory.Note
	Scope string  `json:"scope"`
	Score float64 `json:"score,omitempty"` // in a search
}

// Notes lists the notes and principles of all scopes, newest first: those that
// hold for the active task, or with all also those of other tasks, archived ones
// and archived todos.
func (w *Workspace) Notes(ctx context.Context, all bool) ([]ScopedNote, error) {
	c, err := w.Context(ctx)
	if err != nil {
		return nil, err
	}
	if !all {
		c = c.View(w.ActiveTask())
	}
	global, err := GlobalNotes(all)
	w.warn(err)
	notes := append(scoped(c, ScopeProject), global...)
	slices.SortStableFunc(notes, newestFirst)
	return notes, nil
}

// GlobalNotes is Notes for the global scope alone, without a project.
func GlobalNotes(all bool) ([]ScopedNote, error) {
	c, err := GlobalContext()
	if err != nil {
		return nil, err
	}
	if !all {
		c = c.View("")
	}
	notes := scoped(c, ScopeGlobal)
	slices.SortStableFunc(notes, newestFirst)
	return notes, nil
}

func newestFirst(a, b ScopedNote) int { return b.Time.Compare(a.Time) }

func scoped(c *memory.Context, scope string) []ScopedNote {
	notes := make([]ScopedNote, 0, len(c.Principles)+len(c.Notes))
	add := func(n memory.Note) {
		if notes = append(notes, ScopedNote{Note: n, Scope: scope}); n.Task != "" {
			notes[len(notes)-1].Scope = ScopeTask
		}
	}
	for _, n := range c.Principles {
		n.Type = memory.TypePrinciple
		add(n)
	}
	for _, n := range c.Notes {
		add(n)
	}
	for _, t := range c.Todos {
		if t.Archived != "" {
			add(memory.Note{Item: t.Item, Type: "todo", Task: t.Task, Archived: t.Archived})
		}
	}
	return notes
}

// SearchNotes returns those of the notes that match a query, best first, by their
// full text.
func SearchNotes(notes []ScopedNote, query string) ([]ScopedNote, error) {
	if len(text.Words(query)) == 0 {
		return nil, errors.New("there is no word to search for")
	}
	docs := make([]string, len(notes))
	for i, n := range notes {
		docs[i] = cmp.Or(n.Detail, n.Text)
	}
	found := []ScopedNote{}
	for _, hit := range search.Rank(query, docs) {
		found = append(found, notes[hit.Doc])
		found[len(found)-1].Score = hit.Score
	}
	return found, nil
}

// OrganizeStep is one thing that OrganizeNotes did.
type OrganizeStep = organize.Step

// OrganizeNotes tidies the project's notes and the global ones. It merges
// near-duplicates, shortens old detail, archives what is outdated, links related
// notes and promotes what recurs to a principle. It deletes nothing.
func (w *Workspace) OrganizeNotes(ctx context.Context, dryRun bool) ([]OrganizeStep, error) {
	steps := []OrganizeStep{}
	tidy := func(c *memory.Context) error {
		steps = append(steps, organize.Run(c, time.Now(), w.exists)...)
		return nil
	}
	global, err := GlobalContext()
	if err != nil {
		return nil, err
	}
	if dryRun {
		c, err := w.Context(ctx)
		if err != nil {
			return nil, err
		}
		err = errors.Join(tidy(c), tidy(global))
		return steps, err
	}
	if err = w.UpdateContext(ctx, tidy); err == nil && len(global.Notes)+len(global.Principles) > 0 {
		err = updateGlobal(ctx, w.Redact, tidy)
	}
	return steps, err
}
