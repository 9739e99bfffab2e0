package agent

import (
	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/transcript"
)

var claude = &Agent{
	Name:         "claude",
	Title:        "Claude Code",
	Advice:       "approve the MCP server 'checkpoint' when Claude Code asks",
	aliases:      []string{"claude-code"},
	programs:     []string{"claude"},
	home:         ".claude",
	homeVariable: "CLAUDE_CONFIG_DIR",
	hooks: hookFile{
		place:  place{".claude/settings.local.json", "settings.json"},
		nested: true,
		events: []hook{
			{"SessionStart", conversation.Start, 30},
			{"UserPromptSubmit", conversation.Prompt, 30},
			{"Stop", conversation.Turn, 30},
			{"PreCompact", conversation.Compact, 30},
			{"StopFailure", conversation.Failure, 30},
			{"SessionEnd", conversation.End, 10},
		},
	},
	server: serverFile{place: place{".mcp.json", "~/.claude.json"}},
	skill:  place{".claude/skills", "skills"},
	format: transcript.Claude,
	encode: encodeHookOutput,
	limit:  10000,

	projectVariable: "CLAUDE_PROJECT_DIR",
}
