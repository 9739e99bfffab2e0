package loss

import (
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// This file clears everyday steps without starting git or comparing lines: a commit,
// a switch after one, a stash and its pop. What it cannot clear is judged in full.

// fewCommits is how many new tips are looked in, and how far a branch is followed back.
const fewCommits = 8

// newTrees returns the files of the branches and stashes that the step moved or made.
func (s *step) newTrees() (trees []lookup) {
	if s.was == nil || s.now == nil {
		return nil
	}
	old := s.historyOf(s.was).named
	for _, tip := range s.tips(repos{"": s.now[""]}) {
		if old[tip.ID] || len(trees) >= fewCommits {
			continue
		}
		if trees = append(trees, s.lookIn(tip.ID)); tip.Name == git.StashRef {
			trees = append(trees, s.lookIn(tip.ID+"^3")) // its untracked files
		}
	}
	return trees
}

// wentInto reports whether one of the trees has a file just as it was before the step.
func wentInto(trees []lookup, c change) bool {
	return c.place == "" && slices.ContainsFunc(trees, func(files lookup) bool { return files.at(c.Path).ID == c.Old })
}

// plainlyKept reports whether a branch or HEAD has only moved on, or a stash's files are all back.
func (s *step) plainlyKept(tip Tip) bool {
	inv := s.now[string(tip.Repo)]
	if tip.Repo != "" || len(inv.Shallow) > 0 {
		return false
	}
	if tip.Name == git.StashRef {
		changes, err := s.changesOf(tip, nil)
		files := s.lookIn(s.after.Tree)
		return err == nil && !slices.ContainsFunc(changes, func(c git.Change) bool { return files.at(c.Path).ID != c.New })
	}
	commit := inv.Ref(string(tip.Name))
	if tip.Name == "HEAD" {
		commit = s.worktreeIn(s.now, "").Head.Commit
	}
	for n := 0; n < fewCommits && commit != ""; n++ {
		data, _ := s.Reader.Read(string(commit)) // one that is gone has no parents
		_, parents, _ := git.ParseCommit(data)
		if slices.Contains(parents, tip.ID) {
			return true
		}
		commit = append(parents, "")[0]
	}
	return false
}
