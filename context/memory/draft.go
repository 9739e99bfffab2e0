package memory

import (
	"bytes"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/internal/yamltree"
)

// draftKeys are in every draft, even when they are empty.
func draftKeys() []string {
	return []string{"intent", "current_focus", "session_summary", "decisions", "known_constraints", "open_questions", "todos"}
}

// Draft returns the context for a person to edit: without clocks and other
// bookkeeping, and with the keys that are still empty.
func (c *Context) Draft() []byte {
	root := yamltree.Encode(c)
	draft := yamltree.Node{Kind: yamltree.Map}
	for _, key := range draftKeys() {
		switch n := root.Find(key); {
		case n != nil:
			draft.Kids = append(draft.Kids, *n)
		case isList(key):
			draft.Kids = append(draft.Kids, yamltree.Node{Kind: yamltree.List, Key: key})
		default:
			draft.Kids = append(draft.Kids, yamltree.Text(key, ""))
		}
	}
	for _, n := range root.Kids {
		if draft.Find(n.Key) == nil && !isBookkeeping(n.Key) && n.Key != "_dismissed" {
			draft.Kids = append(draft.Kids, n)
		}
	}
	for _, n := range draft.Kids {
		if !isList(n.Key) {
			continue
		}
		for i := range n.Kids {
			item := &n.Kids[i]
			item.Kids = slices.DeleteFunc(item.Kids, func(n yamltree.Node) bool { return n.Key == "clock" || n.Key == "time" })
		}
	}
	// Entries can be typed straight under a bare key, but not under "[]".
	data := yamltree.Write(draft)
	for _, n := range draft.Kids {
		if isList(n.Key) && len(n.Kids) == 0 {
			data = bytes.Replace(data, []byte("\n"+n.Key+": []\n"), []byte("\n"+n.Key+":\n"), 1)
		}
	}
	return data
}

// IsBlank reports whether a draft holds nothing but comments and space.
func IsBlank(draft []byte) bool {
	root, err := yamltree.Read(draft)
	return err == nil && len(root.Kids) == 0
}

// Adopt replaces, inside Edit, what the context says by an edited Draft of it. A
// guess that was deleted from the draft is never detected again.
func (c *Context) Adopt(draft *Context) error {
	if err := draft.Writable(); err != nil {
		return err
	}
	old := *c
	*c = *draft
	c.Dismissed = old.Dismissed
	for _, f := range old.Detected {
		if c.fact(f.ID) == nil {
			c.dismiss(f.ID)
		}
	}
	for i := range c.Todos {
		t := &c.Todos[i]
		if status := t.Status; (status == Done) == t.Finished.IsZero() {
			t.Status = ""
			t.Move(status)
		}
	}
	return nil
}
