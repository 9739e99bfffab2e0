// Package ops runs operations on a project. The command line, git's hooks, agents'
// hooks, the watcher, MCP and A2A each translate a request into one call of [Do],
// which alone opens the project and does all that must follow.
//
// The package also holds the operations that span the layers: set-up and its
// removal, status, doctor, and the work of git's hooks and of the background process.
//
// It is not stable API, and may change in any release.
package ops

import (
	"cmp"
	"context"
	"errors"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/control"
	"github.com/git-checkpoint/git-checkpoint/hooks/internal/githook"
	"github.com/git-checkpoint/git-checkpoint/hooks/watch"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/room"
)

// Effect is what an operation does to a project, which decides what follows it.
type Effect int

// The effects. An operation that declares none gets all the follow-up.
const (
	// Changes is followed by the agents' settings, upkeep, a sync and RESUME.md.
	Changes Effect = iota
	// ChangesLocally starts no background work. It is for what chooses a
	// destination, or has just talked to it.
	ChangesLocally
	// Polls is for a save that is tried again and again. It is followed up only
	// when it finds something new.
	Polls
	// Reads only takes up a sync that was left unfinished, and keeps the context out
	// of a new package, as do the next two.
	Reads
	// Compares reads the working files, using another disk if this one is full.
	Compares
	// Describes is Compares for a result that no safety rests on, so a running
	// watcher may say which files have changed.
	Describes
	// Attends is for the watcher and the background process, and is followed by nothing.
	Attends
)

// Operation is one request on one project. The workspace is nil until it is opened.
type Operation struct {
	*workspace.Workspace

	effect   Effect
	cleanups []func()
	wreck    *Wreck            // see UseWreck
	resident *control.Endpoint // the watcher, if it takes errands

	hook        bool // git or an agent has run it
	urgent      bool // the sync is not to wait its turn
	hasty       bool // the follow-up is not to wait for another process
	salvaged    bool // the committed settings cannot be read
	saved, news bool // Save was called; it made a checkpoint
}

// Do runs an operation and then its follow-up, also when act fails or panics.
// Warn, which may be nil, is told of what goes wrong in the follow-up.
func Do(ctx context.Context, warn func(error), act func(*Operation) error) error {
	op, failed := new(Operation), true
	defer func() {
		for _, cleanup := range op.cleanups {
			defer cleanup()
		}
		if err := op.followUp(ctx, failed); err != nil && warn != nil {
			warn(err)
		}
	}()
	err := act(op)
	if failed = err != nil; failed && op.effect < Reads && op.Workspace != nil && room.ReadOnly(op.Repo()) {
		return advice.With(err, "the git directory is read-only here; an agent in a sandbox can use the tools of the MCP server 'checkpoint' instead")
	}
	return err
}

// Declare says what the operation does, before or after the project is opened.
func (op *Operation) Declare(effect Effect) {
	op.effect = effect
	if op.Workspace == nil {
		return
	}
	if effect == Compares || effect == Describes {
		aside, done := op.Aside(cmp.Or(op.Config().Capture.MaxTotal, 1<<30))
		op.Workspace, op.cleanups = aside, append(op.cleanups, done)
	}
	if effect == Describes {
		op.Workspace = withWatcher(op.Workspace)
	}
}

// PreviewIf declares, for a dry run, that the operation only compares.
func (op *Operation) PreviewIf(dryRun bool) {
	if dryRun {
		op.Declare(Compares)
	}
}

// SyncAtOnce has the sync that follows begin at once, whatever the throttle or a backoff says.
func (op *Operation) SyncAtOnce() { op.urgent = true }

// Use makes w the operation's project. It is for a process that keeps one open.
func (op *Operation) Use(w *workspace.Workspace) {
	op.Workspace = w
	op.Declare(op.effect)
}

// Open opens the project that holds dir; "" is the current folder.
func (op *Operation) Open(ctx context.Context, dir string) error {
	w, err := opening(ctx, dir, op.hook, workspace.Open)
	op.Use(w)
	return explainWreck(ctx, dir, err)
}

// OpenToSave is Open for an operation that saves straight away.
func (op *Operation) OpenToSave(ctx context.Context, dir string) error {
	w, err := opening(ctx, dir, op.hook, op.openToSave)
	op.Use(w)
	return err
}

// OpenToReport is Open for an operation that only looks, and goes on where the settings are broken.
func (op *Operation) OpenToReport(ctx context.Context, dir string) error {
	w, err := opening(ctx, dir, false, workspace.OpenToReport)
	op.Use(w)
	return explainWreck(ctx, dir, err)
}

// OpenForHook is OpenToSave for a hook, which may also run in repositories that
// never use us: it opens only one that the user has set up, or had protected. Where the committed
// settings cannot be read it returns why, and still opens enough to save.
func (op *Operation) OpenForHook(ctx context.Context, dir string) (setUp bool, err error) {
	op.hook = true
	if err = op.OpenToSave(ctx, dir); err == nil {
		if setUp = op.IsSetUp() || protected(op.Workspace); !setUp {
			op.Workspace = nil
		}
		return setUp, nil
	}
	if setUp = IsSetUpAt(ctx, dir); setUp {
		op.Salvage(ctx, dir)
	} else if !errors.Is(err, git.ErrNotRepository) && op.Salvage(ctx, dir) {
		if setUp = protected(op.Workspace); !setUp {
			op.Workspace = nil
		}
	}
	return setUp, err
}

// Salvage opens enough to save after the committed settings have failed an
// opening, and reports whether it could.
func (op *Operation) Salvage(ctx context.Context, dir string) bool {
	op.Workspace, op.salvaged = workspace.Salvage(ctx, dir), true
	return op.Workspace != nil
}

// IsSetUp reports whether the user has set the project up.
func (op *Operation) IsSetUp() bool { return githook.Enabled(op.Repo()) }

// IsSetUpAt is IsSetUp for a project that could not be opened.
func IsSetUpAt(ctx context.Context, dir string) bool {
	repo, err := git.Open(ctx, dir)
	return err == nil && githook.Enabled(repo)
}

// withWatcher returns the workspace with captures that a running watcher speeds up.
// A restore, and any save but a timer's, still read every file.
func withWatcher(w *workspace.Workspace) *workspace.Workspace {
	return w.WithMonitor(watch.HomeOf(w.Store()).Monitor())
}
