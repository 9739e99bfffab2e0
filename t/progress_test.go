//go:build unix

package t

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// Each command is held up, at a named pipe, until its step shows.
func TestASlowStepShowsAndIsWipedBeforeOutput(t *testing.T) {
	t.Parallel()
	const wait = `if [ -p "$T/gate" ]; then cat "$T/gate"; fi; `
	for step, args := range map[string][]string{
		`Saving\.\.\.`:                {"run", "echo", "spoke"},
		`(?s)began.*Trying \w+\.\.\.`: {"bisect", "sh", "-c", "echo began; " + wait + "echo spoke; grep -q v1 a.txt"},
	} {
		t.Run(args[0], func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t).with("TERM=dumb")
			s.write("a.txt", "v2\n")
			s.run("sh", "-c", `mkfifo "$T/gate"`)
			if args[0] == "run" {
				s.write(".gitattributes", "a.txt filter=slow\n")
				s.git("config", "filter.slow.clean", wait+"cat")
			}
			cmd := s.command("git-checkpoint", args...)
			terminal, err := pty.Start(cmd)
			s.check(err)
			defer terminal.Close()
			open := func() { s.try("sh", "-c", `mv "$T/gate" "$T/open" && : >"$T/open"`) }
			giveUp := time.AfterFunc(30*time.Second, open)
			var shown bytes.Buffer
			for want := regexp.MustCompile(step); !want.Match(shown.Bytes()); {
				if _, err := io.CopyN(&shown, terminal, 1); err != nil {
					t.Fatalf("no progress in %q", &shown)
				}
			}
			giveUp.Stop()
			open()
			_, _ = io.Copy(&shown, terminal) // Linux ends it with an error
			s.check(cmd.Wait())
			if !strings.Contains(shown.String(), " \rspoke\r\n") {
				t.Errorf("the step was not wiped: %q", &shown)
			}
		})
	}
}
