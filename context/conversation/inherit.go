package conversation

import (
	"cmp"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
)

// inheritance is what a conversation takes over from the one before it when the
// user only says "go on". Without it, the next brief would say no more than that.
type inheritance struct {
	Prompts []string      `json:"prompts,omitempty"`
	Plan    string        `json:"plan,omitempty"`
	Reply   string        `json:"reply,omitempty"`
	Check   string        `json:"check,omitempty"`
	Todos   []memory.Step `json:"todos,omitempty"`
}

func inherit(from memory.Conversation) inheritance {
	return inheritance{from.Prompts, from.Plan, from.Reply, from.Check, from.Todos}
}

// settle drops what a finished turn has put out of date.
func (i *inheritance) settle() { *i = inheritance{Prompts: i.Prompts, Plan: i.Plan} }

// fill completes a summary. Its own words come first wherever it has any.
func (i inheritance) fill(c *memory.Conversation) {
	if len(i.Prompts) > 0 {
		earlier := slices.DeleteFunc(slices.Clone(i.Prompts), func(p string) bool { return slices.Contains(c.Prompts, p) })
		c.Prompts = lastPrompts(slices.Concat(earlier, c.Prompts))
	}
	c.Plan, c.Reply, c.Check = cmp.Or(c.Plan, i.Plan), cmp.Or(c.Reply, i.Reply), cmp.Or(c.Check, i.Check)
	if len(c.Todos) == 0 {
		c.Todos = i.Todos
	}
}

// lastPrompts keeps the last three prompts, and of those that only say "go on"
// none but the very last.
func lastPrompts(prompts []string) []string {
	var kept []string
	for i, prompt := range prompts {
		if i == len(prompts)-1 || !saysGoOn(prompt) || len(prompt) > len("please carry on") {
			kept = append(kept, prompt)
		}
	}
	return kept[max(0, len(kept)-3):]
}
