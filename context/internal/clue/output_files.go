package clue

import (
	"path"
	"slices"
	"strings"
)

// NamedAsOutput reports whether a file is named as the reports and programs are that a check leaves.
func NamedAsOutput(file string) bool {
	endings := []string{"", ".log", ".out", ".xml", ".lcov", ".prof", ".test", ".exe", ".o", ".pyc", ".tsbuildinfo", ".eslintcache"}
	return slices.Contains(endings, path.Ext(file)) || strings.Contains(file, "coverage") || strings.Contains(file, "report")
}
