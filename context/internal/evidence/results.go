package evidence

import (
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs"
)

const maxResults = 8

// Result is the run of a command that says most about the subject's files.
type Result struct {
	memory.Run
	On    refs.Checkpoint // zero for a result from the terminal log
	Exact bool            // it ran on exactly the subject's files
	Stale bool            // it ran on other files than the worktree has now
	// Overtaken marks a failure on earlier files after which the same program passed.
	Overtaken bool
}

func (s Subject) results() []Result {
	var all []Result
	for _, c := range s.History {
		for _, run := range s.Ledger[c.ID].Latest() {
			all = append(all, Result{Run: run, On: c, Exact: c.SameFiles(s.Files()), Stale: !c.SameFiles(s.Now)})
		}
	}
	return latestOfEach(all)
}

// latestOfEach keeps a result for each command: its last run on the subject's
// files, or failing that its last run at all. Exact ones come first, then the newest.
func latestOfEach(all []Result) []Result {
	slices.SortStableFunc(all, func(a, b Result) int {
		switch {
		case a.Exact == b.Exact:
			return b.Time.Compare(a.Time)
		case a.Exact:
			return -1
		}
		return 1
	})
	var results []Result
	for _, r := range all {
		if len(results) == maxResults || slices.ContainsFunc(results, func(o Result) bool { return o.Command == r.Command && o.Dir == r.Dir }) {
			continue
		}
		r.Overtaken = !r.Passed() && !r.Exact && slices.ContainsFunc(results, func(o Result) bool {
			return o.Passed() && (o.Tests || !r.Tests) && program(o.Command) == program(r.Command)
		})
		results = append(results, r)
	}
	return results
}

func program(command string) string {
	name, _, _ := strings.Cut(command, " ")
	return name
}
