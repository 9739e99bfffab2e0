package agent

import (
	"github.com/tidwall/gjson"

	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/transcript"
)

var gemini = &Agent{
	Name:     "gemini",
	Title:    "Gemini CLI",
	Advice:   "Gemini CLI reads a project's settings only in a folder that you trust",
	aliases:  []string{"gemini-cli"},
	programs: []string{"gemini"},
	home:     ".gemini",
	hooks: hookFile{
		place:    place{".gemini/settings.json", "settings.json"},
		nested:   true,
		comments: true,
		events: []hook{ // timeouts are in milliseconds
			{"SessionStart", conversation.Start, 30000},
			{"BeforeAgent", conversation.Prompt, 30000},
			{"AfterAgent", conversation.Turn, 30000},
			{"PreCompress", conversation.Compact, 30000},
			{"SessionEnd", conversation.End, 10000},
		},
	},
	server: serverFile{place: place{".gemini/settings.json", "settings.json"}, comments: true},
	skill:  place{".gemini/skills", "skills"},
	format: transcript.Gemini,
	decode: decodeGemini,
	encode: encodeHookOutput,
	limit:  10000,
}

// Gemini CLI fires PreCompress before each request, and only then decides
// whether to compress.
func decodeGemini(payload []byte, event *conversation.Event) {
	if event.Kind == conversation.Compact && gjson.GetBytes(payload, "trigger").Str == "auto" {
		event.Kind = conversation.Request
	}
}
