package agent

import (
	"github.com/tidwall/gjson"

	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/transcript"
)

var windsurf = &Agent{
	Name:     "windsurf",
	Title:    "Windsurf",
	Advice:   "Windsurf's hooks cannot give it context: ask it to resume, or run 'git checkpoint config handoff.resume_file true'",
	aliases:  []string{"devin-desktop"},
	programs: []string{"windsurf"},
	home:     ".codeium/windsurf",
	hooks: hookFile{
		place: place{".windsurf/hooks.json", "hooks.json"},
		events: []hook{
			{"pre_user_prompt", conversation.Prompt, 0},
			{"post_cascade_response", conversation.Turn, 0},
			{"post_cascade_response_with_transcript", conversation.Logged, 0},
		},
	},
	server:    serverFile{place: place{user: "mcp_config.json"}, editor: true},
	skill:     place{".windsurf/skills", "skills"},
	format:    transcript.Windsurf,
	signature: "trajectory_id",
	decode: func(payload []byte, event *conversation.Event) {
		info := gjson.GetBytes(payload, "tool_info")
		event.Prompt, event.Reply = info.Get("user_prompt").Str, info.Get("response").Str
		event.Transcript = info.Get("transcript_path").Str
	},
}
