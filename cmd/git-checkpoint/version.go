package main

import (
	"cmp"
	"context"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is set by the linker in a release build.
var release string

var versionCmd = command{
	name:     "version",
	summary:  "Print the version",
	examples: []string{"git checkpoint version"},
	group:    groupSetup,
	bind: noFlags(func(_ context.Context, e *env, _ []string) error {
		v := versionJSON{version(), runtime.Version(), runtime.GOOS, runtime.GOARCH}
		return e.report(v, func() { e.printf("git-checkpoint version %s\n", v.Version) })
	}),
}

type versionJSON struct {
	Version string `json:"version"`
	Go      string `json:"go"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
}

// version returns the release, else what the go command recorded.
func version() string {
	built := ""
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		built = info.Main.Version
	}
	return strings.TrimPrefix(cmp.Or(release, built, "devel"), "v")
}
