package transcript

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Cursor is the format of Cursor. It has no times, and no results of commands.
var Cursor = &Format{
	Name: "cursor",
	Record: func(record string, log *Log) {
		r := gjson.Parse(record)
		switch r.Get("role").Str {
		case "user":
			log.Prompt("", userWords(r.Get("message.content")))
		case "assistant":
			assistantBlocks(r.Get("message.content"), log)
		default:
			if r.Get("type").Str == "turn_ended" && r.Get("status").Str == "error" {
				log.fail(first(r, "error", "status").Str)
			}
		}
	},
	Match: func(record string) bool {
		r := gjson.Parse(record)
		return r.Get("role").Exists() && r.Get("message.content").Exists()
	},
	Patterns: func(home, dir string) []string {
		folder := glob(home, ".cursor", "projects", strings.TrimLeft(slug(dir), "-"), "agent-transcripts")
		return []string{folder + "/*.jsonl", folder + "/*/*.jsonl"}
	},
}
