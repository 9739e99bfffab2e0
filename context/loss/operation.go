package loss

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// This file tells the work that was done during a rebase, am, cherry-pick, revert or
// bisect from what git only replayed, which the same command would make again.

var (
	conflictMarker = regexp.MustCompile(`^(<{7}|\|{7}|>{7}) `)
	revertsCommit  = regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{40,64})`)
)

// detachedTips returns the commits that a worktree has under no branch: a detached
// HEAD, and those that a bisect has marked and left.
func detachedTips(w inventory.Worktree) (ids []git.ID) {
	if w.Head.Branch == "" && w.Head.Commit != "" {
		ids = append(ids, w.Head.Commit)
	}
	for _, ref := range w.Operation.Refs {
		if strings.HasPrefix(ref.Name, "refs/bisect/") {
			ids = append(ids, ref.ID)
		}
	}
	return lists.Distinct(ids)
}

// namedIn returns the commits that an operation's files of these names refer to.
func namedIn(op inventory.Operation, names ...string) (commits []git.ID) {
	const shortestID = 7
	for _, f := range op.Files {
		if _, name, _ := strings.Cut(f.Name, "/"); slices.Contains(names, name) {
			commits = append(commits, slices.DeleteFunc(slices.Clone(op.Commits), func(id git.ID) bool {
				return !strings.Contains(f.Content, string(id[:min(len(id), shortestID)]))
			})...)
		}
	}
	return commits
}

func refOf(op inventory.Operation, name string) git.ID {
	return lists.First(op.Refs, func(ref git.NamedRef) bool { return ref.Name == name }).ID
}

// operationIn returns what was under way in a repository before the step.
func (s *step) operationIn(repo Path) inventory.Operation {
	return s.worktreeIn(s.was, string(repo)).Operation
}

// abandoned reports whether the step took HEAD back to where an operation began.
func (s *step) abandoned(repo Path) bool {
	op := s.operationIn(repo)
	starts := namedIn(op, "orig-head", "head")
	if op.Kind == "am" {
		starts = append(starts, refOf(op, "ORIG_HEAD"))
	}
	return slices.Contains(starts, s.worktreeIn(s.now, string(repo)).Head.Commit)
}

// ofOperation reports whether a tip is where an operation had got to.
func (s *step) ofOperation(tip Tip) bool {
	w := s.worktreeIn(s.was, string(tip.Repo))
	return w.Operation.Kind != "" && (tip.Name == "HEAD" || string(tip.Name) == "refs/heads/"+w.Head.Branch && s.abandoned(tip.Repo))
}

// takeReplayed takes out of the suspects' work what an operation wrote, in whichever
// file. Made is the commits that it had made.
func (s *step) takeReplayed(suspects []suspect, op inventory.Operation, made []git.ID) error {
	if op.Kind == "" || !slices.ContainsFunc(suspects, suspect.lost) {
		return nil
	}
	replayed, err := s.replayedBy(op, made)
	for i := range suspects {
		f := &suspects[i]
		own := f.gone.without(nil)
		maps.DeleteFunc(own, func(line string, _ int) bool { return replayed[line] > 0 || conflictMarker.MatchString(line) })
		f.work, f.gone = f.work-f.gone.count()+own.count(), own
	}
	return err
}

// replayedBy returns the lines that an operation has taken from patches and other commits.
func (s *step) replayedBy(op inventory.Operation, made []git.ID) (lines, error) {
	replayed := patchedBy(op)
	picked := append(namedIn(op, "done"), refOf(op, "REBASE_HEAD"), refOf(op, "CHERRY_PICK_HEAD"))
	if op.Kind == "cherry-pick" {
		picked = append(picked, s.originalsOf(made)...)
	}
	var sides [][2]git.ID
	for _, id := range git.Distinct(picked) {
		sides = append(sides, [2]git.ID{s.parentOf(id), id})
	}
	for _, id := range s.revertedBy(op, made) {
		sides = append(sides, [2]git.ID{id, s.parentOf(id)})
	}
	for _, side := range sides {
		changes, _ := treediff.Changes(s.Git, s.Reader, side[0], side[1]) // a commit that is gone holds nothing
		files, err := s.workIn(changes)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			maps.Copy(replayed, f.gone)
		}
	}
	return replayed, s.Ctx.Err()
}

func (j *judge) parentOf(commit git.ID) git.ID {
	parent, _ := j.Reader.Resolve(string(commit) + "^1")
	return parent
}

// patchedBy returns the lines that an operation's patches add.
func patchedBy(op inventory.Operation) lines {
	var added strings.Builder
	for _, f := range op.Files {
		if !strings.HasPrefix(f.Name, "rebase-apply/") {
			continue
		}
		for line := range strings.Lines(f.Content) {
			if text, ok := strings.CutPrefix(line, "+"); ok {
				added.WriteString(text)
			}
		}
	}
	return linesOf(added.String())
}

// revertedBy returns the commits that a revert has taken back, or is at.
func (s *step) revertedBy(op inventory.Operation, made []git.ID) []git.ID {
	if op.Kind != "revert" {
		return nil
	}
	reverted := []git.ID{refOf(op, "REVERT_HEAD")}
	for _, id := range made {
		data, _ := s.Reader.Read(string(id)) // one that is gone names none
		if match := revertsCommit.FindSubmatch(data); match != nil {
			reverted = append(reverted, git.ID(match[1]))
		}
	}
	return git.Distinct(reverted)
}

// originalsOf returns the commits of branches and tags that were authored in the same
// second as one of the copies. A cherry-pick keeps no other record of what it has picked.
func (s *step) originalsOf(copies []git.ID) (originals []git.ID) {
	const mostWalked = 50_000
	if len(copies) == 0 {
		return nil
	}
	authored := func(args ...string) (commits [][2]string) {
		out, _ := s.Git.Output(s.Ctx, nil, slices.Concat([]string{"rev-list", "--no-commit-header", "--format=%H %at"}, args, []string{"--"})...)
		for line := range strings.Lines(string(out)) { // without them, the copies count as work
			id, second, _ := strings.Cut(strings.TrimSpace(line), " ")
			commits = append(commits, [2]string{id, second})
		}
		return commits
	}
	seconds := lists.Map(authored("--max-count="+strconv.Itoa(len(copies)), string(copies[0])), func(c [2]string) string { return c[1] })
	if len(seconds) == 0 {
		return nil
	}
	for _, c := range authored("--max-count="+strconv.Itoa(mostWalked), "--max-age="+slices.Min(seconds), "--branches", "--remotes", "--tags") {
		if slices.Contains(seconds, c[1]) {
			originals = append(originals, git.ID(c[0]))
		}
	}
	return originals
}
