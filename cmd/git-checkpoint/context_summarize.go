package main

import (
	"context"
	"errors"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

var contextSummarizeCmd = command{
	name:    "summarize",
	summary: "Fill in the whole context, one question at a time",
	about: `It asks for the goal, the focus, what is done, new todos, decisions,
constraints and questions, and a summary of the session. Enter keeps what is
there. Nothing is stored until the last answer.`,
	examples: []string{"git checkpoint context summarize"},
	bind: noFlags(func(ctx context.Context, e *env, _ []string) error {
		w, err := e.workspace(ctx)
		if err != nil {
			return err
		}
		if !e.interactive() {
			return advice.With(errors.New("the form needs a terminal"),
				"without one, use 'git checkpoint context set-intent', 'set-focus' and the add- commands")
		}
		before, err := w.Context(ctx)
		if err == nil {
			err = before.Writable()
		}
		if err != nil {
			return err
		}
		f := contextForm{env: e, task: w.ActiveTask()}
		if f.fill(ctx, before.View(f.task)); f.err != nil {
			return advice.With(f.err, "nothing was changed")
		}
		var after *memory.Context
		err = w.UpdateContext(ctx, func(c *memory.Context) error {
			for _, answer := range f.answers {
				answer(c)
			}
			after = c
			return nil
		})
		if err != nil {
			return err
		}
		changes := memory.Diff(before, after)
		if e.printContextDiff(changes); len(changes) == 0 {
			e.notef("Nothing changed")
		}
		return nil
	}),
}

// contextForm collects answers as changes, so that it holds no lock while a person
// thinks, and undoes nothing that is recorded meanwhile.
type contextForm struct {
	*env
	task    string
	answers []func(*memory.Context)
	err     error
}

func (f *contextForm) fill(ctx context.Context, now *memory.Context) {
	f.say(plain, "", "Enter keeps a value or ends a list. Ctrl-C changes nothing.")
	f.one(ctx, "Goal", now.Intent, func(c *memory.Context, s string) { c.Intent = s })
	f.one(ctx, "Current focus", now.Focus, func(c *memory.Context, s string) { c.SetFocus(f.task, s) })
	for _, todo := range now.Todos {
		done := false
		if f.err == nil && todo.Status != memory.Done {
			done, f.err = f.confirm(ctx, "Done: "+gistOf(todo.Text)+"?", false)
		}
		if done {
			// It only fails for a todo that was removed meanwhile.
			f.answers = append(f.answers, func(c *memory.Context) { _, _ = c.SetStatus(f.task, todo.ID, memory.Done) })
		}
	}
	f.many(ctx, "New todo", func(c *memory.Context, s string) { c.AddTodo(f.task, s) })
	for decision := f.line(ctx, "New decision"); decision != ""; decision = f.line(ctx, "New decision") {
		why := f.line(ctx, "  Why")
		f.answers = append(f.answers, func(c *memory.Context) { c.AddDecision(f.task, decision, why) })
	}
	f.many(ctx, "New constraint", func(c *memory.Context, s string) { c.AddConstraint(s) })
	f.many(ctx, "New open question", func(c *memory.Context, s string) { c.AddQuestion(s) })
	f.one(ctx, "Session summary", now.SessionSummary, (*memory.Context).AddSession)
}

func (f *contextForm) line(ctx context.Context, question string) (answer string) {
	if f.err == nil {
		answer, f.err = f.ask(ctx, question, "")
	}
	return memory.Clean(answer)
}

// one asks for a text, and reports whether it got one.
func (f *contextForm) one(ctx context.Context, question, present string, store func(*memory.Context, string)) bool {
	if present != "" {
		question += " [" + gistOf(present) + "]"
	}
	answer := f.line(ctx, question)
	if answer != "" {
		f.answers = append(f.answers, func(c *memory.Context) { store(c, answer) })
	}
	return answer != ""
}

func (f *contextForm) many(ctx context.Context, question string, store func(*memory.Context, string)) {
	for f.one(ctx, question, "", store) {
		continue
	}
}
