package memory

// list is one of a context's lists, whatever its type.
type list struct {
	key    string
	noun   string
	items  func(yield func(*Item) bool)
	remove func(id string)
}

// entry is a pointer to anything that embeds an Item.
type entry[T any] interface {
	*T
	item() *Item
}

func listOf[T any, P entry[T]](key, noun string, entries *[]T) list {
	return list{
		key:  key,
		noun: noun,
		items: func(yield func(*Item) bool) {
			for i := range *entries {
				if !yield(P(&(*entries)[i]).item()) {
					return
				}
			}
		},
		remove: func(id string) {
			*entries = filter(*entries, func(e *T) bool { return P(e).item().ID != id })
		},
	}
}

func (c *Context) lists() []list {
	return []list{
		listOf("decisions", "decision", &c.Decisions),
		listOf("known_constraints", "constraint", &c.Constraints),
		listOf("open_questions", "question", &c.Questions),
		listOf("todos", "todo", &c.Todos),
		listOf("tasks", "task", &c.Tasks),
		listOf("pins", "pin", &c.Pins),
		listOf("principles", "principle", &c.Principles),
		listOf("notes", "note", &c.Notes),
		listOf("conversations", "conversation", &c.Conversations),
		listOf("rollbacks", "rollback", &c.Rollbacks),
		listOf("_detected", "guess", &c.Detected),
		listOf("_dismissed", "", &c.Dismissed),
	}
}

// filter returns a new slice, never nil, of the entries that keep accepts.
func filter[T any](entries []T, keep func(*T) bool) []T {
	kept := make([]T, 0, len(entries))
	for i := range entries {
		if keep(&entries[i]) {
			kept = append(kept, entries[i])
		}
	}
	return kept
}
