package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

// RememberRequest records one text.
type RememberRequest struct {
	Text  string `json:"text" jsonschema:"one self-contained statement"`
	Kind  string `json:"kind,omitempty" enum:"note,decision,learning,preference,principle,constraint,question,intent,focus,session" jsonschema:"default note. intent replaces the project's goal, focus what the active task is about now, session the summary for whoever comes next"`
	Why   string `json:"why,omitempty" jsonschema:"for a decision: the reason"`
	Scope string `json:"scope,omitempty" enum:"project,task,global" jsonschema:"where a note, learning, preference or principle holds; default project. global is for the user's preferences in every project"`
}

// Remembered is a text as it was stored, with secrets redacted.
type Remembered struct {
	ID   string `json:"id,omitempty"`
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// Remember records a note, or a part of the context.
func Remember(ctx context.Context, w *workspace.Workspace, in RememberRequest) (out Remembered, err error) {
	said := memory.Clean(in.Text)
	if in.Why != "" && (in.Kind != memory.TypeDecision || in.Scope == workspace.ScopeGlobal) {
		said += " Why: " + memory.Clean(in.Why)
	}
	if err := cmp.Or(memory.CheckText(in.Text), memory.CheckText(said)); err != nil {
		return out, err
	}
	out = Remembered{Kind: cmp.Or(in.Kind, "note"), Text: w.Redact(said)}
	task := w.ActiveTask()
	store, inContext := map[string]func(*memory.Context){
		"intent":     func(c *memory.Context) { c.Intent = said },
		"focus":      func(c *memory.Context) { c.SetFocus(task, said) },
		"session":    func(c *memory.Context) { c.AddSession(said) },
		"constraint": func(c *memory.Context) { out.ID = c.AddConstraint(said) },
		"question":   func(c *memory.Context) { out.ID = c.AddQuestion(said) },
		"decision":   func(c *memory.Context) { out.ID = c.AddDecision(task, said, in.Why) },
	}[in.Kind]
	if in.Kind == memory.TypeDecision && in.Scope == workspace.ScopeProject {
		task = memory.DefaultTask
	}
	switch {
	case in.Kind == "note":
		in.Kind = ""
	case inContext && in.Scope != workspace.ScopeGlobal:
		err = w.UpdateContext(ctx, func(c *memory.Context) error { store(c); return nil })
		return out, err
	case inContext && in.Kind != memory.TypeDecision:
		return out, advice.With(fmt.Errorf("a %s belongs to one project", in.Kind), "leave out the scope")
	}
	out.ID, err = w.AddNote(ctx, said, workspace.NoteOptions{Type: in.Kind, Scope: in.Scope})
	return out, err
}

// TodoRequest lists or changes the active task's todos.
type TodoRequest struct {
	Action string `json:"action,omitempty" enum:"list,add,start,done,reopen" jsonschema:"default list"`
	Text   string `json:"text,omitempty" jsonschema:"for add"`
	ID     string `json:"id,omitempty" jsonschema:"for start, done and reopen"`
}

// Todos are the active task's open todos, after the one with ID was changed.
type Todos struct {
	ID   string     `json:"id,omitempty"`
	Open []OpenTodo `json:"open"`
}

// OpenTodo is a step that is not done.
type OpenTodo struct {
	ID     string        `json:"id"`
	Text   string        `json:"text"`
	Status memory.Status `json:"status"`
}

// Todo lists, adds or moves a todo.
func Todo(ctx context.Context, w *workspace.Workspace, in TodoRequest) (out Todos, err error) {
	status, moves := map[string]memory.Status{"start": memory.Doing, "done": memory.Done, "reopen": memory.Pending}[in.Action]
	switch {
	case in.Action == "add":
		err = w.UpdateContext(ctx, func(c *memory.Context) error {
			out.ID = c.AddTodo(w.ActiveTask(), memory.Clean(in.Text))
			return memory.CheckText(in.Text)
		})
	case moves:
		err = w.UpdateContext(ctx, func(c *memory.Context) error {
			todo, err := c.SetStatus(w.ActiveTask(), in.ID, status)
			out.ID = todo.ID
			return err
		})
	case in.Text != "" || in.ID != "":
		err = advice.With(errors.New("a text or an id needs an action"), "choose one of add, start, done, reopen")
	}
	if err != nil {
		return out, err
	}
	c, err := w.Context(ctx)
	if err != nil {
		return out, err
	}
	out.Open = []OpenTodo{}
	for _, todo := range c.View(w.ActiveTask()).Todos {
		if todo.Status != memory.Done {
			out.Open = append(out.Open, OpenTodo{todo.ID, todo.Text, todo.Status})
		}
	}
	return out, nil
}

// TaskRequest lists or changes the lines of work.
type TaskRequest struct {
	Action      string `json:"action,omitempty" enum:"list,new,switch,end" jsonschema:"default list; new also switches"`
	Name        string `json:"name,omitempty" jsonschema:"a short name such as fix-login; end defaults to the active task"`
	Description string `json:"description,omitempty" jsonschema:"for new"`
}

// Tasks are all lines of work.
type Tasks struct {
	Active string                  `json:"active"`
	Tasks  []workspace.TaskSummary `json:"tasks"`
}

// Task lists, starts, switches to or ends a task.
func Task(ctx context.Context, w *workspace.Workspace, in TaskRequest) (out Tasks, err error) {
	switch {
	case in.Action == "end":
		_, err = w.EndTask(ctx, in.Name)
	case (in.Action == "new" || in.Action == "switch") != (in.Name != ""):
		err = errors.New("a name goes with the actions new, switch and end, and the first two need one")
	case in.Action == "new":
		err = w.NewTask(ctx, in.Name, in.Description)
	case in.Action == "switch":
		err = w.SwitchTask(ctx, in.Name)
	}
	if err != nil {
		return out, err
	}
	tasks, err := w.Tasks(ctx)
	return Tasks{w.ActiveTask(), tasks}, err
}

// OrganizeRequest tidies the notes.
type OrganizeRequest struct {
	DryRun bool `json:"dry_run,omitempty" jsonschema:"only say what would be done"`
}

// Organized is what was done to the notes.
type Organized struct {
	Steps []workspace.OrganizeStep `json:"steps"`
}

// Organize tidies the notes.
func Organize(ctx context.Context, w *workspace.Workspace, in OrganizeRequest) (Organized, error) {
	steps, err := w.OrganizeNotes(ctx, in.DryRun)
	return Organized{steps}, err
}
