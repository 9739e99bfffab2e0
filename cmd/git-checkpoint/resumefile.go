package main

import (
	"context"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/conversation"
)

// updateResumeFile follows a command that may have changed what RESUME.md says.
func (e *env) updateResumeFile(ctx context.Context) {
	writers := []string{
		"init", "config", "save", "restore", "undo", "revert", "run", "context", "note", "task", "pin", "unpin",
		"pull", "sync", "resume", "import", "purge", "post-commit",
	}
	if e.opened == nil || e.dryRun || !slices.ContainsFunc(e.path, func(word string) bool { return slices.Contains(writers, word) }) {
		return
	}
	e.progress("Writing RESUME.md")
	if err := conversation.UpdateResumeFile(ctx, e.opened); err != nil {
		e.warn(err)
	}
}
