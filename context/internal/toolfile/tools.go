package toolfile

import (
	"slices"
	"strings"
)

// tool is an AI tool's instruction file.
type tool struct {
	path     string
	instead  string // when path is tracked
	header   string // that a new file at instead needs for the tool to read it
	optional bool   // written only when chosen or present
}

const (
	claude = "CLAUDE.md"
	agents = "AGENTS.md"
)

var tools = []tool{
	{path: claude, instead: "CLAUDE.local.md"},
	{
		path: ".cursorrules", instead: ".cursor/rules/git-checkpoint.mdc",
		header: "---\ndescription: The goal, decisions and todos of this project\nalwaysApply: true\n---\n",
	},
	{path: ".windsurfrules", instead: ".windsurf/rules/git-checkpoint.md", header: "---\ntrigger: always_on\n---\n"},
	{path: ".ai-context.md"},
	{path: agents, optional: true},
	{path: "GEMINI.md", optional: true},
	{path: ".github/copilot-instructions.md", optional: true},
}

// Paths returns every file that may carry the block.
func Paths() []string {
	var paths []string
	for _, t := range tools {
		paths = append(paths, t.path)
		if t.instead != "" {
			paths = append(paths, t.instead)
		}
	}
	return paths
}

func headerOf(path string) string {
	if i := slices.IndexFunc(tools, func(t tool) bool { return t.instead == path }); i >= 0 {
		return tools[i].header
	}
	return ""
}

// known returns the tool file that a setting names, or "".
func known(name string) string {
	name = strings.TrimPrefix(strings.ReplaceAll(strings.TrimSpace(name), `\`, "/"), "./")
	paths := Paths()
	if i := slices.IndexFunc(paths, func(path string) bool { return strings.EqualFold(path, name) }); i >= 0 {
		return paths[i]
	}
	return ""
}
