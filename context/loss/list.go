package loss

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// List returns this worktree's losses that are not made good, newest first. The
// present state counts as the last save.
func List(ctx context.Context, store *refs.Store, present Save) ([]Loss, error) {
	var r *record
	var last Save
	if err := update(ctx, store, func(read *record, newest Save) bool { r, last = read, newest; return false }); err != nil || last.ID == "" {
		return nil, err
	}
	present.Time = clock.Now()
	err := r.judge(ctx, presentSource(ctx, store, present), []Save{last, present})
	return r.open(), err
}

// presentSource also sees the commits that nested repositories have made since the last save.
func presentSource(ctx context.Context, store *refs.Store, present Save) *refs.Store {
	src := sourceOf(store)
	if src.spare == nil || present.Extra == "" && len(private.Last(store).Repos) == 0 {
		return src.Store
	}
	dirs := []string{src.spare.Git.ObjectDir}
	inv, _ := inventory.Read(ctx, store.Git) // judging fails in the same way
	here, _ := inv.Worktree(store.Worktree())
	for _, n := range here.Nested {
		if repo, _ := extra.Open(ctx, store, n.Path); repo != nil {
			dirs = append(dirs, repo.ObjectDir)
		}
	}
	return refs.NewStore(store.Git.Seeing(dirs...))
}

// Audience is who is told of a loss.
type Audience string

// The agent is told of what its own calls may have destroyed, and the user of every loss.
const (
	Agent Audience = "agent"
	User  Audience = "user"
)

// Tell returns the Notice of the saved losses of which an audience has not been told
// yet, or "". Session is the conversation whose hook asks.
func Tell(ctx context.Context, store *refs.Store, whom Audience, session string) (notice string, err error) {
	news, err := untold(ctx, store, func(l *Loss) bool { return l.markTold(whom, session) })
	return Notice(news), err
}

// TellFromOutside is Tell for the user of a conversation in another worktree. Rescue is the command
// that rescues in this one. It leaves out what another conversation did, which tells of that itself,
// and a loss of refs alone, which all worktrees share.
func TellFromOutside(ctx context.Context, store *refs.Store, session, rescue string) (notice string, err error) {
	news, err := untold(ctx, store, func(l *Loss) bool {
		ours := slices.ContainsFunc(l.Calls, func(c Call) bool { return c.Session == session })
		return len(l.Files) > 0 && (ours || len(l.Causes()) == 0) && l.markTold(User, session)
	})
	if len(news) == 0 {
		return "", err
	}
	return noticeOf(news, " in another worktree"+cmp.Or(news[0].By(), ", and nothing shows by whom"), rescue), err
}

// untold returns the open losses that mark finds to be news, newest first.
func untold(ctx context.Context, store *refs.Store, mark func(*Loss) bool) (news []Loss, err error) {
	err = update(ctx, store, func(r *record, _ Save) bool {
		for i, l := range slices.Backward(r.Losses) {
			if open := l.remaining(); !open.Empty() && mark(&r.Losses[i]) {
				news = append(news, open)
			}
		}
		return len(news) > 0
	})
	return news, err
}

// markTold reports whether an audience is still to be told of the loss. An agent is told as
// each call ends, since subagents share their conversation's id.
func (l *Loss) markTold(whom Audience, session string) (news bool) {
	if whom == User {
		news, l.UserTold = !l.UserTold, true
		return news
	}
	for i, c := range l.Calls {
		if c.Session == session && c.After && !c.Told {
			news, l.Calls[i].Told = true, true
		}
	}
	return news
}

// Spared returns the checkpoints and tool steps that retention must keep: both ends
// of every loss within its Life, in any worktree.
func Spared(ctx context.Context, store *refs.Store) (map[git.ID]bool, error) {
	spared := map[git.ID]bool{}
	spare := func(r *record, _ Save) bool {
		for _, l := range r.Losses {
			if !l.expired() {
				spared[l.Before.Checkpoint], spared[l.After.Checkpoint] = true, true
			}
		}
		return false
	}
	if dirs := store.StateDirs(); len(dirs) > 1 {
		roots, _ := store.Git.WorktreeRoots(ctx)
		for _, root := range roots {
			if repo, err := git.Open(ctx, root); err == nil && repo.CommonDir == store.Git.CommonDir {
				_ = update(ctx, refs.NewStore(repo), spare) // its record is still read below
			}
		}
		for _, dir := range dirs {
			r, _ := disk.ReadJSON[record](state.Losses.In(dir))
			spare(&r, Save{})
		}
	}
	return spared, update(ctx, store, spare)
}
