package main

import "slices"

// rootCommand returns the table of commands.
func rootCommand() *command {
	return &command{
		summary:  "Keep uncommitted work, and the context around it, in git",
		fallback: "save",
		subcommands: slices.Concat(
			cliCommands,
			[]command{contextCmd, hookCmd},
			memoryCommands, detectCommands, handoffCommands, agentsCommands,
			watchCommands, syncCommands, timelineCommands,
		),
	}
}

var contextCmd = command{
	name:    "context",
	summary: "Show and record the goal, decisions and todos",
	about: `The context is what is known about the work. Each checkpoint carries it, and
it is written into the files that AI tools read.`,
	examples: []string{
		`git checkpoint context set-intent "Teach the resolver to cache"`,
		"git checkpoint context show",
	},
	group:       groupContext,
	fallback:    "show",
	subcommands: slices.Concat(memoryContextCommands, detectContextCommands),
}

var hookCmd = command{
	name:    "hook",
	summary: "Entry points for git's hooks and agents' hooks",
	about: `Git and agents call these; 'init' and 'agent add' set that up. They never
prompt or wait for the network.`,
	examples:    []string{"git checkpoint hook post-commit"},
	group:       groupAutomatic,
	subcommands: slices.Concat(cliHookCommands, agentsHookCommands, watchHookCommands),
}
