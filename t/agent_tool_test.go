package t

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// lossNotice matches the start of what is said of a loss, up to its cause.
const lossNotice = "git-checkpoint: work that exists nowhere else was destroyed.{1,20}"

// fireTool sends one end of a shell command's call, and returns the answer.
func (c chat) fireTool(name, command string, fields ...string) string {
	c.t.Helper()
	event := fmt.Sprintf(`{"tool_name":"Bash","tool_input":{"command":%q},`, command) + c.event(name, fields...)[1:]
	return c.input(event).ck("hook", c.agent)
}

// runsTool runs a command between its two hooks, and returns the second's answer.
func (c chat) runsTool(command string, fields ...string) string {
	c.t.Helper()
	c.matches(c.fireTool("PreToolUse", command, fields...), "^$")
	if c.try("sh", "-c", rmInsists+command).status != 0 {
		return c.fireTool("PostToolUseFailure", command, fields...)
	}
	return c.fireTool("PostToolUse", command, fields...)
}

func TestALossIsToldOnceToTheAgentAndOnceToTheUser(t *testing.T) {
	t.Parallel()
	c := newChat(t)
	c.ask("Write it")
	c.matches(c.runsTool("echo a good idea >idea.txt"), "^$")
	c.matches(c.runsTool("rm idea.txt; false", "agent_id", "a subagent"),
		`^\{"hookSpecificOutput":\{"hookEventName":"PostToolUseFailure","additionalContext":"`+lossNotice+`rm idea[^"]*checkpoint rescue[^"]*"\}\}$`)
	c.matches(c.runsTool("true"), "^$")
	// Context at a turn's end would make the agent go on.
	c.matches(c.fire("Stop"), `^\{"systemMessage":"`+lossNotice+`rm idea[^"\\]*"\}$`)
	c.matches(c.fire("Stop")+c.ask("And now?"), "^$")
	c.ck("rescue")
	c.matches(c.read("idea.txt"), "^a good idea\n$")

	// An interrupted turn has no end, and Devin shows nothing at one.
	c.runsTool("rm idea.txt")
	c.matches(c.with("DEVIN_PROJECT_DIR="+c.dir).input(c.event("Stop")).ck("hook", "claude"), "^$")
	c.matches(c.ask("Stop that"), `"systemMessage":"`+lossNotice)

	c.ck("config", "agent.save_on", "prompt,turn")
	before := c.read(local("STATE_STEPS"))
	c.runsTool("echo unseen >a.txt")
	if c.read(local("STATE_STEPS")) != before {
		t.Error("a tool call was saved though agent.save_on lacks it")
	}
	c.matches(c.ck("status"), `not protected: work that claude writes[^\n]*agent.save_on`)
}

func TestTheHookAfterACallOutlastsTheRepository(t *testing.T) {
	t.Parallel()
	for wreck, want := range map[string]string{
		"rm -rf .git":              "\\.git is gone.*`git checkpoint rescue` brings",
		"rm -rf .git; git init -q": "\\.git is gone",
		"rm -rf .git/objects":      "\\.git is gone",
		`rm -rf "$PWD"`:            "folder is gone.*`git checkpoint rescue --project /[^`]*/w` brings",
	} {
		c := newChat(t)
		c.sh("git init -q ..; cd ..; git checkpoint agent add codex") // a project around it hides nothing
		line := gjson.Get(c.read(".claude/settings.local.json"), "hooks.PostToolUse.0.hooks.0.command").Str
		c.fireTool("PreToolUse", wreck)
		after := c.event("PostToolUse", "tool_name", "Bash")
		c.matches(c.input(after).run("sh", "-c", wreck+"; "+line), `"additionalContext":"git-checkpoint: [^"]*`+want)
		outside := c.in(c.home)
		c.matches(outside.input(after).ck("hook", "claude"), "^$")
		c.matches(outside.input(c.event("Stop")).ck("hook", "claude"), `^\{"systemMessage":"git-checkpoint: [^"]*`+want)
		c.matches(outside.input(c.event("Stop")).ck("hook", "claude"), "^$")
	}
}

// Copilot refuses a tool on any status but 0, the others on 2, and Gemini CLI takes stderr for an answer.
func TestNoHookLineRefusesAnything(t *testing.T) {
	t.Parallel()
	const (
		nested = "hooks.PreToolUse.0.hooks.0.command"
		event  = `{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"make"}}`
	)
	for _, h := range []struct {
		agent, file, path, event string
		strict                   bool
	}{
		{"claude", ".claude/settings.local.json", nested, event, true},
		{"codex", ".codex/hooks.json", nested, event, false},
		{"gemini", ".gemini/settings.json", "hooks.BeforeTool.0.hooks.0.command", strings.Replace(event, "PreToolUse", "BeforeTool", 1), true},
		{"cursor", ".cursor/hooks.json", "hooks.preToolUse.0.command", strings.Replace(event, "Pre", "pre", 1), false},
		{"windsurf", ".devin/hooks.v1.json", "PreToolUse.0.hooks.0.command", event, false},
		{"windsurf", ".windsurf/hooks.json", "hooks.pre_run_command.0.command", `{"agent_action_name":"pre_run_command","tool_info":{"command_line":"make"}}`, false},
	} {
		for _, shared := range []bool{false, true} { // a shared line is also the one for Windows
			t.Run(fmt.Sprint(h.file, " shared ", shared), func(t *testing.T) {
				t.Parallel()
				c, shells := chat{sandbox: newSandbox(t)}, []string{"sh"}
				c.sh(`mkdir -p "$HOME/.codeium/windsurf" ../crash ../gone; ln -s "$(command -v git)" ../gone
					printf '#!/bin/sh\necho panic >&2; exit 2\n' >../crash/git-checkpoint; chmod +x ../crash/*`)
				h := h
				if shared {
					h.file = strings.Replace(h.file, ".local.", ".", 1)
					c.write(h.file, "{}")
					c.git("add", h.file)
					c.ck("config", "tools.shared", "true")
					shells = append(shells, "pwsh")
				}
				c.ck("agent", "add", "--tool-hooks", h.agent)
				agent, line := c.input(h.event), gjson.Get(c.read(h.file), h.path).Str
				for _, name := range shells {
					shell, err := exec.LookPath(name)
					if err != nil {
						continue
					}
					neutral := func(s *sandbox, line string) {
						t.Helper()
						if r := s.try(shell, "-c", line); r != (result{}) {
							t.Errorf("%s -c '%s' gave %+v", name, line, r)
						}
					}
					c.write("a.txt", name)
					neutral(agent, line)
					c.matches(c.git("show", "CHECKPOINT_HEAD:a.txt"), "^"+name+"$")
					neutral(agent.with("PATH="+c.path("../crash")+":"+c.path("../gone")), line)
					neutral(agent.with("PATH="+c.path("../gone"), "GIT_EXEC_PATH="+c.top), strings.Replace(line, "$PATH:", "$PATH:/gone", 1))
					if r := agent.with("GIT_CONFIG_COUNT=broken").try(shell, "-c", line); r.status == 2 || h.strict && r.status != 0 {
						t.Errorf("with git broken, %s -c '%s' gave %+v", name, line, r)
					}
				}
				crashing := agent.with("PATH=" + c.path("../crash") + ":" + c.path("../gone"))
				for _, line := range commandsIn(gjson.Parse(c.read(h.file))) {
					if strings.Contains(line, "hook") {
						crashing.run("sh", "-c", line)
					}
				}
			})
		}
	}
}

func commandsIn(settings gjson.Result) (lines []string) {
	for _, line := range settings.Get("@dig:command").Array() {
		lines = append(lines, line.Str)
	}
	return lines
}

func TestALossDuringOverlappingCallsIsToldToEach(t *testing.T) {
	t.Parallel()
	tester := newChat(t)
	deleter := tester
	deleter.session = "another"
	tester.runsTool("echo a good idea >idea.txt; echo another thought >more.txt")
	tester.fireTool("PreToolUse", "npm test")
	deleter.fireTool("PreToolUse", "rm idea.txt")
	tester.sh("rm idea.txt")
	const both = "destroyed by `npm test` or `rm idea.txt`, which overlapped: 1 line of idea.txt"
	tester.matches(tester.fireTool("PostToolUse", "npm test"), both)
	deleter.matches(deleter.fireTool("PostToolUse", "rm idea.txt"), both)
	deleter.matches(deleter.fire("Stop"), both)
	tester.matches(tester.field("0.overlapped.#", "rescue", "--list"), "^2$")

	// A call that began after the loss is not named, though its save found it.
	deleter.fireTool("PreToolUse", "rm more.txt")
	tester.sh("rm more.txt")
	tester.matches(tester.runsTool("true"), "^$")
	deleter.matches(deleter.fireTool("PostToolUse", "rm more.txt"), "destroyed by `rm more.txt`: ")
}
