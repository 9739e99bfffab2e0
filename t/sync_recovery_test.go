package t

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// recoveryRecipes returns the manual's commands for getting the data out.
func recoveryRecipes(t *testing.T) (fromRefs, copyOut, fromPacks, restore string) {
	manual, err := os.ReadFile("../docs/sync.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "## Getting the data out")
	recipes := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, 4)
	return recipes[0][1], recipes[1][1], recipes[2][1], recipes[3][1]
}

func TestTheManualGetsDataOutWithAgeAndGitAlone(t *testing.T) {
	t.Parallel()
	need(t, "age")
	_, copyOut, fromPacks, restore := recoveryRecipes(t)
	s := newSandbox(t)
	s = s.with("GIT_CHECKPOINT_IDENTITY="+s.top+"/key.txt", "key="+s.top+"/key.txt", "url="+s.top+"/priv.git")
	s.sh(`git commit -q --allow-empty -m two; git push -q; git checkpoint connect --encrypt priv; git checkpoint context set-intent 'Get it back'
		for n in 1 2; do seq 500 >>a.txt; git checkpoint save; git checkpoint push; done`)
	out := s.in("../out")
	out.sh(copyOut)
	printed := out.sh(`folder=$(dirname "$PWD"/git-checkpoint/*/*.json.age)` + "\n" + fromPacks + restore + "git fsck")
	if !strings.Contains(printed, "Get it back") || out.read("recovered/a.txt") != s.read("a.txt") {
		t.Errorf("the files or the context did not come back:\n%s", printed)
	}
}
