package private

import (
	"bytes"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
)

// programFolder reports whether a folder that is left out has a name that only
// dependencies, build output or caches have. See also outputName.
func programFolder(name string) bool {
	switch name = strings.ToLower(name); name {
	case ".git", ".hg", ".svn", ".jj",
		"node_modules", "bower_components", "jspm_packages", "vendor", "deps", "_deps", "pods", "carthage", "site-packages", "elm-stuff",
		"venv", ".venv", "__pypackages__", ".eggs", ".tox", ".nox", ".pixi", ".direnv", ".devenv", ".yarn", ".pnpm-store", ".npm", ".opam", "_opam",
		"_build", ".build", "builddir", "dist-newstyle", "zig-out", "deriveddata",
		"cmakefiles", ".deps", ".libs", ".gradle", ".cxx", ".vs", ".stack-work", ".dart_tool", ".terraform", ".serverless", "cdk.out", ".aws-sam",
		".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".angular", ".expo", ".turbo", ".vite", ".nx", ".docusaurus", "_site", "storybook-static",
		"__pycache__", "cache", "caches", ".hypothesis", ".ipynb_checkpoints", ".metals", ".bloop", ".elixir_ls", ".godot",
		"coverage", "htmlcov", ".nyc_output", "test-results", "playwright-report", "generated", "__generated__":
		return true
	}
	return slices.ContainsFunc([]string{"-cache", "_cache", ".cache", ".egg-info", ".dist-info", ".dsym"}, func(end string) bool { return strings.HasSuffix(name, end) }) ||
		slices.ContainsFunc([]string{"cmake-build-", "bazel-", disk.TempPrefix}, func(start string) bool { return strings.HasPrefix(name, start) })
}

// logFolder reports whether a folder is named for logs, among which people keep diaries.
func logFolder(name string) bool {
	return strings.EqualFold(name, "log") || strings.EqualFold(name, "logs")
}

// noteFile reports whether a file is in a format for prose.
func noteFile(name string) bool {
	return slices.Contains([]string{"md", "markdown", "org", "rst", "adoc"}, strings.ToLower(extension(name)))
}

// programMark reports whether a name shows the folder that holds it to be a
// program's, or a repository of its own, which is not walked as a folder.
func programMark(name string) bool {
	switch name {
	case ".git", "CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt", ".ninja_log", "meson-private", "config.status",
		"build.ninja", ".buildinfo", "maven-status", "project.assets.json", "_next":
		return true
	}
	return false
}

// extension returns a name's, without the dot.
func extension(name string) string {
	if i := strings.LastIndexByte(name, '.'); i >= 0 {
		return name[i+1:]
	}
	return ""
}

// programFile reports whether a file is named as a program's output or scratch is.
// A build may leave tens of thousands among the sources, so it is one look-up.
func programFile(name string) bool {
	switch extension(name) {
	case "o", "obj", "a", "lib", "so", "dylib", "dll", "exe", "pdb", "lo", "la", "ko", "d", "cmd", "gch", "pch", "gcda", "gcno", "rlib", "rmeta", "hi",
		"class", "jar", "war", "pyc", "pyo", "pyd", "beam", "elc", "cmi", "cmo", "cmx", "wasm", "map", "tsbuildinfo", "whl", "egg", "gem",
		"test", "out", "prof", "profraw", "coverage", "lcov", "aux", "toc", "fls", "fdb_latexmk", "bbl", "blg",
		"log", "pid", "lock", "sock", "tmp", "swp", "swo", "swn", "cache", "eslintcache", "stylelintcache", "DS_Store":
		return true
	}
	switch name {
	case "Thumbs.db", "tags", "TAGS", "workspace.xml", "compile_commands.json", "coverage.xml", "next-env.d.ts":
		return true
	}
	return strings.HasSuffix(name, "~") || strings.HasSuffix(name, "-shm") || name[0] == '.' && (strings.HasPrefix(name, ".#") || strings.HasPrefix(name, disk.TempPrefix))
}

// programOutput reports whether a file is a compiled program, says that it was
// generated, lies beside its source, or is one that husky writes anew at each package install.
func programOutput(file string) bool {
	if strings.HasSuffix(path.Dir(filepath.ToSlash(file)), "/.husky/_") {
		return true
	}
	for end, sources := range map[string][]string{".d.ts": {".ts", ".tsx"}, ".js": {".ts", ".tsx", ".coffee"}, ".css": {".scss", ".sass", ".less"}, ".pdf": {".tex"}} {
		stem, ok := strings.CutSuffix(file, end)
		if ok && slices.ContainsFunc(sources, func(source string) bool { return disk.Exists(stem + source) }) {
			return true
		}
	}
	var head []byte
	_ = worktree.Read(file, func(_ int64, content io.Reader) (err error) { // one that cannot be read is named later
		head, err = io.ReadAll(io.LimitReader(content, 256))
		return err
	})
	if path.Base(path.Dir(filepath.ToSlash(file))) == ".opencode" && opencodeOutput(filepath.Base(file), string(bytes.Join(bytes.Fields(head), nil))) {
		return true
	}
	magic := string(head[:min(len(head), 4)])
	return slices.Contains([]string{"\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "MZ\x90\x00"}, magic) || path.Ext(file) != "" &&
		(bytes.Contains(head, []byte("@generated")) || bytes.Contains(head, []byte("DO NOT EDIT")) && bytes.Contains(bytes.ToLower(head), []byte("generated")))
}

// opencodeOutput reports whether a file, by its start without spaces, is as opencode 1
// writes it when it finds a project's folder of plugins.
func opencodeOutput(name, head string) bool {
	return name == "package-lock.json" || name == ".gitignore" && head == "node_modulespackage.jsonpackage-lock.jsonbun.lock.gitignore" ||
		name == "package.json" && strings.HasPrefix(head, `{"dependencies":{"@opencode-ai/plugin":`) && !strings.Contains(head, ",")
}
