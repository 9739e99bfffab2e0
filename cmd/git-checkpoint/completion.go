package main

import (
	"context"
	"embed"
)

//go:embed completions
var completionScripts embed.FS

var completionCmd = command{
	name:    "completion",
	args:    "bash|zsh|fish|powershell",
	summary: "Print the script that completes commands and checkpoints",
	about: `The packages install these scripts. After 'go install', put one where your
shell looks for it, as the examples do; you may have to create the folder, and
zsh's must be in $fpath. In PowerShell, add this to $PROFILE:

  git checkpoint completion powershell | Out-String | Invoke-Expression`,
	examples: []string{
		"git checkpoint completion bash > ~/.local/share/bash-completion/completions/git-checkpoint",
		"git checkpoint completion zsh > ~/.zfunc/_git-checkpoint",
		"git checkpoint completion fish > ~/.config/fish/conf.d/git-checkpoint.fish",
	},
	group:  groupSetup,
	noJSON: true,
	bind: noFlags(func(_ context.Context, e *env, args []string) error {
		script, err := completionScripts.ReadFile("completions/" + args[0])
		if err != nil {
			return usageErrorf("no completion for '%s': choose bash, zsh, fish or powershell", args[0])
		}
		e.printf("%s", script)
		return nil
	}),
}
