package private

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/rules"
	"github.com/git-checkpoint/git-checkpoint/refs/recognise"
)

// outputName reports whether a folder has a name that builds use, and people too.
func outputName(name string) bool {
	switch strings.ToLower(name) {
	case "build", "dist", "out", "target", "bin", "obj", "debug", "release", "x64":
		return true
	}
	return false
}

// InOutput reports whether a file lies below a folder that has such a name.
func InOutput(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), outputName)
}

// buildTools is the kinds of build tool that have a manifest beside a folder.
type buildTools struct{ any, web, maven, visualStudio bool }

func toolsBeside(root, folder string) (t buildTools) {
	entries, _ := disk.ReadSome(filepath.Join(root, filepath.FromSlash(path.Dir(folder))), MaxCrowd) // without them there is no evidence
	for _, e := range entries {
		switch e.Name() {
		case "package.json", "tsconfig.json", "deno.json":
			t.web = true
		case "pom.xml", "build.sbt", "project.clj":
			t.maven = true
		case "Makefile", "CMakeLists.txt", "meson.build", "go.mod", "Cargo.toml", "pyproject.toml", "setup.py", "build.gradle", "build.gradle.kts", "pubspec.yaml":
			t.any = true
		}
		switch extension(e.Name()) {
		case "csproj", "fsproj", "vbproj", "vcxproj", "sln":
			t.visualStudio = true
		}
	}
	t.any = t.any || t.web || t.maven || t.visualStudio
	return t
}

// filled reports whether there is evidence that a build made all of a folder.
func (t buildTools) filled(root, folder string) bool {
	switch strings.ToLower(path.Base(folder)) {
	case "target":
		if t.maven {
			return true
		}
	case "bin", "obj", "debug", "release", "x64":
		if t.visualStudio {
			return true
		}
	}
	return recognise.MadeByProgram(root, folder, rules.Parse(nil, false))
}

// write reports whether a file is of a kind that the tools put in their output.
func (t buildTools) write(name string) bool {
	switch extension(name) {
	case "js", "mjs", "cjs", "ts", "mts", "cts", "css", "html", "json", "ico", "png", "jpg", "svg", "webp", "woff", "woff2", "ttf", "webmanifest", "asar",
		"jpeg", "gif", "avif", "otf", "eot", "br":
		return t.web
	case "txt", "xml":
		return t.web && (strings.HasSuffix(name, ".LICENSE.txt") || strings.HasPrefix(name, "sitemap") || name == "robots.txt" || name == "3rdpartylicenses.txt")
	case "gz", "tgz", "xz", "zip", "deb", "rpm", "dmg", "msi", "apk", "vsix", "elf", "hex", "bin":
		return t.any
	}
	return false
}
