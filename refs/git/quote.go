package git

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote returns path as git shows it with core.quotePath off: bare, or in
// double quotes with C escapes when it holds something that is not plain text.
// A path with a space at either end is quoted too, so that trimming cannot change it.
func Quote(path string) string {
	var b strings.Builder
	for rest := path; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch i := strings.IndexRune("\a\b\t\n\v\f\r\"\\", r); {
		case i >= 0:
			b.WriteString(`\` + `abtnvfr"\`[i:i+1])
		case r == utf8.RuneError || !unicode.IsPrint(r):
			for _, c := range []byte(rest[:size]) {
				fmt.Fprintf(&b, `\%03o`, c)
			}
		default:
			b.WriteRune(r)
		}
		rest = rest[size:]
	}
	if b.Len() == len(path) && strings.TrimSpace(path) == path {
		return path
	}
	return `"` + b.String() + `"`
}

// Unquote reverses Quote, and git's own quoting.
func Unquote(s string) (string, error) {
	if !strings.HasPrefix(s, `"`) {
		return s, nil
	}
	path, err := strconv.Unquote(s)
	if err != nil {
		return "", fmt.Errorf("badly quoted path %q", s)
	}
	return path, nil
}
