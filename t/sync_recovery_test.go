package t

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualGetsDataOutWithAgeAndGitAlone(t *testing.T) {
	t.Parallel()
	need(t, "age")
	manual, err := os.ReadFile("../docs/sync.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(manual), "### Getting the data out")
	recipes := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, 2)

	s := newSandbox(t)
	s = s.with("GIT_CHECKPOINT_IDENTITY="+s.top+"/key.txt", "key="+s.top+"/key.txt", "url="+s.top+"/priv.git")
	s.sh(`git commit -q --allow-empty -m two; git push -q; git checkpoint connect --encrypt priv; git checkpoint context set-intent 'Get it back'
		for n in 1 2; do seq 500 >>a.txt; git checkpoint save; git checkpoint push; done`)
	out := s.in("../out")
	out.sh(recipes[0][1])
	printed := out.sh(`folder=$(dirname "$PWD"/git-checkpoint/*/*.json.age)` + "\n" + recipes[1][1] + "git fsck")
	if !strings.Contains(printed, "Get it back") || out.read("recovered/a.txt") != s.read("a.txt") {
		t.Errorf("the files or the context did not come back:\n%s", printed)
	}
}
