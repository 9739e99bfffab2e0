package t

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// sandbox runs programs in a scratch folder with a scratch HOME. Its helpers
// fail the test on any error, and return stdout without its last newline.
type sandbox struct {
	t     testing.TB
	top   string // $T
	dir   string // where programs run, and where relative paths start
	home  string
	env   []string
	stdin string
}

// newSandbox returns a sandbox in $T/w, the worktree that fixtureScript makes.
func newSandbox(t testing.TB) *sandbox {
	t.Helper()
	s := emptySandbox(t)
	s.sh(fixtureScript)
	return s.in("w")
}

// emptySandbox returns a sandbox in $T, which holds only the home folder.
func emptySandbox(t testing.TB) *sandbox {
	t.Helper()
	top, err := os.MkdirTemp(scratch, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(top) }) // TestMain takes what a detached process still holds
	return (&sandbox{t: t, top: top, dir: top, env: environment(t, top)}).machine("home")
}

// in returns the sandbox in another folder, which it creates.
func (s *sandbox) in(dir string) *sandbox {
	s.t.Helper()
	c := *s
	c.dir = s.path(dir)
	s.check(os.MkdirAll(c.dir, 0o777))
	return &c
}

// machine returns the sandbox with $T/<name> as its HOME.
func (s *sandbox) machine(name string) *sandbox {
	s.t.Helper()
	vars, err := makeHome(filepath.Join(s.top, name))
	s.check(err)
	c := s.with(vars...)
	c.home = filepath.Join(s.top, name)
	return c
}

// with returns the sandbox with more NAME=value variables.
func (s *sandbox) with(vars ...string) *sandbox {
	c := *s
	c.env = slices.Concat(s.env, vars)
	return &c
}

// input returns the sandbox with text as every program's stdin.
func (s *sandbox) input(text string) *sandbox {
	c := *s
	c.stdin = text
	return &c
}

// beforeEachGit returns the sandbox with a script that runs whenever git is started.
func (s *sandbox) beforeEachGit(script string) *sandbox {
	s.check(writeFile(s.top+"/bin/git", "#!/bin/sh\nPATH=${PATH#*:}\n"+script+"\nexec git \"$@\"", 0o755))
	return s.with("PATH=" + s.top + "/bin:" + s.sh(`echo "$PATH"`))
}

// command prepares a program. "git-checkpoint" is the one under test.
func (s *sandbox) command(program string, args ...string) *exec.Cmd {
	if program == "git-checkpoint" {
		program = binary(s.t)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	if s.stdin != "" {
		cmd.Stdin = strings.NewReader(s.stdin)
	}
	return cmd
}

type result struct {
	stdout, stderr string
	status         int
}

// try runs a program that may fail.
func (s *sandbox) try(program string, args ...string) result {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.command(program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		s.check(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s *sandbox) run(program string, args ...string) string {
	s.t.Helper()
	r := s.try(program, args...)
	if r.status != 0 {
		s.t.Fatalf("%s %s: status %d\n%s%s", program, strings.Join(args, " "), r.status, r.stdout, r.stderr)
	}
	return strings.TrimSuffix(r.stdout, "\n")
}

func (s *sandbox) ck(args ...string) string {
	s.t.Helper()
	return s.run("git-checkpoint", args...)
}

func (s *sandbox) git(args ...string) string {
	s.t.Helper()
	return s.run("git", args...)
}

func (s *sandbox) sh(script string) string {
	s.t.Helper()
	return s.run("sh", "-ec", script)
}

// json runs a command of ours with --json, and decodes its result.
func (s *sandbox) json(into any, args ...string) {
	s.t.Helper()
	s.check(json.Unmarshal([]byte(s.ck(append([]string{"--json"}, args...)...)), into))
}

func (s *sandbox) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.dir, filepath.FromSlash(name))
}

// write creates a file, and the folders above it.
func (s *sandbox) write(name, content string) {
	s.t.Helper()
	s.check(writeFile(s.path(name), content, 0o644))
}

func (s *sandbox) read(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.path(name))
	s.check(err)
	return string(data)
}

func (s *sandbox) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// waitFor fails the test unless the condition comes to hold.
func (s *sandbox) waitFor(what string, holds func() bool) {
	s.t.Helper()
	if !eventually(holds) {
		s.t.Fatalf("gave up waiting for %s", what)
	}
}

func eventually(holds func() bool) bool {
	deadline := time.Now().Add(time.Minute)
	for pause := 10 * time.Millisecond; !holds(); pause = min(2*pause, 250*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
