package spare

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/identity"
	"github.com/git-checkpoint/git-checkpoint/refs/spare/internal/pool"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// StandInFor is how long after its last save a project without its .git is still
// saved. No retention runs meanwhile, and by then the loss was surely meant.
const StandInFor = 7 * day

// Wrecked reports whether the project's .git is gone, new, or no longer a repository.
// Unlike Lost it starts no process.
func (sp *Spare) Wrecked() bool {
	return !sp.Project.Present() || lacksEssentials(sp.Project.CommonDir)
}

// Pause records that the user has turned the spare off or uninstalled, which could not be
// told once .git is gone. The next Add ends that.
func Pause(repo *git.Repo) {
	if sp, err := Open(repo); err == nil && !disk.Exists(sp.path(pausedFile)) {
		_ = disk.WriteCache(sp.path(pausedFile), nil) // a spare that cannot be written takes no save either
	}
}

// StandIn returns a repository in which to save the project's folder while it is Wrecked,
// or nil if it is not to be saved. It has the HEAD, index and rules of the last save, and
// leaves a new .git alone. Session is the conversation that asks.
func (sp *Spare) StandIn(ctx context.Context, session string) (*git.Repo, error) {
	found, err := sp.Search(1, func(s State) bool { return s.Worktree == "" && !s.WithoutGit })
	p := sp.Project
	if len(found) == 0 || !sp.Wrecked() || !disk.Exists(p.Root) || disk.Exists(sp.path(pausedFile)) {
		return nil, err
	}
	s := found[0]
	last, _ := disk.ReadJSON[cache](sp.path(cacheDir, key(s.Writer, p.CommonDir))) // a save that finds nothing new adds no state
	if clock.Now().Sub(s.Time) > StandInFor && clock.Now().Sub(last.Time) > StandInFor {
		return nil, nil
	}
	ready := func() bool {
		made, _ := disk.ReadJSON[State](sp.path(standInDir, "state.json"))
		return made.Time.Equal(s.Time)
	}
	if !ready() {
		// Another folder in its place is the project only to whoever was working there.
		if p.Folder != disk.Identity(p.Root) && (session == "" || session != s.Label.Session) {
			return nil, nil
		}
		_, err = sp.rebuilding(ctx, func(r *rebuilding) error {
			if ready() {
				return nil
			}
			return r.standIn(s)
		})
		if err != nil {
			return nil, err
		}
	}
	repo, err := git.Open(ctx, sp.path(standInDir))
	if err != nil {
		return nil, err
	}
	return repo.InFolder(p.Root), nil
}

func (r *rebuilding) standIn(s State) error {
	inv, err := r.Inventory(r.ctx, s)
	read, readErr := r.Store().Read(r.ctx, s.Checkpoint)
	if err := errors.Join(err, readErr, os.RemoveAll(r.path(standInDir))); err != nil {
		return err
	}
	repo, err := r.Git.Borrow(r.ctx, r.path(standInDir))
	if err != nil {
		return err
	}
	repo = repo.InFolder(r.Project.Root)
	store, snapshot := refs.NewStore(repo), read[0].Snapshot
	if snapshot.Branch != "" && snapshot.Base != "" {
		err = repo.MoveBranch(r.ctx, snapshot.Branch, "", snapshot.Base, "git checkpoint rescue")
	}
	config := r.config(s, "")
	r.addRules(repo, s, "")
	w, _ := inv.Worktree("")
	steps, _ := os.ReadFile(r.path(stepsDir, key(s.Writer, ""))) // there is none before the first tool call
	err = errors.Join(err,
		repo.SetHead(r.ctx, git.Head{Commit: snapshot.Base, Branch: snapshot.Branch}, "git checkpoint rescue"),
		r.configure(repo, config, func(key string) bool { return key != "extensions.refstorage" }),
		r.stage(repo, w, snapshot),
		r.ownFiles(store, s, func(state.File) bool { return true }),
		disk.WriteFile(store.Path(state.Steps), steps, state.Steps.Mode()),
		store.ChangeSelf(r.ctx, func(self *identity.Self) error { self.Places = nil; return nil }), // it is no copy
	)
	if err != nil {
		return err
	}
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return disk.WriteFile(r.path(standInDir, "state.json"), data, 0o600)
}

// AddWithoutGit is Add for a save in the StandIn. All but the files stays as the project last had it.
func (sp *Spare) AddWithoutGit(ctx context.Context, s *refs.Store, save Save) error {
	unlock, err := sp.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	recent, err := sp.Recent("", 1)
	if len(recent) == 0 || !sp.Wrecked() { // a rescue has come between
		return err
	}
	last, next := recent[0], recent[0]
	next.Time, next.Checkpoint, next.Label, next.WithoutGit = stamp(), save.Checkpoint.ID, save.Label, true
	var privateErr error
	next.Private, privateErr = save.private(sp.Git, last.Private)
	disk.HandBack()
	denied, err := readIDs(sp.path(deniedFile))
	if err != nil {
		return err
	}
	m := pool.Mirror{Ctx: ctx, To: sp.Git, Denied: denied, MayCopy: inSave(last.Time)}
	if err := m.Take(s.Git.ObjectDir, new(pool.Looks)); err != nil {
		return err
	}
	if !next.same(last) {
		if err := sp.log(next); err != nil {
			return err
		}
	}
	return errors.Join(privateErr, copyGrowing(s.Path(state.Steps), sp.path(stepsDir, key(last.Writer, ""))))
}
