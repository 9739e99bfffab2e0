package clue

import "strings"

// cutPlace splits "file.ext:line[:column][: rest]" into "file.ext:line" and the
// rest. The place is empty if s does not start with one.
func cutPlace(s string) (place, rest string) {
	word, rest, _ := strings.Cut(s, " ")
	drive := 0
	if len(word) > 2 && word[1] == ':' && (word[2] == '\\' || word[2] == '/') {
		drive = 2
	}
	file, numbers, _ := strings.Cut(word[drive:], ":")
	number, _, _ := strings.Cut(numbers, ":")
	if !isNumber(number) || !strings.Contains(file, ".") {
		return "", s
	}
	return strings.TrimPrefix(word[:drive]+file, "./") + ":" + number, strings.TrimSpace(rest)
}

// hasColumn tells a compiler's "file:line:column: text" from a logger's "file:line: text".
func hasColumn(s string) bool {
	word, _, _ := strings.Cut(s, ": ")
	return strings.Count(word, ":") >= 2 && isNumber(word[strings.LastIndexByte(word, ':')+1:])
}

func isNumber(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return s != ""
}

// isLibrary reports whether a frame lies in a runtime or a dependency.
func isLibrary(place string) bool {
	place = "/" + strings.ReplaceAll(place, `\`, "/")
	for _, mark := range []string{
		"/node_modules/", "/node:", "/site-packages/", "/dist-packages/", "/lib/python", "/rustc/", "/.cargo/",
		"/pkg/mod/", "/runtime/panic.go", "/runtime/signal_", "/runtime/asm_", "/testing/testing.go", "_testmain.go",
	} {
		if strings.Contains(place, mark) {
			return true
		}
	}
	return false
}
