package clue

import (
	"cmp"
	"strings"
)

const (
	jestTool   = "jest"
	vitestTool = "vitest"
)

type jsState struct {
	file    string     // the failing file whose tests jest is listing
	vitest  bool       // in vitest's list of failures
	sharing []*Failure // tests that vitest lists above one error
}

func (s *Scanner) javascript(line string) bool {
	j := &s.js
	switch {
	case strings.HasPrefix(line, "⎯"):
		j.vitest = j.vitest || strings.Contains(line, " Failed ")
		s.endVitestError()
		if strings.Contains(line, " Unhandled ") {
			s.saw(vitestTool, Fail)
		}
	case strings.HasPrefix(line, "FAIL ") && j.vitest:
		test, _, _ := strings.Cut(strings.TrimSpace(line[5:]), " [ ")
		if s.current != nil && len(j.sharing) < maxFailures {
			j.sharing = append(j.sharing, s.current)
		}
		s.fail(vitestTool, test)
	case strings.HasPrefix(line, "FAIL ") && scriptIn(line) != "":
		j.file, s.current = scriptIn(line), nil
		s.saw(jestTool, Fail)
	case strings.HasPrefix(line, "PASS "), line == "● Console":
		s.current = nil
	case line == "● Test suite failed to run":
		s.fail(jestTool, cmp.Or(j.file, "test suite"))
	case strings.HasPrefix(line, "● ") && j.file != "":
		s.fail(jestTool, strings.TrimPrefix(line, "● "))
	case strings.HasPrefix(line, "Tests: ") && strings.HasSuffix(line, " total"):
		s.count(jestTool, line)
		j.file, s.current, s.ended = "", nil, true
	case strings.HasPrefix(line, "Tests  ") && (strings.HasSuffix(line, ")") || strings.HasSuffix(line, "no tests")):
		s.count(vitestTool, line)
		j.vitest, s.current, s.ended = false, nil, true
	case s.current != nil && (j.vitest || j.file != ""):
		s.jsDetail(line)
	default:
		return false
	}
	return true
}

func (s *Scanner) jsDetail(line string) {
	switch f := s.current; {
	case f.Message == "":
		f.Message, _, _ = strings.Cut(line, " // ")
	case f.Place != "":
	case strings.HasPrefix(line, "Expected"), strings.HasPrefix(line, "Received"):
		f.add(line)
	default:
		f.Place = jsFrame(line)
	}
}

func (s *Scanner) endVitestError() {
	for _, f := range s.js.sharing {
		if s.current != nil && f.Message == "" {
			f.Place, f.Message = s.current.Place, s.current.Message
		}
	}
	s.js.sharing, s.current = nil, nil
}

// scriptIn returns the first word of line that names a JavaScript or TypeScript file.
func scriptIn(line string) string {
	for word := range strings.FieldsSeq(line) {
		switch word[strings.LastIndexByte(word, '.')+1:] {
		case "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts":
			return strings.TrimPrefix(word, "./")
		}
	}
	return ""
}

// jsFrame returns the place in a line of a stack, unless that is in a library.
func jsFrame(line string) string {
	if !strings.HasPrefix(line, "at ") && !strings.HasPrefix(line, "❯ ") {
		return ""
	}
	last := strings.Trim(line[strings.LastIndexByte(line, ' ')+1:], "()")
	if place, _ := cutPlace(strings.TrimPrefix(last, "file://")); !isLibrary(place) {
		return place
	}
	return ""
}
