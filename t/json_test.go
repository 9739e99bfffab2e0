package t

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// commandsOf asks the binary for every command below path.
func commandsOf(s *sandbox, path ...string) [][]string {
	var all [][]string
	for line := range strings.Lines(s.ck(append([]string{"__complete", "--", "help"}, path...)...)) {
		name, _, _ := strings.Cut(strings.TrimSpace(line), "\t")
		sub := append(slices.Clone(path), name)
		if below := commandsOf(s, sub...); below != nil {
			all = append(all, below...)
		} else {
			all = append(all, sub)
		}
	}
	return all
}

// TestEveryJSONParses runs each command that takes --json outside a repository,
// with a bad flag, and in a project with plausible arguments. Whether it works
// or fails there, stdout must be one JSON value.
func TestEveryJSONParses(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.ck("init", "--yes", "--remote", "priv")
	s.write("a.txt", "v2\n")
	s.ck("save", "-m", "second")
	outside := s.in("../outside")

	// These would take over the test, or reach the system's service manager.
	outsideOnly := []string{"start", "a2a", "service install", "context edit"}
	commands := commandsOf(s)
	// What takes the set-up apart runs last.
	for _, name := range []string{"disconnect", "uninstall"} {
		i := slices.IndexFunc(commands, func(path []string) bool { return path[0] == name })
		commands = append(slices.Delete(commands, i, i+1), []string{name})
	}
	worked := 0
	for _, path := range commands {
		help, name := s.ck(append([]string{"help"}, path...)...), strings.Join(path, " ")
		if !strings.Contains(help, "\n      --json ") {
			continue
		}
		path = append([]string{"--json"}, path...)
		args := slices.Concat(path, plausibleArguments(help))
		if checkJSON(t, s, append(path, "--no-such-flag")) {
			t.Errorf("%s took a flag that does not exist", name)
		}
		if name != "init" {
			checkJSON(t, outside, args)
		}
		if !slices.Contains(outsideOnly, name) && checkJSON(t, s, args) {
			worked++
		}
	}
	if worked < 40 {
		t.Errorf("only %d commands worked, so few results were checked", worked)
	}
}

// plausibleArguments fills in the required arguments of a command's usage line.
func plausibleArguments(help string) []string {
	usage, _, _ := strings.Cut(help, "\n")
	for optional := regexp.MustCompile(`\[[^\[\]]*\]`); optional.MatchString(usage); {
		usage = optional.ReplaceAllString(usage, "")
	}
	values := map[string]string{
		"<checkpoint>": "latest", "<path>": "a.txt", "<file>": "../file", "<command>": "true",
		"<agent>": "claude", "<dest>": "priv", "<destination>": "priv", "--": "--",
	}
	var args []string
	for _, word := range regexp.MustCompile(`<[^>]+>|--`).FindAllString(usage, -1) {
		if value, ok := values[word]; ok {
			args = append(args, value)
		} else {
			args = append(args, "word")
		}
	}
	return args
}

// checkJSON reports whether the command worked.
func checkJSON(t *testing.T, s *sandbox, args []string) bool {
	t.Helper()
	r := s.try("git-checkpoint", args...)
	var failure struct {
		Error string
		Hints []string
	}
	switch {
	case !json.Valid([]byte(r.stdout)):
		t.Errorf("%v printed no JSON:\n%s%s", args, r.stdout, r.stderr)
	case r.status == 2 || strings.Contains(r.stderr, "internal error"):
		t.Errorf("%v crashed:\n%s", args, r.stderr)
	case strings.HasPrefix(r.stdout, "null"):
		t.Errorf("%v printed null", args)
	case r.status == 129 && (json.Unmarshal([]byte(r.stdout), &failure) != nil || failure.Error == "" || failure.Hints == nil):
		t.Errorf("%v printed no JSON error:\n%s", args, r.stdout)
	}
	return r.status == 0
}
