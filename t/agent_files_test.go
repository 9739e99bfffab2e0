package t

import (
	"encoding/json"
	"testing"
)

func TestWindsurfSavesAndLeavesAResumeFile(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	c.ck("config", "handoff.resume_file", "true")
	send := func(event, info string) {
		c.matches(c.input(`{"agent_action_name":"`+event+`","trajectory_id":"t","tool_info":{`+info+`}}`).ck("hook", "windsurf"), "^$")
	}
	send("pre_user_prompt", `"user_prompt":"Add retries"`)
	c.write("a.txt", "v2\n")
	send("post_cascade_response", `"response":"Half done."`)
	c.matches(c.saved(), "^prompt Add retries\nturn Add retries\n$")
	c.matches(c.read("RESUME.md"), `Add retries.*Half done\.`)
	c.ck("context", "set-focus", "the jitter")
	c.matches(c.read("RESUME.md"), "the jitter")
	c.matches(c.git("status", "--porcelain"), "^ M a.txt$")

	// A file of that name that is the user's own stays as it is.
	c.write("RESUME.md", "My career so far\n")
	c.ck("save", "-m", "mine")
	c.matches(c.read("RESUME.md"), "^My career so far\n$")
}

func TestAgentsWorkInNewWorktrees(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	c.git("worktree", "add", "-q", "../side")
	c.sandbox = c.in("../side")
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	c.check(json.Unmarshal([]byte(c.read(".claude/settings.local.json")), &settings))
	c.matches(c.git("status", "--porcelain"), "^$")

	// The command works as it is written, even with a desktop's bare PATH.
	c.write("a.txt", "side\n")
	c.input(c.event("Stop")).with("PATH=/usr/bin:/bin").sh(settings.Hooks["Stop"][0].Hooks[0].Command)
	c.matches(c.git("show", checkpointID(c.sandbox, "latest")+":a.txt"), "^side$")
}
