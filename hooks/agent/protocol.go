package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/transcript"
)

// call is one run of a hook.
type call struct {
	agent *Agent
	hook  string   // the agent's name for the event
	dirs  []string // where the agent says that it works
	event conversation.Event
}

// answer is what a hook has to say.
type answer struct {
	context string // to the agent
	notice  string // to the user
}

func (a *answer) add(context string) {
	a.context = strings.TrimSpace(a.context + "\n" + context)
}

// decodeCall reads what an agent sent. Agents agree on most names, and no two
// use one name for different things. The call's dirs are set even on an error.
func decodeCall(a *Agent, data []byte) (call, error) {
	payload := []byte(text.Decode(data))
	if !json.Valid(payload) {
		return call{agent: a}, errors.New("the event is not JSON")
	}
	r := gjson.ParseBytes(payload)
	field := func(names ...string) string {
		for _, name := range names {
			if s := r.Get(name).Str; s != "" {
				return s
			}
		}
		return ""
	}
	c := call{agent: a, hook: field("hook_event_name", "agent_action_name")}
	for _, root := range r.Get("workspace_roots").Array() {
		c.dirs = append(c.dirs, root.Str)
	}
	if dir := field("cwd"); dir != "" && len(c.dirs) == 0 {
		c.dirs = []string{dir}
	}
	for _, other := range All() {
		if other.signature != "" && r.Get(other.signature).Exists() {
			c.agent = other
		}
	}
	events := slices.Concat(c.agent.hooks.events, a.hooks.events)
	i := slices.IndexFunc(events, func(h hook) bool { return h.name == c.hook })
	if i < 0 {
		return c, fmt.Errorf("unknown event '%s'", text.Shorten(text.Line(c.hook), 60))
	}
	c.event = conversation.Event{
		Kind:       events[i].kind,
		Agent:      c.agent.Name,
		Session:    text.Shorten(text.Line(field("conversation_id", "session_id", "trajectory_id")), 100),
		Prompt:     field("prompt"),
		Reply:      field("last_assistant_message", "prompt_response"),
		Reason:     field("error", "reason", "source"),
		Command:    field("command"),
		Output:     field("output"),
		Transcript: field("transcript_path"),
		Format:     c.agent.format,
	}
	if c.agent.decode != nil {
		c.agent.decode(payload, &c.event)
	}
	c.event.Prompt = transcript.Typed(c.event.Prompt)
	return c, nil
}

// encodeHookOutput answers in Claude Code's form, which others have taken up.
func encodeHookOutput(hook string, a answer) ([]byte, error) {
	type specific struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	}
	output := struct {
		Specific *specific `json:"hookSpecificOutput,omitempty"`
		Message  string    `json:"systemMessage,omitempty"`
	}{Message: a.notice}
	if a.context != "" {
		output.Specific = &specific{hook, a.context}
	}
	return marshal(output)
}

// marshal is json.Marshal that leaves <, > and & readable.
func marshal[T any](value T) (json.RawMessage, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return json.RawMessage(strings.TrimSpace(b.String())), err
}
