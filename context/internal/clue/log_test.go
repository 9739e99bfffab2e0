package clue

import (
	"strings"
	"testing"
)

// The first four follow what bash, zsh and fish draw under script(1).
func TestCommandsAreReadAsTheyWereTyped(t *testing.T) {
	for name, line := range map[string]string{
		"bash, corrected":  "\x1b[?2004l\r\x1b[?2004hme@box:~/py$ pytesx\b\x1b[Kt -x",
		"bash, after npm":  "⠙\x1b[1G\x1b[0K\x1b[?2004hme@box:~/py$ pytest -x",
		"zsh":              "\x1b[1m\x1b[7m%\x1b[27m\x1b[0m      \r \r\r\x1b[0m\x1b[Jbox% \x1b[K\x1b[?1h\x1b=\x1b[?2004hp\bpytesx\b \bt -x\x1b[?1l\x1b>",
		"fish":             "\x1b]0;~/py\a\x1b[30m\x1b(B\x1b[m\r\x1b[92mme\x1b(B\x1b[m@box ~/py [1]> \x1b[K\r\x1b[17Cpytest \r\x1b[24C-x\r\x1b[26C\x1b[9D\x1b[34mpytest\x1b[m -x\r\x1b[26C",
		"from the history": "$ ls -l\r\x1b[C\x1b[Cgo vet ./... -x\r\x1b[2C\x1b[6Ppytest",
		"inserted":         "$ test -x\x1b[7D\x1b[2@py",
		"wrapped":          "me@box:~/a/long/folder$ pyt \rest -x",
		"oh-my-zsh":        "➜  py git:(main) ✗ pytest -x",
		"PowerShell":       `PS C:\py> pytest -x`,
	} {
		if got := typed(line); got != "pytest -x" {
			t.Errorf("%s: got %q", name, got)
		}
	}
	for _, line := range []string{"100% done", "# shop/cart", "> shop@1.0.0 test", " ❯ cart.test.js:4:1", "  ➜  Local: here", "> 4 | expect(x)"} {
		if got := typed(line); got != "" {
			t.Errorf("%q was taken for the command %q", line, got)
		}
	}
}

func TestASilentRerunClearsAFailure(t *testing.T) {
	broken := "$ go build\n" + recorded(t, "go-build")
	if before, after := Log(broken), Log(broken+"$ go build\n$ ls\n"); len(before) != 1 || len(after) != 0 {
		t.Errorf("got %v, then %v", before, after)
	}
}

func FuzzDraw(f *testing.F) {
	f.Add("a\x1b[3Cb\b\x1b[2@\x1b[9P\x1b]0;t\a\x1b(B\x1b[-4G\x1b[1K")
	f.Fuzz(func(t *testing.T, line string) {
		if got := plain([]byte(line)); strings.ContainsAny(got, "\x1b\r\b") || len(got) > len(line)+2*maxLine {
			t.Errorf("%q gave %q", line, got)
		}
	})
}
