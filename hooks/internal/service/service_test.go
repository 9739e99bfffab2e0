package service

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"
	"testing"
)

func decode[T any](t *testing.T, s *Service, job Job) T {
	t.Helper()
	definition, err := s.Definition(job)
	if err != nil {
		t.Fatal(err)
	}
	decoder := xml.NewDecoder(strings.NewReader(definition))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var document T
	if err := decoder.Decode(&document); err != nil {
		t.Fatalf("%v in\n%s", err, definition)
	}
	return document
}

func TestUnitKeepsAPathOneWord(t *testing.T) {
	job := Job{Program: "/opt/my tools/100%/git-checkpoint", Args: []string{"/a \"b\"\\ $HOME %h\nExecStart=é"}}
	got, err := systemd("/home/u", "/p").Definition(job)
	want := `ExecStart="/opt/my tools/100%%/git-checkpoint" "/a \"b\"\\ $$HOME %%h\x0aExecStart=\xc3\xa9"` + "\n"
	if err != nil || !strings.Contains(got, want) {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestLaunchAgentKeepsAPathAsText(t *testing.T) {
	job := Job{Program: "/bin/git-checkpoint", Args: []string{"start", "/R&D </string> é"}}
	got := decode[struct {
		Args []string `xml:"dict>array>string"`
	}](t, launchd("/Users/u", "/p"), job)
	if want := append([]string{job.Program}, job.Args...); !slices.Equal(got.Args, want) {
		t.Errorf("got %q, want %q", got.Args, want)
	}
}

func TestLogonTaskKeepsAPathOneArgument(t *testing.T) {
	got := decode[struct {
		Arguments string `xml:"Actions>Exec>Arguments"`
	}](t, logonTask(`C:\Users\u`, `D:\`), Job{Program: `C:\x.exe`, Args: []string{`C:\R&D é`, `D:\`}})
	if want := `"C:\R&D é" "D:\\" --background`; got.Arguments != want {
		t.Errorf("got %s, want %s", got.Arguments, want)
	}
}

func TestWorktreesOfOneNameGetDifferentServices(t *testing.T) {
	a, b := label("/a/My App!"), label("/b/My App!")
	if a == b || !strings.HasPrefix(a, "my-app-") {
		t.Errorf("got %q and %q", a, b)
	}
}
