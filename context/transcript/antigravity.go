package transcript

import "github.com/tidwall/gjson"

// Antigravity is the format of the transcript.jsonl in Antigravity's brain folders.
var Antigravity = &Format{
	Name: "antigravity",
	Record: func(record string, log *Log) {
		r := gjson.Parse(record)
		log.At(r.Get("created_at").Str)
		switch content := r.Get("content"); r.Get("type").Str {
		case "USER_INPUT":
			log.Prompt("", userWords(content))
		case "PLANNER_RESPONSE":
			log.Reply("", content.Str)
			for _, call := range r.Get("tool_calls").ForEach {
				log.tool("", call.Get("name").Str, call.Get("args"))
			}
		case "RUN_COMMAND":
			log.Result("", func() Outcome { return Outcome{content.Str, NoExit} })
		case "CHECKPOINT":
			log.compacted(content.Str)
		}
	},
	Match: func(record string) bool { return gjson.Get(record, "step_index").Exists() },
}
