package t

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// TestHandoffRecall plays ten interrupted pieces of work, and reports the share
// of the facts that a successor needs which reach the brief. The facts are
// model-labelled. Each is "what it is: words & words", and counts when one line
// of the brief holds all its words.
func TestHandoffRecall(t *testing.T) {
	t.Parallel()
	budgets := []int{300, 1000, 2000}
	pieces, _ := filepath.Glob("testdata/handoff/*.txt")
	tools, _ := filepath.Abs("testdata/handoff/tools.sh")
	recordings, _ := filepath.Abs("../context/internal/clue/testdata")
	total, found := 0, map[int]int{}
	for _, piece := range pieces {
		archive, err := txtar.ParseFile(piece)
		if err != nil {
			t.Fatal(err)
		}
		part := map[string]string{}
		for _, f := range archive.Files {
			part[f.Name] = strings.TrimSpace(string(f.Data))
		}
		s := emptySandbox(t).in("w").with("TOOLS="+tools, "RECORDINGS="+recordings)
		s.sh("git init -q\n. \"$TOOLS\"\n" + part["work"])
		facts := strings.Split(part["facts"], "\n")
		total += len(facts)
		for _, budget := range budgets {
			brief := s.ck("handoff", "--budget", strconv.Itoa(budget))
			lines := strings.Split(brief, "\n")
			if len(brief) >= 4*budget || !strings.Contains(lines[len(lines)-1], part["action"]) {
				t.Errorf("%s at %d is too long, or does not end with %q:\n%s", piece, budget, part["action"], brief)
			}
			for _, fact := range facts {
				if _, words, _ := strings.Cut(fact, ": "); slices.ContainsFunc(lines, holdsAll(strings.Split(words, " & "))) {
					found[budget]++
				} else if budget >= 1000 {
					t.Logf("%s at %d lacks %s", filepath.Base(piece), budget, fact)
				}
			}
		}
	}
	for _, budget := range budgets {
		t.Logf("%d tokens: %d of %d facts (%.0f%%)", budget, found[budget], total, 100*float64(found[budget])/float64(total))
	}
	if len(pieces) != 10 || 100*found[1000] < 95*total {
		t.Errorf("%d pieces gave %d of %d facts at 1,000 tokens; want ten, and 95%%", len(pieces), found[1000], total)
	}
}

func holdsAll(words []string) func(string) bool {
	return func(line string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(line, word) })
	}
}
