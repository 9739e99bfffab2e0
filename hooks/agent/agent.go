// Package agent sets coding agents up to call git-checkpoint, and answers their
// hooks. All that is particular to one agent is in the file of its name.
//
// It is not stable API, and may change in any release.
package agent

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/transcript"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// All lists the agents that can be set up.
func All() []*Agent {
	return []*Agent{
		claude,
		codex,
		gemini,
		cursor,
		windsurf,
	}
}

// Agent describes one coding agent.
type Agent struct {
	Name  string // on the command line
	Title string
	// Advice says what the user still has to do after Add.
	Advice string

	aliases  []string
	programs []string // any of these on PATH means that it is installed
	// home is its folder in the user's home, unless the variable homeVariable
	// names another.
	home, homeVariable string
	// projectVariable tells its hooks the folder in which the conversation began.
	projectVariable string

	hooks  hookFile
	server serverFile
	skill  place

	format *transcript.Format
	// decode completes an event from what only this agent sends. It may be nil.
	decode func(payload []byte, event *conversation.Event)
	// encode returns what to print for an answer. It is nil if hooks cannot answer.
	encode func(hook string, answer answer) ([]byte, error)
	// limit is how many characters of context a hook can give.
	limit int
	// signature is a field that only this agent's events have. It tells who is
	// calling when an agent runs the hooks of another.
	signature string
}

// place is where a file goes: below the worktree, and below the agent's folder
// in the user's home. An agent may have only the second.
type place struct {
	project, user string
}

// Names lists the agents' names.
func Names() []string {
	var names []string
	for _, a := range All() {
		names = append(names, a.Name)
	}
	return names
}

// Lookup finds an agent by its name.
func Lookup(name string) (*Agent, error) {
	key := strings.ToLower(strings.Join(strings.Fields(name), "-"))
	for _, a := range All() {
		if a.Name == key || slices.Contains(a.aliases, key) {
			return a, nil
		}
	}
	err := fmt.Errorf("unknown agent '%s'", text.Shorten(text.Line(name), 60))
	if near := text.Nearest(key, Names()); near != "" {
		return nil, advice.With(err, "did you mean '%s'?", near)
	}
	return nil, advice.With(err, "the agents are %s; any other can read RESUME.md: 'git checkpoint config handoff.resume_file true'",
		strings.Join(Names(), ", "))
}

// found reports whether the agent seems to be in use on this machine, or in the
// worktree at root, which may be empty.
func (a *Agent) found(root string) bool {
	if folder, err := a.folder(); err == nil && disk.Exists(folder) {
		return true
	}
	if root != "" && disk.Exists(filepath.Join(root, a.hooks.project)) {
		return true
	}
	return slices.ContainsFunc(a.programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
}

func (a *Agent) folder() (string, error) {
	if folder := os.Getenv(a.homeVariable); folder != "" {
		return filepath.Abs(folder)
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, a.home), err
}

// userPath returns the full name of a personal file. One that starts with "~/"
// lies beside the agent's folder, or in it when a variable has moved that.
func (a *Agent) userPath(name string) (string, error) {
	folder, err := a.folder()
	name, beside := strings.CutPrefix(name, "~/")
	if beside && os.Getenv(a.homeVariable) == "" {
		folder = filepath.Dir(folder)
	}
	return filepath.Join(folder, name), err
}
