package recognise

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/rules"
	"github.com/git-checkpoint/git-checkpoint/refs/lazy"
)

// suspect is a path that is named as a program's work often is. Its evidence lies
// beside it or near its top, so a large folder is never walked.
type suspect struct{ root, path string }

// manyNames is more packages than anyone writes by hand.
const manyNames = 50

func (s suspect) isOutputFolder() bool {
	if s.inside("CACHEDIR.TAG", "pyvenv.cfg") {
		return true
	}
	switch strings.ToLower(path.Base(s.path)) {
	case "node_modules":
		return s.inside(".package-lock.json", ".yarn-integrity", ".yarn-state.yml", ".modules.yaml", ".bin") ||
			!s.amongTests() && (s.beside("package.json", "deno.json") || s.holdsPackages())
	case "venv", ".venv":
		return s.inside("conda-meta") || s.inside("bin/activate", "Scripts/activate") && s.inside("bin/python", "Scripts/python.exe")
	case "__pycache__":
		return s.holdsOnly("*.py[co]", "*.pyc.[0-9]*", "*.nb[ci]")
	case "dist":
		return s.beside("pyproject.toml", "setup.py") && s.holdsOnly("*.whl", "*.tar.gz", "*.egg", ".gitignore") ||
			s.inside("artifacts.json") && s.beside(".goreleaser.yaml", ".goreleaser.yml") ||
			s.says("package.json", `"build":`) && s.holdsBundle() && (s.says("tsconfig.json", `"outDir":"dist`, `"outDir":"./dist`) ||
				s.says("package.json", "dist", "vite", "webpack", "parcel", "tsup", "astro", "vue-cli", `"ngbuild`))
	case "build":
		return s.inside("CMakeCache.txt", "meson-private", ".ninja_log", "config.status", ".last_build_id") ||
			s.beside("pyproject.toml", "setup.py") && s.holdsOnly("lib", "lib.*-*", "bdist.*", "temp.*-*", "scripts-*") && s.holds("*.*-*") ||
			s.beside("build.gradle", "build.gradle.kts") && s.holdsOnly("classes", "distributions", "generated", "intermediates",
				"jacoco", "kotlin", "libs", "outputs", "reports", "resources", "scripts", "test-results", "tmp") && s.inside("tmp", "classes") ||
			(s.inside("asset-manifest.json") || s.says("tsconfig.json", `"outDir":"build`, `"outDir":"./build`)) && s.holdsBundle()
	}
	return false
}

// holdsPackages reports whether a package manager seems to have filled the folder.
func (s suspect) holdsPackages() bool {
	names, packages := s.names(), 0
	for _, name := range names {
		if s.inside(name + "/package.json") {
			packages++
		}
	}
	return len(names) >= manyNames || packages >= 3
}

// holdsBundle reports whether all that a short look into the folder and those below it
// shows is of a kind that a build for the web writes.
func (s suspect) holdsBundle() bool {
	const mostFolders, mostNames = 50, 200
	if !s.holds("*.js", "*.[cm]js", "*.html", "assets", "cjs", "esm") {
		return false
	}
	for queue, i := []string{s.path}, 0; i < min(len(queue), mostFolders); i++ {
		most := mostNames
		if i == 0 {
			most = -1
		}
		entries, _ := disk.ReadSome(s.at(queue[i]), most) // what cannot be read cannot be saved
		for _, entry := range entries {
			if entry.IsDir() {
				queue = append(queue, queue[i]+"/"+entry.Name())
			} else if !isBundled(entry.Name()) {
				return false
			}
		}
	}
	return true
}

func isBundled(name string) bool {
	switch path.Ext(name) {
	case ".js", ".cjs", ".mjs", ".map", ".tsbuildinfo", ".css", ".html", ".json", ".wasm", ".webmanifest", ".DS_Store", ".gz", ".br",
		".ico", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".woff", ".woff2", ".ttf", ".otf", ".eot":
		return true
	}
	return matchesAny(name, "*.d.ts", "*.d.[cm]ts", "robots.txt", "*.LICENSE.txt")
}

// logLine finds a time of day with seconds, or a level, near the start of a line.
var logLine = lazy.Regexp(`(?m)^.{0,60}?(?:(\d\d:\d\d):\d\d|\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|"level":).*`)

// programsLine finds what a person's diary lacks: a level, or a fraction of a second.
var programsLine = lazy.Regexp(`\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|"level":|:\d\d[.,]\d{3}`)

func (s suspect) isLog() bool {
	name := path.Base(s.path)
	if s.amongTests() {
		return false
	}
	if matchesAny(name, "*-debug.log", "yarn-error.log", "hs_err_pid*.log") || s.beside(strings.TrimSuffix(name, ".log")+".tex") {
		return true
	}
	head := strings.TrimSpace(s.head(s.path, 1024))
	lines, minutes, marked := logLine().FindAllStringSubmatch(head, -1), map[string]bool{}, 0
	for _, line := range lines {
		if minutes[line[1]] = true; programsLine().MatchString(line[0]) {
			marked++
		}
	}
	// A program writes its lines in bursts, and a person's lie minutes apart.
	return 2*len(lines) > strings.Count(head, "\n")+1 && (2*marked > len(lines) || 2*len(minutes) <= len(lines))
}

// amongTests reports whether the path is where people put samples of a program's work.
func (s suspect) amongTests() bool {
	return slices.ContainsFunc(strings.Split(path.Dir(s.path), "/"), func(folder string) bool {
		return matchesAny(folder, "testdata", "*fixture*", "test", "tests", "__tests__", "spec", "samples")
	})
}

func (s suspect) at(name string) string { return filepath.Join(s.root, filepath.FromSlash(name)) }

func (s suspect) anyIn(folder string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return disk.Exists(s.at(folder + "/" + name)) })
}

func (s suspect) inside(names ...string) bool { return s.anyIn(s.path, names) }

func (s suspect) beside(names ...string) bool { return s.anyIn(path.Dir(s.path), names) }

// says reports whether a manifest beside the path holds one of the texts, spacing aside.
func (s suspect) says(manifest string, texts ...string) bool {
	said := strings.Join(strings.Fields(s.head(path.Dir(s.path)+"/"+manifest, 64<<10)), "")
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(said, text) })
}

func (s suspect) head(name string, size int64) string {
	data, _ := disk.ReadHead(s.at(name), size)
	return string(data)
}

func (s suspect) names() []string {
	dir, err := disk.Open(s.at(s.path))
	if err != nil {
		return nil
	}
	defer func() { _ = dir.Close() }()
	names, _ := dir.Readdirnames(-1)
	return names
}

func (s suspect) holds(globs ...string) bool {
	return slices.ContainsFunc(s.names(), func(name string) bool { return matchesAny(name, globs...) })
}

func (s suspect) holdsOnly(globs ...string) bool {
	names := s.names()
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !matchesAny(name, globs...) })
}

func matchesAny(name string, globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return rules.Glob(glob, name) })
}
