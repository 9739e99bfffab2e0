package loss

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// comparedAtOnce is how many files of a lost branch have their lines in memory together.
const comparedAtOnce = 500

// Tip is a branch, tag, stash or detached HEAD whose commits were lost.
type Tip struct {
	Repo    Path   `json:"repo,omitempty"` // the nested repository that had it
	Name    Path   `json:"name"`           // in full; git.StashRef for any stash, or "HEAD"
	ID      git.ID `json:"id"`
	Commits int    `json:"commits"`
	Gone    bool   `json:"gone,omitempty"` // so is all of Repo
	Back    bool   `json:"back"`           // a ref has reached it since
}

// repos is the inventories of a worktree's repositories by path: "" for its own.
type repos map[string]inventory.Inventory

// reposAt returns nil where a save's inventory is not known.
func (j *judge) reposAt(s Save) (repos, error) {
	var inv inventory.Inventory
	var data []byte
	var err error
	switch {
	case s.ID == "":
		inv, err = inventory.Read(j.Ctx, j.Git)
	case s.Inventory == "":
		return nil, nil
	default:
		if data, err = j.Reader.Read(string(s.Inventory)); errors.Is(err, git.ErrMissing) {
			return nil, nil
		} else if err == nil {
			inv, err = inventory.Decode(data)
		}
	}
	all := repos{"": inv}
	here, _ := inv.Worktree(j.Worktree())
	for _, n := range here.Nested {
		all[n.Path] = n.Inventory
	}
	return all, err
}

func (j *judge) worktreeIn(all repos, path string) inventory.Worktree {
	if path != "" && len(all[path].Worktrees) > 0 {
		return all[path].Worktrees[0]
	}
	here, _ := all[path].Worktree(j.Worktree())
	return here
}

// tips lists all that a person would look for their commits under.
func (j *judge) tips(all repos) (tips []Tip) {
	for path, inv := range all {
		for _, ref := range inv.Refs {
			if ref.Target == "" && (strings.HasPrefix(ref.Name, "refs/heads/") || strings.HasPrefix(ref.Name, "refs/tags/")) {
				tips = append(tips, Tip{Repo: Path(path), Name: Path(ref.Name), ID: ref.ID})
			}
		}
		for _, stash := range slices.Backward(inv.Stashes) {
			tips = append(tips, Tip{Repo: Path(path), Name: git.StashRef, ID: stash.ID})
		}
		for _, id := range detachedTips(j.worktreeIn(all, path)) {
			tips = append(tips, Tip{Repo: Path(path), Name: "HEAD", ID: id})
		}
	}
	slices.SortStableFunc(tips, func(a, b Tip) int { return strings.Compare(string(a.Repo), string(b.Repo)) })
	return tips
}

// history says which commits the repositories of a save no longer reach.
type history struct {
	*judge
	named   map[git.ID]bool
	stashes []git.ID // nobody looks for a branch's commits below one, so they reach only themselves
	cut     []git.ID
}

func (j *judge) historyOf(all repos) history {
	h := history{judge: j, named: map[git.ID]bool{}}
	for path, inv := range all {
		for _, id := range inv.Objects() {
			h.named[id] = true
		}
		for _, stash := range inv.Stashes {
			h.stashes = append(h.stashes, stash.ID)
		}
		if path != "" {
			h.cut = append(h.cut, inv.Shallow...)
		}
	}
	return h
}

// beyond returns the commits that only the tips reach, and their parents.
func (h history) beyond(tips ...Tip) (inside, boundary []git.ID, err error) {
	span := git.Span{Cut: h.cut}
	for _, tip := range tips {
		if !h.named[tip.ID] {
			span.Tips = append(span.Tips, tip.ID)
		}
	}
	if len(span.Tips) == 0 {
		return nil, nil, nil
	}
	span.Known = slices.DeleteFunc(slices.Collect(maps.Keys(h.named)), func(id git.ID) bool { return slices.Contains(h.stashes, id) })
	here, err := h.Git.Describe(h.Ctx, slices.Concat(span.Tips, span.Known))
	if err != nil {
		return nil, nil, err
	}
	absent := func(id git.ID) bool { return here[id].ID == "" }
	if span.Tips, span.Known = slices.DeleteFunc(span.Tips, absent), slices.DeleteFunc(span.Known, absent); len(span.Tips) == 0 {
		return nil, nil, nil
	}
	inside, boundary, err = h.Git.Commits(h.Ctx, span, "", 0)
	if _, refused := errors.AsType[*git.Error](err); refused && h.Ctx.Err() == nil { // a part of the history is gone
		return nil, nil, nil
	}
	return inside, boundary, err
}

// readRepos is for a step that may have moved a ref. It leaves both nil for any other.
func (s *step) readRepos() (err error) {
	stamp := s.after.Inventory
	if s.after.ID == "" {
		stamp = inventory.Stamp(s.Git)
	}
	if s.before.Inventory == "" || s.before.Inventory == stamp {
		return nil
	}
	if s.was, err = s.reposAt(s.before); err == nil {
		s.now, err = s.reposAt(s.after)
	}
	return err
}

// lostTips returns the refs whose commits the step destroyed.
func (s *step) lostTips() (lost []Tip, err error) {
	if s.was == nil || s.now == nil {
		return nil, nil
	}
	h := s.historyOf(s.now)
	for path, inv := range s.was {
		for _, id := range namedIn(s.operationIn(Path(path)), "onto") { // a rebase has only looked at it
			h.named[id] = true
		}
		if _, stays := s.now[path]; !stays { // what it had pushed can be cloned again
			for _, ref := range inv.Refs {
				h.named[ref.ID] = h.named[ref.ID] || strings.HasPrefix(ref.Name, "refs/remotes/")
			}
			h.cut = append(h.cut, inv.Shallow...)
		}
	}
	maps.DeleteFunc(h.named, func(_ git.ID, named bool) bool { return !named })
	tips := slices.DeleteFunc(s.tips(s.was), func(tip Tip) bool { return h.named[tip.ID] || s.plainlyKept(tip) })
	unreached, _, err := h.beyond(tips...)
	if err != nil || len(unreached) == 0 {
		return nil, err
	}
	for _, tip := range tips {
		if commit, _ := s.Reader.Resolve(string(tip.ID) + "^{commit}"); !slices.Contains(unreached, commit) {
			continue
		}
		inside, boundary, err := h.beyond(tip)
		if err != nil {
			return nil, err
		}
		_, stays := s.now[string(tip.Repo)]
		tip.Commits, tip.Gone = len(inside), !stays
		if gone, err := s.isLost(tip, inside, boundary); err != nil {
			return nil, err
		} else if gone {
			lost = append(lost, tip)
		}
	}
	return lost, nil
}

// isLost tells the loss of commits from their work having gone elsewhere, as by an
// amend, a rebase, a squash, a soft reset or a popped stash.
func (s *step) isLost(tip Tip, inside, boundary []git.ID) (bool, error) {
	if tip.Gone && s.stillAt(tip) {
		return false, nil
	}
	var op inventory.Operation
	if s.ofOperation(tip) {
		op = s.operationIn(tip.Repo)
	}
	if op.Kind == "bisect" && tip.Repo == "" && !madeHere(s.Ctx, s.Git, tip.ID) {
		return false, nil
	}
	rewritten := s.rewrote(tip) && (op.Kind == "" || !s.abandoned(tip.Repo))
	// Of a rewrite or an operation, a commit that adds no line is no work.
	onlyLines := rewritten || op.Kind != ""
	if tip.Gone && !disk.Exists(s.Git.Path(string(tip.Repo)+"/.git")) || len(boundary) == 0 && tip.Commits > 1 && !onlyLines && tip.Name != git.StashRef {
		return true, nil
	}
	changes, err := s.changesOf(tip, boundary)
	if err != nil || len(changes) == 0 {
		return !onlyLines && tip.Name != git.StashRef, err
	}
	holders, err := s.holdersFor(tip.Repo)
	if err != nil {
		return false, err
	}
	own := append(s.stashedOn(tip), inside...)
	holders = slices.DeleteFunc(holders, func(id git.ID) bool { return id == "" || slices.Contains(own, id) })
	for _, id := range holders { // a version that is held as it was need not be read
		if len(changes) > 0 {
			files := s.lookIn(id)
			changes = slices.DeleteFunc(changes, func(c git.Change) bool { return files.at(c.Path).ID == c.New })
		}
	}
	for some := range slices.Chunk(changes, comparedAtOnce) {
		suspects, err := s.workIn(some)
		if err == nil {
			err = cmp.Or(s.takeHeld(suspects, holders), s.takeUncommitted(suspects, tip.Repo), s.takeReplayed(suspects, op, inside))
			s.takeInOtherWorktrees(suspects, tip)
		}
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(suspects, func(f suspect) bool {
			if f.work == 0 { // it was deleted, or only lost lines
				return !onlyLines && f.Old == ""
			}
			return f.lost() && (!rewritten || f.gone.count() >= fewestGutted)
		}) {
			return true, nil
		}
	}
	return false, nil
}

// stillAt reports whether a repository that saves no longer cover is there, with the tip.
func (s *step) stillAt(tip Tip) bool {
	repo, _ := extra.Open(s.Ctx, s.Store, string(tip.Repo))
	if repo == nil {
		return false
	}
	now, _ := repo.Resolve(s.Ctx, string(tip.Name))
	return now == tip.ID
}

// stashedOn returns the commits of the stashes that were made on top of a tip. They
// have its files, but applying one brings none of its work back.
func (s *step) stashedOn(tip Tip) (commits []git.ID) {
	for _, stash := range s.now[string(tip.Repo)].Stashes {
		if shared, _ := s.Git.MergeBase(s.Ctx, stash.ID, tip.ID); shared == tip.ID {
			index, _ := s.Reader.Resolve(string(stash.ID) + "^2")
			commits = append(commits, stash.ID, index)
		}
	}
	return commits
}

// rewrote reports whether the step made new commits in place of a branch's.
func (s *step) rewrote(tip Tip) bool {
	now, repo := s.now[string(tip.Repo)].Ref(string(tip.Name)), s.Git
	if tip.Name == "HEAD" {
		now = s.worktreeIn(s.now, string(tip.Repo)).Head.Commit
	}
	if tip.Repo != "" && now != "" {
		repo, _ = extra.Open(s.Ctx, s.Store, string(tip.Repo))
	}
	if now == "" || repo == nil || !madeHere(s.Ctx, repo, now) {
		return false
	}
	shared, _ := s.Git.MergeBase(s.Ctx, now, tip.ID)
	return shared != now
}

// changesOf returns what a tip's own commits changed.
func (s *step) changesOf(tip Tip, boundary []git.ID) (all []git.Change, err error) {
	sides := [][2]git.ID{{append(boundary, "")[0], tip.ID}}
	if tip.Name == git.StashRef {
		sides[0][0] = tip.ID + "^1"
		if untracked, _ := s.Reader.Resolve(string(tip.ID) + "^3"); untracked != "" {
			sides = append(sides, [2]git.ID{"", untracked})
		}
	}
	for _, side := range sides {
		changes, err := treediff.Changes(s.Git, s.Reader, side[0], side[1])
		if err != nil {
			return nil, err
		}
		all = append(all, changes...)
	}
	return all, nil
}

// workIn returns the changed files with the lines that were added to them.
func (s *step) workIn(changes []git.Change) (suspects []suspect, err error) {
	for _, c := range changes {
		if c.OldMode == git.ModeGitlink || c.NewMode == git.ModeGitlink {
			c.Old = c.New
		}
		f := suspect{change: change{Change: git.Change{Path: c.Path, Old: c.New}, committed: c.Old}}
		if c.Old != c.New {
			old, fresh, err := s.versions(c.Old, c.New)
			if err != nil {
				return nil, err
			}
			f.gone = fresh.lines.without(old.lines)
		}
		f.work = f.gone.count()
		suspects = append(suspects, f)
	}
	return suspects, nil
}

// holdersFor returns the trees and commits to which the work of a repository's commits may have gone.
func (s *step) holdersFor(repo Path) ([]git.ID, error) {
	if repo == "" {
		holders, err := s.findHolders()
		return slices.Concat([]git.ID{s.after.Tree, s.after.Index, s.after.Base}, holders), err
	}
	var holders []git.ID
	if s.after.Extra != "" {
		files, _ := s.Reader.Resolve(string(s.after.Extra) + ":" + extra.NestedEntries()[0].Path + "/" + string(repo))
		holders = append(holders, files)
	}
	holders = append(holders, s.worktreeIn(s.now, string(repo)).Head.Commit)
	for _, tip := range s.tips(repos{string(repo): s.now[string(repo)]}) {
		holders = append(holders, tip.ID)
	}
	return holders[:min(len(holders), 40)], nil
}
