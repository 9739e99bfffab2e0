package ops

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/config"
	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/agent"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/room"
)

// CanNarrowToolFiles reports whether no setting chooses the tool files.
func CanNarrowToolFiles(c config.Config) bool { return c.Tools.Files == nil && c.Tools.Agents == nil }

// NarrowToolFiles gives a project only the tool files of the agents that are set up or
// expected, unless a setting chooses. It returns the workspace that has that setting.
func NarrowToolFiles(ctx context.Context, w *workspace.Workspace, expected func(agent.Status) bool) (*workspace.Workspace, error) {
	if !CanNarrowToolFiles(w.Config()) {
		return w, nil
	}
	var names []string
	statuses, _ := agent.Statuses(ctx, w.Repo()) // setting one up says what cannot be read
	for _, s := range statuses {
		if s.IsSetUp() || expected(s) {
			names = append(names, s.Name)
		}
	}
	return setToolAgents(w, names)
}

func setToolAgents(w *workspace.Workspace, names []string) (*workspace.Workspace, error) {
	value := "[" + strings.Join(lists.Map(lists.Distinct(names), strconv.Quote), ", ") + "]"
	if err := config.Set(config.LocalFile(w.Store().Dir), "tools.agents", value); err != nil {
		return nil, err
	}
	return w.Reopen()
}

// GiveToolFiles writes the tool files of agents that are being added, if the project
// in the current folder has only those of others. Narrow asks for NarrowToolFiles first.
func GiveToolFiles(ctx context.Context, added []*agents.Adapter, narrow bool) (err error) {
	w, _ := workspace.Open(ctx, "") // agents can be added without a project
	if w == nil {
		return nil
	}
	if narrow {
		if w, err = NarrowToolFiles(ctx, w, func(s agent.Status) bool { return s.Found }); err != nil {
			return err
		}
	}
	names, had := lists.Map(added, func(a *agents.Adapter) string { return a.Name }), w.Config().Tools.Agents
	if had == nil || !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(had, name) }) {
		return nil
	}
	if w, err = setToolAgents(w, slices.Concat(had, names)); err == nil {
		writeToolFiles(ctx, w)
	}
	return err
}

// keepOutOfPackages takes the context out of the files that a packer has come to take in.
func keepOutOfPackages(ctx context.Context, w *workspace.Workspace) error {
	if w.Config().Tools.Shared || w.SettingsError() != nil || !workspace.Exposed(w.Root()) || room.ReadOnly(w.Repo()) {
		return nil
	}
	w.RevealToolFiles(ctx)
	return conversation.UpdateResumeFile(ctx, w)
}
