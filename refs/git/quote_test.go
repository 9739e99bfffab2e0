package git

import (
	"strings"
	"testing"
	"unicode"
)

func FuzzQuote(f *testing.F) {
	for _, seed := range []string{"", "plain", " a", `"a"`, "a\nb\\", "\xff\x1b[0m", "é\u202e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, path string) {
		quoted := Quote(path)
		if back, err := Unquote(strings.TrimSpace(quoted)); err != nil || back != path {
			t.Fatalf("%q came back as %q, %v", path, back, err)
		}
		if strings.ContainsFunc(quoted, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q is not plain text", quoted)
		}
	})
}
