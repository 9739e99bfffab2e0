package t

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// chat plays one conversation of an agent that sends Claude Code's events.
type chat struct {
	*sandbox
	agent, session, transcript string
}

func newChat(t testing.TB) chat {
	s := newSandbox(t)
	s.ck("agent", "add", "claude")
	return chat{s, "claude", "s1", ""}
}

func (c chat) event(name string, fields ...string) string {
	event := map[string]string{"hook_event_name": name, "session_id": c.session, "cwd": c.dir, "transcript_path": c.transcript}
	for i := 0; i < len(fields); i += 2 {
		event[fields[i]] = fields[i+1]
	}
	data, err := json.Marshal(event)
	c.check(err)
	return string(data)
}

// fire sends an event with the given names and values, and returns the answer.
func (c chat) fire(name string, fields ...string) string {
	c.t.Helper()
	return c.input(c.event(name, fields...)).ck("hook", c.agent)
}

func (c chat) ask(prompt string) string { return c.fire("UserPromptSubmit", "prompt", prompt) }

// logs adds records to the transcript.
func (c chat) logs(records ...string) {
	old, _ := os.ReadFile(c.transcript)
	c.write(c.transcript, string(old)+strings.Join(records, "\n")+"\n")
}

func (c chat) withTranscript() chat {
	c.transcript = filepath.Join(c.top, c.session+".jsonl")
	return c
}

// saved lists the checkpoints as "kind message", oldest first.
func (c chat) saved() string {
	var list []struct{ Kind, Message string }
	c.json(&list, "list")
	all := ""
	for _, cp := range list {
		all = cp.Kind + " " + cp.Message + "\n" + all
	}
	return all
}

func (c chat) matches(got, pattern string) {
	c.t.Helper()
	if !regexp.MustCompile("(?s)" + pattern).MatchString(got) {
		c.t.Errorf("want %s in:\n%s", pattern, got)
	}
}

func userSays(words string) string {
	return fmt.Sprintf(`{"type":"user","message":{"role":"user","content":%q}}`, words)
}

func agentSays(words string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"text","text":%q}]}}`, words)
}

func agentUses(id, tool, input string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`, id, tool, input)
}

func toolSays(id, output string) string {
	return fmt.Sprintf(`{"type":"user","timestamp":%q,"message":{"role":"user","content":[{"tool_use_id":%q,"type":"tool_result","content":%q}]}}`,
		time.Now().Format(time.RFC3339Nano), id, output)
}

func checkpointID(s *sandbox, name string) string {
	var cp struct{ ID string }
	s.json(&cp, "show", name)
	return cp.ID
}
