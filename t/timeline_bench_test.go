package t

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// BenchmarkTimeline times revert, blame and browse over 200 checkpoints that
// each changed one file.
func BenchmarkTimeline(b *testing.B) {
	s := mediumTree.open(b)
	s.addHistory(200, mediumTree.edited)
	edit := s.editor(mediumTree.edited)
	edit()
	s.ck("save")

	// The same file has been edited since, so this needs a real merge.
	b.Run("revert", func(b *testing.B) {
		s.write(mediumTree.edited, "// a mistake\n"+s.read(mediumTree.edited))
		id := s.ck("save")
		turnAbout(b, func() {
			if content := s.read(mediumTree.edited); !strings.HasPrefix(content, "// a mistake") {
				s.write(mediumTree.edited, "// a mistake\n"+content)
			}
			edit()
		}, s.baseline(), s.ours("revert", "revert", id))
	})
	b.Run("blame", func(b *testing.B) { turnAbout(b, edit, s.baseline(), s.ours("blame", "blame", mediumTree.edited)) })
}

// BenchmarkFirstScreen times browse from its start until it has drawn the list.
func BenchmarkFirstScreen(b *testing.B) {
	for _, n := range []int{200, 5000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			s := mediumTree.open(b)
			s.addHistory(n, mediumTree.edited)
			quit := func() {}
			browse := contender{"browse", func() { quit = s.untilShown("of the long history", "browse") }}
			turnAbout(b, func() { quit(); quit = func() {} }, s.baseline(), browse)
			quit()
		})
	}
}

// untilShown runs a command of ours in a terminal until it has drawn a text.
func (s *sandbox) untilShown(text string, args ...string) (quit func()) {
	cmd := s.with("TERM=xterm-256color").command("git-checkpoint", args...)
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 50})
	s.check(err)
	for drawn, buffer := "", make([]byte, 1<<16); !strings.Contains(drawn, text); {
		n, err := terminal.Read(buffer)
		s.check(err)
		drawn += string(buffer[:n])
	}
	return func() {
		_, _ = terminal.WriteString("q")
		_, _ = io.Copy(io.Discard, terminal)
		s.check(errors.Join(cmd.Wait(), terminal.Close()))
	}
}
