// Package rules matches paths against lists of patterns in gitignore syntax.
// go-git's matcher differs from git's on ** and [!a], and so would let in files
// that the user has ruled out.
package rules

import (
	"path"
	"slices"
	"strings"
)

// Verdict is what a list says of a path.
type Verdict int

// The verdicts.
const (
	Silent Verdict = iota
	Exclude
	Include
)

// List is a list of patterns, of which the last that matches decides.
type List struct {
	patterns []pattern
	fold     bool
}

type pattern struct {
	parts   []string // from the top folder; the first is ** if it may start anywhere
	folders bool     // matches only folders
	verdict Verdict
}

const anyDepth = "**"

// Parse reads the lines of an ignore file. With fold, case does not matter.
func Parse(lines []string, fold bool) List {
	list := List{fold: fold}
	for _, line := range lines {
		body := strings.TrimRight(line, " ")
		if body == "" || line[0] == '#' {
			continue
		}
		if strings.HasSuffix(body, `\`) && body != line {
			body += " "
		}
		p := pattern{verdict: Exclude}
		if body[0] == '!' {
			body, p.verdict = body[1:], Include
		}
		body, p.folders = strings.CutSuffix(strings.ReplaceAll(list.normal(body), "[!", "[^"), "/")
		if !strings.Contains(body, "/") {
			body = anyDepth + "/" + body
		}
		p.parts = strings.Split(strings.TrimPrefix(body, "/"), "/")
		if p.parts[len(p.parts)-1] == anyDepth { // all inside a folder, but not the folder
			p.parts = append(p.parts, "*")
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

// matches goes back only to the last **, so no pattern can make it slow.
func (p pattern) matches(names []string, isDir bool) bool {
	if p.folders && !isDir {
		return false
	}
	part, lastPart, lastName := 0, -1, 0
	for name := 0; name < len(names); {
		switch {
		case part < len(p.parts) && p.parts[part] == anyDepth:
			part++
			lastPart, lastName = part, name
		case part < len(p.parts) && matchName(p.parts[part], names[name]):
			part, name = part+1, name+1
		case lastPart >= 0:
			lastName++
			part, name = lastPart, lastName
		default:
			return false
		}
	}
	return part == len(p.parts)
}

func matchName(glob, name string) bool {
	ok, _ := path.Match(glob, name) // a malformed one matches nothing, as in git
	return ok
}

// Match judges a path by its own name and by the folders above it. Unlike in
// git, a later ! pattern brings back a path whose folder is left out.
func (l List) Match(name string, isDir bool) Verdict {
	return l.judge(name, func(p pattern, names []string) bool {
		for depth := 1; depth < len(names); depth++ {
			if p.matches(names[:depth], true) {
				return true
			}
		}
		return p.matches(names, isDir)
	})
}

// MatchItself is Match without what a pattern says of the folders above the path.
func (l List) MatchItself(name string, isDir bool) Verdict {
	return l.judge(name, func(p pattern, names []string) bool { return p.matches(names, isDir) })
}

func (l List) judge(name string, match func(pattern, []string) bool) Verdict {
	if len(l.patterns) == 0 {
		return Silent
	}
	names := strings.Split(l.normal(name), "/")
	for _, p := range slices.Backward(l.patterns) {
		if match(p, names) {
			return p.verdict
		}
	}
	return Silent
}

// Reaches reports whether a ! pattern spells out a path below the folder, so
// that it must be entered even if it is left out.
func (l List) Reaches(folder string) bool {
	names := strings.Split(l.normal(folder), "/")
	return slices.ContainsFunc(l.patterns, func(p pattern) bool {
		if p.verdict != Include || p.parts[0] == anyDepth {
			return false
		}
		for i, part := range p.parts {
			if part == anyDepth || i == len(names) {
				return true
			}
			if !matchName(part, names[i]) {
				break
			}
		}
		return false
	})
}
