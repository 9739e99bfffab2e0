package ops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/config"
	"github.com/git-checkpoint/git-checkpoint/context/conversation"
	"github.com/git-checkpoint/git-checkpoint/context/conversation/keep"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/agent"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/githook"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/address"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/maintain"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

// Removed is what Uninstall took out, and what remains.
type Removed struct {
	Hooks     []string `json:"hooks"`
	ToolFiles []string `json:"tool_files"`
	Agents    []string `json:"agents"`
	Watchers  int      `json:"watchers"`
	Services  int      `json:"services"`

	Purged      bool   `json:"purged"`
	Checkpoints int    `json:"checkpoints"`     // that were deleted if Purged, else that remain
	Spare       string `json:"spare,omitempty"` // its folder, which was deleted if Purged
	Destination string `json:"destination"`     // where all stays
}

// Uninstall takes the set-up out of every worktree. With purge it also deletes
// this clone's checkpoints, context, settings and spare, unless an earlier step failed.
// It never touches the destination. One failure does not stop the other steps.
func (op *Operation) Uninstall(ctx context.Context, purge bool) (Removed, error) {
	op.Declare(Reads) // a follow-up would put things back
	w, repo := op.Workspace, op.Repo()
	r := Removed{Hooks: []string{}, ToolFiles: []string{}, Agents: []string{}, Destination: address.Redact(w.Config().Destination().Spec)}
	keepMark := purge && wouldComeBack(ctx, repo)
	reports, err := agent.RemoveAll(ctx, agentScope(w))
	problems := []error{err, githook.Disable(repo)}
	for _, report := range reports {
		r.Agents, problems = append(r.Agents, report.Agent.Name), append(problems, report.Problems...)
	}
	all, err := worktrees(ctx, w)
	warn(w, err)
	for _, each := range all {
		problems = append(problems, r.stopWatching(ctx, each.Store()))
	}
	// A sync that is under way would write the tool files again.
	problems = append(problems, githook.Leave(repo), haltBackground(ctx, w))
	warn(w, keep.Settle(ctx, w))
	problems = append(problems, keep.DropCopies(ctx, repo))
	for _, each := range all {
		problems = append(problems, r.removeFiles(ctx, repo, each))
	}
	checkpoints, err := w.Store().Refs(ctx)
	r.Checkpoints, r.Spare = len(checkpoints), spare.Check(w.Store()).Dir
	if err := errors.Join(append(problems, err)...); err != nil || !purge {
		return r, err
	}
	err = deleteAll(ctx, all, checkpoints, keepMark)
	r.Purged = err == nil
	return r, err
}

// wouldComeBack reports whether an agent's hook would take the repository in again, but for
// the mark of an uninstall: see AcceptHooks and Protect.
func wouldComeBack(ctx context.Context, repo *git.Repo) bool {
	if own, err := config.Load("", ""); err == nil && own.Agent.ProtectsAll() {
		return true
	}
	return slices.ContainsFunc(agents.WithHooks(), func(a *agents.Adapter) bool { return agent.CameWithClone(ctx, a, repo) })
}

func (r *Removed) stopWatching(ctx context.Context, store *refs.Store) error {
	watcher := watch.Status(ctx, store)
	if watcher.Service != "" {
		if _, err := watch.HomeOf(store).UninstallService(ctx); err != nil {
			return err
		}
		r.Services++
	}
	stopped, err := watch.HomeOf(store).Stop(ctx)
	if (stopped || watcher.Running) && err == nil {
		r.Watchers++
	}
	return err
}

// removeFiles names files as seen from the worktree of home.
func (r *Removed) removeFiles(ctx context.Context, home *git.Repo, w *workspace.Workspace) error {
	repo := w.Repo()
	hooks, calling, hookErr := githook.Uninstall(ctx, repo)
	r.Hooks = lists.Distinct(append(r.Hooks, hooks...))
	for _, file := range calling {
		warn(w, advice.With(fmt.Errorf("'%s' still calls git-checkpoint", fromRoot(home, file)), "the line now saves nothing here, and is yours to remove"))
	}
	files, err := w.RemoveToolFiles(ctx)
	for _, f := range files {
		if warn(w, f.Warning); f.Changed() {
			r.ToolFiles = append(r.ToolFiles, fromRoot(home, repo.Path(f.Path)))
		}
	}
	return errors.Join(hookErr, err, conversation.RemoveResumeFile(ctx, w))
}

func deleteAll(ctx context.Context, worktrees []*workspace.Workspace, checkpoints []git.Ref, keepMark bool) error {
	store := worktrees[0].Store()
	if _, err := maintain.Repair(ctx, store, true); err != nil {
		return err
	}
	adopted, err := store.Git.Refs(ctx, remote.AdoptedRefs)
	if err != nil {
		return err
	}
	var edit refs.Edit
	for _, ref := range slices.Concat(checkpoints, adopted, []git.Ref{{Name: refs.ContextNotes}, {Name: refs.LedgerNotes}}) {
		edit.Refs = append(edit.Refs, git.RefUpdate{Name: ref.Name, Force: true})
	}
	if err := errors.Join(store.Apply(ctx, edit), store.DropSteps(ctx)); err != nil {
		return err
	}
	for p, found := registry.Find(store.Git); found; p, found = registry.Find(store.Git) {
		if err := p.Remove(); err != nil {
			return fmt.Errorf("cannot delete the spare: %w", err)
		}
	}
	for _, w := range worktrees {
		if dir := w.Store().WorktreeDir; dir != store.Dir {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}
	return errors.Join(err, deleteState(store.Dir, keepMark))
}

// deleteState deletes the folder of local state, or with keepMark all in it but the mark of the uninstall.
func deleteState(dir string, keepMark bool) error {
	if !keepMark {
		return os.RemoveAll(dir)
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); path != state.Uninstalled.In(dir) {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
