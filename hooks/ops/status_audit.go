package ops

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/gate"
	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/githook"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
	"github.com/git-checkpoint/git-checkpoint/refs/room"
	"github.com/git-checkpoint/git-checkpoint/sync/remote"
)

// Risk is work that exists only in this clone.
type Risk struct {
	Kind  RiskKind `json:"kind"`
	Count int      `json:"count"`
	Names []string `json:"names,omitempty"` // of the files or branches
	Where string   `json:"where,omitempty"` // another worktree, or a nested repository
	Held  bool     `json:"held,omitempty"`  // by the gate, so that another push would leave it here too
}

// RiskKind says what sort of work it is.
type RiskKind string

// The kinds of risk.
const (
	UnsavedFiles        RiskKind = "files"
	UnsavedStaging      RiskKind = "staging"
	Conflicts           RiskKind = "conflicts" // the staging of an unfinished merge
	SkippedFiles        RiskKind = "skipped"
	HiddenFiles         RiskKind = "hidden" // by a committed exclusion
	UnsyncedCheckpoints RiskKind = "checkpoints"
	UnsyncedContext     RiskKind = "context"
	HeldBack            RiskKind = "findings" // what the gate keeps here
	UnpushedBranches    RiskKind = "branches"
	InnerDestination    RiskKind = "destination" // it is inside the project
	Stash               RiskKind = "stash"
	Unreadable          RiskKind = "unreadable"     // a worktree or repository that could not be looked at
	ExcludedFiles       RiskKind = "excluded"       // by the user's own rule, or a purge
	LeftOutJournals     RiskKind = "journals"       // of databases that checkpoints hold
	UnsavedState        RiskKind = "state"          // a resume would give the worktree as it was earlier
	UnsentRefs          RiskKind = "refs"           // tags, notes and the like, and the names of branches
	UnsentSettings      RiskKind = "settings"       // of remotes, branches and submodules
	LocalSettings       RiskKind = "local-settings" // git settings that cannot travel, and run no command
	UnsentOperation     RiskKind = "operation"      // a merge, a rebase or the like that is under way
	UnsentStaging       RiskKind = "index"          // staging that only the inventory can hold
	UnsentRepository    RiskKind = "repository"     // a nested one
	UnknownState        RiskKind = "unknown"        // files in a git directory
	OnlyKey             RiskKind = "key"
)

// audit works out what the clone holds, less what its remotes and the destination hold.
type audit struct {
	checkpoints []refs.Checkpoint
	risks       []Risk
	private     *private.Preview // of the worktree that was asked about
	ignored     []Risk           // the private files of each worktree
	settings    []Risk           // the git settings that stay and do not count
	nested      map[string][]string
	saved       map[string]bool // by root, the worktrees that have a checkpoint
	repos       []*git.Repo     // each worktree and nested repository
	isSecret    func(path string) bool
}

func (a *audit) add(kind RiskKind, where string, names []string) {
	if len(names) > 0 {
		a.risks = append(a.risks, Risk{Kind: kind, Count: len(names), Names: names, Where: where})
	}
}

func (a *audit) addIf(holds bool, kind RiskKind, where string) {
	if holds {
		a.risks = append(a.risks, Risk{Kind: kind, Count: 1, Where: where})
	}
}

// unsure counts what could not be looked at as a risk.
func (a *audit) unsure(w *workspace.Workspace, where string, err error) {
	if err != nil {
		warn(w, err)
		a.risks = append(a.risks, Risk{Kind: Unreadable, Count: 1, Where: where})
	}
}

// run also fills in what s says of w's own files.
func (a *audit) run(ctx context.Context, w *workspace.Workspace, s *State) error {
	a.nested, a.saved = map[string][]string{}, map[string]bool{}
	present, unsaved, err := a.worktree(ctx, w, "")
	if err != nil && !errors.Is(err, room.ErrFull) {
		return err
	}
	a.unsure(w, w.Root(), err)
	s.Private = cmp.Or(a.private, s.Private)
	s.Unsaved, s.Skipped = append([]string{}, unsaved...), append([]refs.Skip{}, present.Skipped...)
	if s.Losses = []LossReport{}; err == nil {
		losses, err := loss.List(ctx, w.Store(), loss.Save{Checkpoint: refs.Checkpoint{Snapshot: present}})
		warn(w, err)
		s.Losses = ReportLosses(losses)
	}
	s.Losses = WithWorktrees(ctx, w.Repo(), s.Losses)
	if !githook.Enabled(w.Repo()) { // to set a new .git up is to mean it
		if wreck := FindWreck(ctx, w.Root()); wreck != nil {
			s.Losses = append(s.Losses, wreck.Report())
			s.Watcher = cmp.Or(watch.Waiter(wreck.Spare.Project.Dir, wreck.Root), s.Watcher)
		}
	}
	all, err := worktrees(ctx, w)
	a.unsure(w, "", err)
	for _, other := range all[1:] {
		present, _, err := a.worktree(ctx, other, other.Root())
		if a.unsure(w, other.Root(), err); err == nil {
			losses, err := loss.List(ctx, other.Store(), loss.Save{Checkpoint: refs.Checkpoint{Snapshot: present}})
			warn(w, err)
			s.Losses = withLastLoss(s.Losses, other.Root(), losses)
		}
	}
	a.risks = append(a.risks, unsynced(ctx, w, *s)...)
	stored, err := remote.StoredInventory(ctx, w)
	a.unsure(w, "", err)
	findings := s.Sync.Findings
	if stored.Current {
		findings = slices.Concat(findings, stored.Findings)
	}
	held := lists.Map(findings, gate.Finding.Name)
	a.add(HeldBack, "", lists.Sorted(held))
	a.addIf(s.Sync.Inside, InnerDestination, "")
	if s.Sync.OnlyKey != "" {
		a.add(OnlyKey, "", []string{s.Sync.OnlyKey})
	}
	a.unsure(w, "", a.clone(ctx, w, stored.Inventory, stored.Current && stored.Gated))
	a.staying(ctx, w, len(stored.Worktrees) > 0)
	return ctx.Err()
}

// unsynced returns what we store that no destination has.
func unsynced(ctx context.Context, w *workspace.Workspace, s State) []Risk {
	if s.Unsynced > 0 {
		return []Risk{{Kind: UnsyncedCheckpoints, Count: s.Unsynced}}
	}
	pending := s.Sync.Pending
	if s.Destination == "" {
		c, err := w.Context(ctx)
		pending = err != nil || slices.ContainsFunc(memory.Diff(nil, c), func(c memory.Change) bool { return c.Kind != "guess" })
	}
	if pending {
		return []Risk{{Kind: UnsyncedContext, Count: 1}}
	}
	return nil
}

// worktree compares a worktree with its last checkpoint, which is what a resume would give.
func (a *audit) worktree(ctx context.Context, w *workspace.Workspace, where string) (present refs.Snapshot, unsaved []string, err error) {
	last := latest(w.Store(), a.checkpoints)
	a.repos, a.saved[w.Root()] = append(a.repos, w.Repo()), last.ID != ""
	taken, err := w.Look(ctx)
	if present = taken.Snapshot; err != nil {
		return present, nil, err
	}
	a.nested[w.Root()] = taken.Nested()
	preview, journals := PrivatePreview(ctx, w, taken), restore.LeftOutJournals(w.Root(), taken)
	if a.ignored = append(a.ignored, ignoredFiles(ctx, w, taken, preview, journals, where)...); where == "" {
		a.private = preview
	}
	if !last.SameFiles(present) {
		if unsaved, err = unsavedFiles(ctx, w, last, present); err != nil {
			return present, nil, err
		}
	}
	switch {
	case len(unsaved) > 0:
		a.add(UnsavedFiles, where, unsaved)
	case present.Index != "" && present.Index != last.Index:
		a.addIf(true, UnsavedStaging, where)
	default:
		a.addIf(last.ID != "" && !last.Same(present), UnsavedState, where)
	}
	var skipped []string
	for _, skip := range present.Skipped {
		if skip.Reason != refs.ReasonConflict && !skip.Reason.Expected() { // the inventory has the conflicts
			skipped = append(skipped, skip.Path)
		}
	}
	a.add(SkippedFiles, where, skipped)
	hidden, excluded, err := w.HiddenWork(ctx, present)
	a.unsure(w, where, err)
	a.add(HiddenFiles, where, hidden)
	a.add(ExcludedFiles, where, excluded)
	named := slices.Concat(skipped, hidden, excluded)
	a.add(LeftOutJournals, where, slices.DeleteFunc(journals, func(path string) bool { return slices.Contains(named, path) }))
	return present, unsaved, nil
}

// unsavedFiles lists the files that differ both from HEAD and from the last checkpoint.
func unsavedFiles(ctx context.Context, w *workspace.Workspace, last refs.Checkpoint, present refs.Snapshot) (paths []string, err error) {
	sinceHead, err := w.Diff(ctx, refs.Snapshot{Tree: present.Base, Extra: present.Extra}, present, workspace.DiffOptions{})
	sinceLast := sinceHead
	if err == nil && last.ID != "" {
		sinceLast, err = w.Diff(ctx, last.Snapshot, present, workspace.DiffOptions{})
	}
	uncommitted := lists.Set(lists.Map(sinceHead, func(c workspace.FileChange) string { return c.Path }))
	// HEAD says nothing of the files inside nested repositories.
	nestedChanged := present.Extra != "" && present.Extra != last.Extra
	for _, change := range sinceLast {
		if uncommitted[change.Path] || nestedChanged {
			paths = append(paths, change.Path)
		}
	}
	return paths, err
}
