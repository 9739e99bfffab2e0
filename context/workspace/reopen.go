package workspace

import (
	"github.com/git-checkpoint/git-checkpoint/context/config"
	"github.com/git-checkpoint/git-checkpoint/context/internal/redact"
)

// Reopen returns the workspace with the settings and secrets that apply now, for
// a program that runs for long.
func (w *Workspace) Reopen() (*Workspace, error) {
	settings, err := config.Load(w.Root(), w.store.Dir)
	if err != nil {
		return nil, err
	}
	fresh := *w
	fresh.config, fresh.redactor = settings, redact.New(w.Root(), settings.Redact.Patterns)
	return &fresh, nil
}
