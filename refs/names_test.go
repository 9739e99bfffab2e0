package refs

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

func TestEachSystemHoldsItsOwnNames(t *testing.T) {
	for want, names := range map[string][]string{
		"linux darwin windows": {"a.txt", "café", "console.log", "com10", "com", ".aux", strings.Repeat("a", 255)},
		"linux darwin":         {"a:b", `a\b`, "a?", "a\tb", "a.", "a ", "aux.c", "NUL", "con .txt", "Com1.tar.gz", "lpt²"},
		"linux":                {"caf\xe9"},
		"darwin windows":       {strings.Repeat("語", 100)},
		"":                     {strings.Repeat("a", 256)},
	} {
		for _, name := range names {
			systems := slices.DeleteFunc([]string{"linux", "darwin", "windows"}, func(system string) bool { return !holds(system, name) })
			if got := strings.Join(systems, " "); got != want {
				t.Errorf("%q is held by %q, want %q", name, got, want)
			}
		}
	}
}

func TestOnlyTheFirstOfNamesThatAreOneIsWritten(t *testing.T) {
	changes := []git.Change{{Path: "NEW", OldMode: git.ModeFile}}
	for _, path := range []string{"A", "B/x", "C", "a", "b", "b/y", "c/x", "e\u0301", "new", "\u00e9"} {
		changes = append(changes, git.Change{Path: path, NewMode: git.ModeFile})
	}
	for _, c := range []struct {
		system     string
		ignoreCase bool
		want       []string
	}{
		{"windows", true, []string{"a", "b", "c/x"}},
		{"darwin", true, []string{"a", "b", "c/x", "\u00e9"}},
		{"darwin", false, []string{"b/y", "\u00e9"}},
	} {
		if got := slices.Sorted(maps.Keys(collisions(changes, folding(c.system, c.ignoreCase)))); !slices.Equal(got, c.want) {
			t.Errorf("%s, ignoring case %v: refused %q, want %q", c.system, c.ignoreCase, got, c.want)
		}
	}
}
