package transcript

import "github.com/tidwall/gjson"

// Windsurf is the format that Windsurf writes for a hook that asks for it.
var Windsurf = &Format{
	Name: "windsurf",
	Record: func(record string, log *Log) {
		r := gjson.Parse(record)
		switch r.Get("type").Str {
		case "user_input":
			log.Prompt("", r.Get("user_input.user_response").Str)
		case "planner_response":
			log.Reply("", r.Get("planner_response.response").Str)
		case "code_action":
			log.edit(r.Get("code_action.path").Str)
		}
	},
	Match: func(record string) bool {
		return first(gjson.Parse(record), "user_input", "planner_response").IsObject()
	},
}
