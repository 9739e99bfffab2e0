package refs

import (
	"regexp"
	"slices"
	"strings"
)

// MatchPaths returns a test for the paths that a user's arguments name: each is
// a file, a folder, or a pattern in which, as in git, * also matches a slash.
// With no arguments every path passes.
func MatchPaths(specs []string) func(path string) bool {
	if len(specs) == 0 {
		return func(string) bool { return true }
	}
	var literals []string
	var patterns []*regexp.Regexp
	for _, spec := range specs {
		if spec = strings.TrimSuffix(spec, "/"); spec == "." {
			spec = ""
		}
		literals = append(literals, spec)
		if strings.ContainsAny(spec, "*?[") {
			if pattern, err := regexp.Compile(globToRegexp(spec)); err == nil {
				patterns = append(patterns, pattern)
			}
		}
	}
	return func(path string) bool {
		return slices.ContainsFunc(literals, func(spec string) bool { return within(path, spec) }) ||
			slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(path) })
	}
}

func globToRegexp(glob string) string {
	var b strings.Builder
	for i := 0; i < len(glob); i++ {
		switch end := strings.IndexByte(glob[i:], ']'); {
		case glob[i] == '*':
			b.WriteString(".*")
		case glob[i] == '?':
			b.WriteString(".")
		case glob[i] == '[' && end > 1:
			b.WriteString(strings.Replace(glob[i:i+end+1], "[!", "[^", 1))
			i += end
		default:
			b.WriteString(regexp.QuoteMeta(glob[i : i+1]))
		}
	}
	return "(?s)^" + b.String() + "$"
}
