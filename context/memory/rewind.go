package memory

import "github.com/git-checkpoint/git-checkpoint/context/text"

const (
	maxRollbacks     = 20
	maxRollbackFiles = 20
	maxRollbackText  = 500
)

// Rewind brings back the goal, and a task's focus and todo states, from an
// earlier context. All that was learned since stays, and so does a goal that was
// first set since. It notes in r what it replaced, and reports whether anything
// changed.
func (c *Context) Rewind(to *Context, task string, r *Rollback) (changed bool) {
	if to.Intent != "" && to.Intent != c.Intent {
		r.Intent, c.Intent, changed = c.Intent, to.Intent, true
	}
	if now, then := c.FocusOf(task), to.FocusOf(task); now != then {
		c.SetFocus(task, then)
		r.Focus, changed = now, true
	}
	then := map[string]Todo{}
	for _, t := range to.Todos {
		then[t.ID] = t
	}
	for i := range c.Todos {
		t := &c.Todos[i]
		old, known := then[t.ID]
		if !known || !SameTask(t.Task, task) || old.Status == t.Status {
			continue
		}
		if t.Status == Done {
			r.Reopened = append(r.Reopened, t.Text)
		}
		t.Status, t.Finished, t.Archived, changed = old.Status, old.Finished, old.Archived, true
	}
	return changed
}

// AddRollback records that work was taken back. Only the newest few are kept.
func (c *Context) AddRollback(r Rollback) {
	r.ID, r.Task = newID(), ownTask(r.Task)
	r.Text, r.Message = text.Shorten(r.Text, MaxText), text.Shorten(r.Message, maxRollbackText)
	if extra := len(r.Files) - maxRollbackFiles; extra > 0 {
		r.Files, r.More = r.Files[:maxRollbackFiles], r.More+extra
	}
	c.Rollbacks = append(c.Rollbacks[max(0, len(c.Rollbacks)+1-maxRollbacks):], r)
}
