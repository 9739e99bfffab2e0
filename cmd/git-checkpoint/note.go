package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

var noteCmd = command{
	name:    "note",
	summary: "Remember things for a task, the project or every project",
	about: `A note belongs to the project unless it is added with --task or --global.
Global notes are yours alone: they never reach a checkpoint, a destination or
a tool file.`,
	examples:    []string{`git checkpoint note add --type learning "The test server needs IPv6"`, "git checkpoint note list"},
	group:       groupContext,
	fallback:    "list",
	subcommands: []command{noteAddCmd, noteListCmd, noteSearchCmd, noteOrganizeCmd, noteRemoveCmd},
}

// noteFlags choose a scope and a type.
type noteFlags struct {
	global, task bool
	kind         string
}

func bindNoteFlags(fs *pflag.FlagSet, only string) *noteFlags {
	f := new(noteFlags)
	fs.BoolVar(&f.global, "global", false, only+"for every project")
	fs.BoolVar(&f.task, "task", false, only+"for a task")
	fs.StringVar(&f.kind, "type", "", only+"of this `type`: "+strings.Join(memory.NoteTypes(), ", "))
	return f
}

func (f *noteFlags) options() (opts workspace.NoteOptions, err error) {
	switch {
	case f.global && f.task:
		return opts, usageErrorf("'--global' and '--task' cannot be used together")
	case f.global:
		opts.Scope = workspace.ScopeGlobal
	case f.task:
		opts.Scope = workspace.ScopeTask
	}
	if opts.Type, err = memory.ParseType(f.kind); err != nil {
		err = advice.With(usageError{err}, "choose one of %s", strings.Join(memory.NoteTypes(), ", "))
	}
	return opts, err
}

// open returns no workspace and no error when the global scope is all that is
// asked for, and there is no repository.
func (f *noteFlags) open(ctx context.Context, e *env) (*workspace.Workspace, error) {
	w, err := e.workspace(ctx)
	if !errors.Is(err, git.ErrNotRepository) {
		return w, err
	}
	if f.global {
		return nil, nil
	}
	return nil, advice.With(err, "for the notes that hold in every project, add '--global'")
}

var noteAddCmd = command{
	name:    "add",
	args:    "[<text>...]",
	summary: "Add a note, and print its id",
	about:   "With '-' the text comes from stdin. --global works outside a repository too.",
	examples: []string{
		`git checkpoint note add "dnsclient.go retries twice before it gives up"`,
		`git checkpoint note add --global --type preference "Small commits"`,
	},
	bind: func(fs *pflag.FlagSet) action {
		flags := bindNoteFlags(fs, "a note ")
		return func(ctx context.Context, e *env, args []string) error {
			opts, err := flags.options()
			if err != nil {
				return err
			}
			w, err := flags.open(ctx, e)
			if err != nil {
				return err
			}
			said, err := e.textArgument(ctx, args, "Note")
			if err != nil {
				return err
			}
			e.progress("Recording")
			added := workspace.ScopedNote{Note: memory.Note{Type: opts.Type}, Scope: cmp.Or(opts.Scope, workspace.ScopeProject)}
			if w == nil {
				added.Note, err = workspace.AddGlobalNote(ctx, said, opts.Type)
			} else {
				added.Text = w.Redact(said)
				added.ID, err = w.AddNote(ctx, said, opts)
			}
			if err != nil {
				return err
			}
			e.warnIfRedacted(said, added.Text)
			return e.report(added, func() { e.printf("%s\n", text.Line(added.ID)) })
		}
	},
}

var noteListCmd = command{
	name:     "list",
	summary:  "List the notes that hold here, newest first",
	examples: []string{"git checkpoint note list --type decision", "git checkpoint note list --all"},
	bind: func(fs *pflag.FlagSet) action {
		all := fs.BoolP("all", "a", false, "also those of other tasks, and all that is archived")
		list := bindNoteList(fs, -1, "No notes")
		return func(ctx context.Context, e *env, _ []string) error { return list(ctx, e, *all, nil) }
	},
}

var noteSearchCmd = command{
	name:    "search",
	args:    "<words>...",
	summary: "Search all notes, archived ones too, best first",
	about: `'git checkpoint search' also looks in decisions, messages and test results,
and in earlier checkpoints.`,
	examples: []string{"git checkpoint note search retry timeout"},
	bind: func(fs *pflag.FlagSet) action {
		list := bindNoteList(fs, 20, "No note matches")
		return func(ctx context.Context, e *env, args []string) error { return list(ctx, e, true, args) }
	},
}

// bindNoteList is what list and search share.
func bindNoteList(fs *pflag.FlagSet, fallback int, none string) func(ctx context.Context, e *env, all bool, query []string) error {
	flags := bindNoteFlags(fs, "only notes ")
	most := bindMaxCount(fs, fallback)
	return func(ctx context.Context, e *env, all bool, query []string) error {
		notes, err := flags.notes(ctx, e, all)
		if err == nil && query != nil {
			notes, err = workspace.SearchNotes(notes, strings.Join(query, " "))
		}
		if err != nil {
			return err
		}
		shown := first(notes, *most)
		e.page()
		return e.report(shown, func() {
			for _, n := range shown {
				e.printNote(n, all)
			}
			if len(notes) == 0 {
				e.notef("%s", none)
			} else if len(shown) < len(notes) {
				e.hintf("'-n -1' shows all %d", len(notes))
			}
		})
	}
}

func (f *noteFlags) notes(ctx context.Context, e *env, all bool) (notes []workspace.ScopedNote, err error) {
	opts, err := f.options()
	if err != nil {
		return nil, err
	}
	if f.global {
		notes, err = workspace.GlobalNotes(all)
	} else if w, openErr := f.open(ctx, e); openErr != nil {
		return nil, openErr
	} else {
		notes, err = w.Notes(ctx, all)
	}
	return slices.DeleteFunc(notes, func(n workspace.ScopedNote) bool {
		return opts.Scope != "" && n.Scope != opts.Scope || f.kind != "" && n.Type != opts.Type
	}), err
}

func (e *env) printNote(n workspace.ScopedNote, inFull bool) {
	var labels []string
	label := func(holds bool, s string) {
		if holds {
			labels = append(labels, s)
		}
	}
	label(n.Type != "", n.Type)
	label(n.Scope == workspace.ScopeGlobal, n.Scope)
	label(n.Task != "", "task "+n.Task)
	label(n.Archived != "", "archived: "+n.Archived)
	label(len(n.Links) > 0, "see "+strings.Join(n.Links, " "))
	if inFull {
		n.Text = cmp.Or(n.Detail, n.Text)
	}
	line := hanging(n.Text, 10)
	if len(labels) > 0 {
		line += " " + e.paint(dim, "("+text.Line(strings.Join(labels, ", "))+")")
	}
	e.printf("%s  %s\n", e.paint(yellow, text.Line(n.ID)), line)
}

var noteRemoveCmd = command{
	name:     "remove",
	aliases:  []string{"rm"},
	args:     "<id>",
	summary:  "Remove a note",
	about:    "It is the same as 'git checkpoint context remove'.",
	examples: []string{"git checkpoint note remove kq3v"},
	complete: completeItems("note"),
	bind:     noFlags(removeItem),
}
