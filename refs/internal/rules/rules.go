// Package rules matches paths against lists of patterns in gitignore syntax.
package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// Verdict is what a list says of a path.
type Verdict = gitignore.MatchResult

// The verdicts.
const (
	Silent  = gitignore.NoMatch
	Exclude = gitignore.Exclude
	Include = gitignore.Include
)

// List is a list of patterns, of which the last that matches decides.
type List struct {
	patterns []pattern
	fold     bool
}

type pattern struct {
	gitignore.Pattern
	parts    []string // of a pattern that is tied to the top folder
	anywhere bool     // starts with **/
	include  bool
}

// Parse reads the lines of an ignore file. With fold, case does not matter.
func Parse(lines []string, fold bool) List {
	list := List{fold: fold}
	for _, line := range lines {
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		line = strings.ReplaceAll(list.normal(line), "[!", "[^") // go-git knows only the second form
		body, include := strings.CutPrefix(line, "!")
		body = strings.TrimSuffix(strings.TrimRight(body, " "), "/")
		p := pattern{Pattern: gitignore.ParsePattern(line, nil), anywhere: strings.HasPrefix(body, "**/"), include: include}
		if strings.Contains(body, "/") && !p.anywhere {
			p.parts = strings.Split(strings.TrimPrefix(body, "/"), "/")
		}
		list.patterns = append(list.patterns, p)
	}
	return list
}

func (l List) normal(s string) string {
	if l.fold {
		return strings.ToLower(s)
	}
	return s
}

func (p pattern) match(names []string, isDir bool) Verdict {
	verdict := p.Match(names, isDir)
	// go-git tries only the first place where ** could end.
	for ; p.anywhere && verdict == Silent && len(names) > 1; names = names[1:] {
		verdict = p.Match(names[1:], isDir)
	}
	return verdict
}

// Match judges a path by its own name and by the folders above it.
func (l List) Match(name string, isDir bool) Verdict {
	return l.judge(name, func(p pattern, names []string) Verdict { return p.match(names, isDir) })
}

// MatchItself is Match without what a pattern says of the folders above the path.
func (l List) MatchItself(name string, isDir bool) Verdict {
	return l.judge(name, func(p pattern, names []string) Verdict {
		if p.parts == nil && !p.anywhere {
			return p.Match(names[len(names)-1:], isDir)
		}
		if p.match(names[:len(names)-1], true) != Silent {
			return Silent
		}
		return p.match(names, isDir)
	})
}

func (l List) judge(name string, match func(pattern, []string) Verdict) Verdict {
	if len(l.patterns) == 0 {
		return Silent
	}
	names := strings.Split(l.normal(name), "/")
	for _, p := range slices.Backward(l.patterns) {
		if verdict := match(p, names); verdict != Silent {
			return verdict
		}
	}
	return Silent
}

// Reaches reports whether a ! pattern spells out a path below the folder, so
// that it must be entered even if it is left out.
func (l List) Reaches(folder string) bool {
	names := strings.Split(l.normal(folder), "/")
	return slices.ContainsFunc(l.patterns, func(p pattern) bool {
		if !p.include {
			return false
		}
		for i, part := range p.parts {
			if part == "**" || i == len(names) {
				return true
			}
			if ok, _ := path.Match(part, names[i]); !ok {
				break
			}
		}
		return false
	})
}
