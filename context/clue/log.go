package clue

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Entry is one run found in a terminal log.
type Entry struct {
	Command string // as typed, or the runner's name when the log shows no prompt
	Report  Report
}

// prompt matches "$ cmd", "me@host:~/dir$ cmd", "(venv) [me@host dir]# cmd",
// "me@host dir % cmd", "❯ cmd" and "PS C:\dir> cmd".
var prompt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\([\w.-]+\) )?(?:[$%❯]|\S+[$#]|\[?[\w.-]+@[\w.-]+[: ][^$#%]*[$#%]|PS [^>]+>) +(\S.*)`)
})

// Log returns the last result of each command in a terminal log, newest first.
// Commands whose output says neither pass nor fail are left out.
func Log(log string) []Entry {
	var (
		entries []Entry
		command string
		s       = new(Scanner)
	)
	finish := func() {
		if r := s.Report(); r.Verdict != Unknown {
			name := cmp.Or(command, r.Tool, "a command")
			entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Command == name })
			entries = append(entries, Entry{name, r})
		}
		s = new(Scanner)
	}
	for line := range strings.Lines(log) {
		shown := strings.TrimRight(line, "\r\n")
		shown = shown[strings.LastIndexByte(shown, '\r')+1:]
		if strings.ContainsAny(shown, "$%❯#>") {
			if m := prompt().FindStringSubmatch(plain([]byte(shown[:min(len(shown), maxLine)]))); m != nil {
				finish()
				command = strings.TrimSpace(m[1])
				continue
			}
		}
		_, _ = s.Write([]byte(line))
		if s.ended && command == "" {
			finish()
		}
	}
	finish()
	slices.Reverse(entries)
	return entries
}
