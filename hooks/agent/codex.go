package agent

import (
	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/transcript"
)

var codex = &Agent{
	Name:         "codex",
	Title:        "Codex",
	Advice:       "Codex skips new hooks until you trust them: run /hooks there",
	aliases:      []string{"codex-cli"},
	programs:     []string{"codex"},
	home:         ".codex",
	homeVariable: "CODEX_HOME",
	hooks: hookFile{
		place:  place{".codex/hooks.json", "hooks.json"},
		nested: true,
		events: []hook{
			{"SessionStart", conversation.Start, 30},
			{"UserPromptSubmit", conversation.Prompt, 30},
			{"Stop", conversation.Turn, 30},
			{"PreCompact", conversation.Compact, 30},
			{"SessionEnd", conversation.End, 3}, // the most that Codex allows
		},
	},
	server: serverFile{place: place{".codex/config.toml", "config.toml"}},
	skill:  place{".codex/skills", "skills"},
	format: transcript.Codex,
	encode: encodeHookOutput,
	limit:  9000, // about 2,500 tokens
}
