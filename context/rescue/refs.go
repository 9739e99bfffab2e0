package rescue

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/merge"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
)

const branches = "refs/heads/"

// repoOf returns the repository that a tip goes back to, or nil if that is gone or comes back whole.
func (r *rescue) repoOf(ctx context.Context, tip loss.Tip) *git.Repo {
	if tip.Repo == "" {
		return r.store.Git
	} else if r.undoing.InRepos(string(tip.Repo)) {
		return nil
	}
	repo, _ := extra.Open(ctx, r.store, string(tip.Repo))
	return repo
}

// planRefs gives each lost tip its name again. It rewinds nothing: where that name
// has been put to other use, the tip becomes rescued/<name>.
func (r *rescue) planRefs(ctx context.Context, present refs.Snapshot) (moves []restore.RefMove, err error) {
	for _, tip := range r.undoing.Tips {
		repo := r.repoOf(ctx, tip)
		if repo == nil {
			continue
		}
		move := restore.RefMove{Repo: string(tip.Repo), Name: string(tip.Name), New: tip.ID}
		if move.Name == git.StashRef {
			stashes := r.undoing.Had[move.Repo].Stashes
			if i := slices.IndexFunc(stashes, func(s git.Stash) bool { return s.ID == tip.ID }); i >= 0 {
				move.Message = stashes[i].Message
			}
			moves = append(moves, move)
			continue
		}
		all, err := repo.AllRefs(ctx)
		if err != nil {
			return nil, err
		}
		move.Old = inventory.Inventory{Refs: all}.Ref(move.Name)
		shared, _ := repo.MergeBase(ctx, move.Old, move.New) // a tag of no commit shares nothing
		branch, isBranch := strings.CutPrefix(move.Name, branches)
		switch behind := isBranch && shared == move.Old; {
		case behind && move.Repo == "" && branch == present.Branch:
			if _, conflicts, err := r.forward(ctx, present, move.New); err != nil {
				return nil, err
			} else if len(conflicts) == 0 && repo.Operation() == "" {
				r.head = &git.Head{Branch: branch, Commit: move.New}
				continue
			}
		case behind && move.Old != "":
			if dir, err := repo.CheckedOutAt(ctx, branch); err == nil && dir == "" && !standsOn(ctx, repo, branch) {
				moves = append(moves, move)
				continue
			}
		case move.Name != "HEAD" && isFree(all, move.Name):
			moves = append(moves, move)
			continue
		}
		for _, earlier := range moves { // a bisect can leave several tips with no name
			if earlier.Repo == move.Repo {
				all = append(all, git.NamedRef{Name: earlier.Name})
			}
		}
		move.Name, move.Old = otherName(all, move.Name), ""
		moves = append(moves, move)
	}
	return moves, nil
}

func standsOn(ctx context.Context, repo *git.Repo, branch string) bool {
	own, err := repo.Branch(ctx)
	return err != nil || own == branch
}

// isFree reports whether git would take a new ref of that name.
func isFree(all []git.NamedRef, name string) bool {
	return !slices.ContainsFunc(all, func(ref git.NamedRef) bool {
		return strings.HasPrefix(name+"/", ref.Name+"/") || strings.HasPrefix(ref.Name, name+"/")
	})
}

func otherName(all []git.NamedRef, name string) string {
	kind, short := branches, "detached"
	if parts := strings.SplitN(name, "/", 3); len(parts) == 3 {
		kind, short = "refs/"+parts[1]+"/", parts[2]
	}
	name = kind + "rescued/" + short
	for n := 2; !isFree(all, name); n++ {
		name = kind + "rescued-" + strconv.Itoa(n) + "/" + short
	}
	return name
}

// forward returns the present edits and staging on top of a later commit.
func (r *rescue) forward(ctx context.Context, present refs.Snapshot, commit git.ID) (refs.Snapshot, []string, error) {
	base, later := present, present
	base.Tree, base.Index, base.Skipped = present.Base, "", nil
	later.Tree, later.Index, later.Skipped = commit, commit, nil
	merged, conflicts, err := merge.Snapshots(ctx, r.store, base, present, later, labels)
	if merged.Base = commit; present.Index == "" {
		merged.Index = ""
	}
	return merged, conflicts, err
}

// setUpstreams gives the branches that came back the upstreams that they had.
func (r *rescue) setUpstreams(ctx context.Context, moves []restore.RefMove) error {
	settings := slices.DeleteFunc(slices.Clone(r.undoing.Had[""].Settings), func(s git.Setting) bool {
		return !slices.ContainsFunc(moves, func(m restore.RefMove) bool {
			return m.Repo == "" && s.Key[:max(strings.LastIndex(s.Key, "."), 0)] == "branch."+strings.TrimPrefix(m.Name, branches)
		})
	})
	if len(settings) == 0 {
		return nil
	}
	_, err := inventory.Apply(ctx, r.store.Git, inventory.Inventory{Settings: settings}, inventory.Options{})
	return err
}
