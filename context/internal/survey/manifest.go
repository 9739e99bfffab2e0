package survey

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-checkpoint/git-checkpoint/context/internal/detect"
	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// A manifest that is half edited still gives what can be read of it. These parsers
// note a syntax error, and pass over a value of another type than they expect.

func parseGoMod(content string) (s source) {
	for line := range strings.Lines(content) {
		if f := strings.Fields(line); len(f) >= 2 && f[0] == "module" {
			s.Name = strings.Trim(f[1], `"`)
		}
	}
	return s
}

func parsePackageJSON(content string) source {
	var manifest struct {
		Name        string            `json:"name"`
		Description string            `json:"description"`
		Main        string            `json:"main"`
		Bin         json.RawMessage   `json:"bin"` // a path, or paths by name
		Scripts     map[string]string `json:"scripts"`
	}
	broken := 0
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(content), &manifest)); ok {
		broken = text.LineAt(content, int(syntax.Offset))
	}
	var bin string
	var bins map[string]string
	_, _ = json.Unmarshal(manifest.Bin, &bin), json.Unmarshal(manifest.Bin, &bins)
	maps.DeleteFunc(manifest.Scripts, func(_, script string) bool { return strings.Contains(script, "no test specified") })
	return source{
		Name: manifest.Name, About: manifest.Description, Targets: slices.Sorted(maps.Keys(manifest.Scripts)),
		Entries: append(slices.Sorted(maps.Values(bins)), bin, manifest.Main), BrokenAt: broken,
	}
}

// parseTOML reads Cargo.toml and pyproject.toml.
func parseTOML(content string) source {
	type about struct {
		Name        string `toml:"name"`
		Description string `toml:"description"`
	}
	var manifest struct {
		Package about `toml:"package"`
		Project about `toml:"project"`
		Tool    struct {
			Poetry about `toml:"poetry"`
		} `toml:"tool"`
	}
	_ = toml.Unmarshal([]byte(content), &manifest)
	a := cmp.Or(manifest.Package, manifest.Project, manifest.Tool.Poetry)
	s := source{Name: a.Name, About: a.Description}
	if syntax, ok := errors.AsType[*toml.DecodeError](toml.Unmarshal([]byte(content), &struct{}{})); ok {
		s.BrokenAt, _ = syntax.Position()
	}
	return s
}

// parseMakefile reads the targets that people type, from a Makefile or a justfile.
func parseMakefile(content string) (s source) {
	for line := range strings.Lines(content) {
		head, rest, isRule := strings.Cut(line, ":")
		names := strings.Fields(head)
		if !isRule || len(names) == 0 || !unicode.IsLetter(rune(line[0])) || strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") || strings.ContainsAny(head, "=$%./") {
			continue
		}
		if !slices.Contains(s.Targets, names[0]) && len(s.Targets) < maxListed {
			s.Targets = append(s.Targets, names[0])
		}
	}
	return s
}

func parseReadme(content string) source { return source{About: detect.Pitch(content)} }
