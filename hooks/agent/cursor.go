package agent

import (
	"github.com/tidwall/gjson"

	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/transcript"
)

var cursor = &Agent{
	Name:     "cursor",
	Title:    "Cursor",
	programs: []string{"cursor", "cursor-agent"},
	home:     ".cursor",
	hooks: hookFile{
		place:    place{".cursor/hooks.json", "hooks.json"},
		version:  1,
		comments: true,
		events: []hook{
			{"sessionStart", conversation.Start, 30},
			{"beforeSubmitPrompt", conversation.Prompt, 30},
			// Cursor's transcripts do not hold the results of commands.
			{"afterShellExecution", conversation.Command, 30},
			{"stop", conversation.Turn, 30},
			{"preCompact", conversation.Compact, 30},
			{"sessionEnd", conversation.End, 10},
		},
	},
	server:    serverFile{place: place{".cursor/mcp.json", "mcp.json"}, comments: true, editor: true},
	skill:     place{".cursor/skills", "skills"},
	format:    transcript.Cursor,
	decode:    decodeCursor,
	encode:    encodeCursor,
	limit:     10000,
	signature: "cursor_version",
}

func decodeCursor(payload []byte, event *conversation.Event) {
	event.MayMissStart = true // as its cloud agents do
	if event.Kind == conversation.Turn && gjson.GetBytes(payload, "status").Str == "error" {
		event.Kind, event.Reason = conversation.Failure, "error"
	}
}

// Cursor shows a hook's message only when the hook blocks the prompt, so the
// agent is asked to pass it on.
func encodeCursor(hook string, a answer) ([]byte, error) {
	if a.notice != "" {
		a.add("Tell the user, once: " + a.notice)
	}
	return marshal(struct {
		Continue bool   `json:"continue,omitempty"`
		Context  string `json:"additional_context,omitempty"`
	}{hook == "beforeSubmitPrompt", a.context})
}
