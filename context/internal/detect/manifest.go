package detect

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// manifest is what a package's own file says of it.
type manifest struct {
	name, description string
	language          string
	runtime, version  string // what it needs to run, such as "Node.js" and ">=20"
	dependencies      []string
}

const (
	weightDeclared  = 0.9
	maxDependencies = 1000
)

func (e *Evidence) readManifests(root []string) {
	for _, format := range []struct {
		file  string
		parse func(string) (manifest, error)
	}{{"package.json", parseNode}, {"pyproject.toml", parsePython}, {"Cargo.toml", parseCargo}, {"go.mod", parseGo}} {
		for _, file := range named(root, format.file) {
			s, ok := e.read(file)
			if !ok || strings.TrimSpace(s) == "" {
				continue
			}
			m, err := format.parse(s)
			if err != nil {
				e.skip(file, "malformed: "+err.Error())
				continue
			}
			e.claimManifest(file, s, m)
			if m.language == "Go" {
				e.claimPackageComment(root, m.name)
			}
		}
	}
	e.claimPackageManager(root)
}

func (e *Evidence) claimManifest(file, s string, m manifest) {
	e.names = append(e.names, m.name, path.Base(m.name))
	if description := plain(m.description); isGoal(description) && !isName(description, e.names) && !mostlyLinks(m.description) {
		if len(description) > maxFact {
			description = firstSentence(description)
		}
		line := lineOf(s, "description")
		e.add(claim{kind: memory.KindIntent, text: description, weight: weightDescription, witness: file, source: at(file, line)})
		e.excerpts = append(e.excerpts, excerpt{source: file, first: line, text: "description: " + description})
	}
	if m.version != "" && m.version != "*" {
		e.add(claim{
			kind: memory.KindConstraint, text: "Must work with " + m.runtime + " " + m.version,
			weight: weightDeclared, witness: file, source: at(file, lineOf(s, strings.TrimSuffix(m.version, " or newer"))),
		})
	}
	var known []string
	for _, dependency := range m.dependencies[:min(len(m.dependencies), maxDependencies)] {
		e.needs[dependency] = at(file, lineOf(s, dependency))
		if name := notable(dependency); name != "" && !slices.Contains(known, name) {
			known = append(known, name)
		}
	}
	stack := m.language
	if slices.Sort(known); len(known) > 0 {
		stack += ", with " + strings.Join(known[:min(len(known), 8)], ", ")
	}
	e.add(claim{kind: memory.KindStack, text: stack, weight: weightDeclared, witness: file, source: at(file, 1)})
}

// claimPackageManager goes by the lock file. Two of one language contradict each other.
func (e *Evidence) claimPackageManager(root []string) {
	for _, rivals := range [][][2]string{
		{{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "Yarn"}, {"bun.lock", "Bun"}, {"bun.lockb", "Bun"}, {"package-lock.json", "npm"}},
		{{"uv.lock", "uv"}, {"poetry.lock", "Poetry"}, {"pdm.lock", "PDM"}, {"Pipfile.lock", "Pipenv"}},
	} {
		rivals = slices.DeleteFunc(rivals, func(lock [2]string) bool { return !slices.Contains(root, lock[0]) })
		for _, lock := range rivals {
			for _, other := range rivals {
				e.add(claim{
					kind: memory.KindStack, text: "Packages are managed with " + lock[1],
					weight: weightDeclared, witness: other[0], source: other[0], against: other[1] != lock[1],
				})
			}
		}
	}
}

// checkJSON says where s stops being JSON.
func checkJSON(s string) error {
	var value json.RawMessage
	err := json.Unmarshal([]byte(s), &value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d: %w", text.LineAt(s, int(syntax.Offset)), err)
	}
	return err
}

func parseNode(s string) (manifest, error) {
	if err := checkJSON(s); err != nil {
		return manifest{}, err
	}
	file := gjson.Parse(s)
	if !file.IsObject() {
		return manifest{}, errors.New("not a JSON object")
	}
	m := manifest{
		name: file.Get("name").Str, description: file.Get("description").Str,
		language: "JavaScript", runtime: "Node.js", version: file.Get("engines.node").Str,
	}
	for _, list := range []string{"dependencies", "devDependencies"} {
		m.dependencies = append(m.dependencies, slices.Sorted(maps.Keys(file.Get(list).Map()))...)
	}
	if slices.Contains(m.dependencies, "typescript") {
		m.language = "TypeScript"
	}
	return m, nil
}

// parseTOML gives a TOML file as JSON, in which a key of any type can be looked up.
func parseTOML(s string) (gjson.Result, error) {
	var tree map[string]any
	err := toml.Unmarshal([]byte(s), &tree)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(syntax.Error(), "toml: "))
	}
	if err != nil {
		return gjson.Result{}, err
	}
	data, err := json.Marshal(tree)
	return gjson.ParseBytes(data), err
}

// either returns the first of the paths that leads to a string.
func either(value gjson.Result, paths ...string) string {
	for _, p := range paths {
		if s := value.Get(p).Str; s != "" {
			return s
		}
	}
	return ""
}

var requirementName = pattern(`^[\w.-]+`)

func parsePython(s string) (manifest, error) {
	file, err := parseTOML(s)
	m := manifest{
		name:        either(file, "project.name", "tool.poetry.name"),
		description: either(file, "project.description", "tool.poetry.description"),
		version:     either(file, "project.requires-python", "tool.poetry.dependencies.python"),
		language:    "Python", runtime: "Python",
		dependencies: slices.Sorted(maps.Keys(file.Get("tool.poetry.dependencies").Map())),
	}
	for _, requirement := range file.Get("project.dependencies").Array() {
		m.dependencies = append(m.dependencies, strings.ToLower(requirementName().FindString(requirement.Str)))
	}
	return m, err
}

func parseCargo(s string) (manifest, error) {
	file, err := parseTOML(s)
	m := manifest{
		name:        either(file, "package.name"),
		description: either(file, "package.description", "workspace.package.description"),
		version:     orNewer(either(file, "package.rust-version", "workspace.package.rust-version")),
		language:    "Rust", runtime: "Rust",
	}
	for _, table := range []string{"dependencies", "workspace.dependencies"} {
		m.dependencies = append(m.dependencies, slices.Sorted(maps.Keys(file.Get(table).Map()))...)
	}
	return m, err
}

var majorVersion = pattern(`/v\d+$`)

func parseGo(s string) (manifest, error) {
	m := manifest{language: "Go", runtime: "Go"}
	var group string
	for line := range strings.Lines(s) {
		code, comment, _ := strings.Cut(line, "//")
		fields := strings.Fields(strings.NewReplacer("(", " ( ", `"`, "").Replace(code))
		if group != "" {
			fields = append([]string{group}, fields...)
		}
		switch {
		case len(fields) < 2:
		case fields[len(fields)-1] == ")":
			group = ""
		case fields[1] == "(":
			group = fields[0]
		case fields[0] == "module":
			m.name = path.Base(majorVersion().ReplaceAllString(fields[1], ""))
		case fields[0] == "go":
			m.version = orNewer(fields[1])
		case fields[0] == "require" && !strings.Contains(comment, "indirect"):
			m.dependencies = append(m.dependencies, majorVersion().ReplaceAllString(fields[1], ""))
		}
	}
	if m.name == "" {
		return m, errors.New("no module line")
	}
	return m, nil
}

func orNewer(version string) string {
	if version == "" {
		return ""
	}
	return version + " or newer"
}

var packageComment = pattern(`(?ms)^(?://[ \t]?|/\*\s*)((?:Package|Command) \w+ .*?)(?:\n//\s*\n|\n\n|\*/|\npackage )`)

// claimPackageComment takes the goal of a Go module from its top package.
func (e *Evidence) claimPackageComment(root []string, name string) {
	for _, file := range named(root, "doc.go", strings.TrimPrefix(name, "go-")+".go", "main.go") {
		s, _ := e.read(file)
		if m := packageComment().FindStringSubmatch(s); m != nil {
			sentence := firstSentence(text.Line(strings.ReplaceAll(m[1], "\n//", " ")))
			if isGoal(sentence) && strings.HasSuffix(sentence, ".") && !strings.HasPrefix(sentence, "Package main ") {
				e.add(claim{kind: memory.KindIntent, text: sentence, weight: weightDescription, witness: file, source: at(file, lineOf(s, m[1]))})
				return
			}
		}
	}
}
