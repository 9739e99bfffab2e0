package clue

import (
	"cmp"
	"encoding/json"
	"strings"
)

const goTool = "go test"

type goState struct {
	running       string             // with -v, the test whose log is being printed
	logged        map[string]Failure // the last log line of each running test
	packageFailed bool               // on the line before
	indent        int                // of the current failure's message, while more of it may follow
}

// goEvent unwraps a line of 'go test -json'.
func (s *Scanner) goEvent(line string) bool {
	if !strings.HasPrefix(line, `{"Time":`) && !strings.HasPrefix(line, `{"ImportPath":`) {
		return false
	}
	var event struct {
		Action string `json:"Action"`
		Test   string `json:"Test"`
		Output string `json:"Output"`
	}
	if json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
		return false
	}
	s.gotest.running = event.Test
	s.line(plain([]byte(strings.TrimRight(event.Output, "\n"))))
	return true
}

func (s *Scanner) goTest(raw, line string) bool {
	g := &s.gotest
	afterPackage, messageIndent, indent := g.packageFailed, g.indent, len(raw)-len(strings.TrimLeft(raw, " "))
	g.packageFailed, g.indent = false, 0
	switch {
	case strings.HasPrefix(line, "=== RUN "), strings.HasPrefix(line, "=== CONT "), strings.HasPrefix(line, "=== NAME "):
		g.running, s.current = strings.TrimSpace(line[8:]), nil
	case strings.HasPrefix(line, "--- FAIL: "):
		name, _, _ := strings.Cut(line[10:], " (")
		if f := s.fail(goTool, name); f.Message == "" {
			f.Place, f.Message = g.logged[name].Place, g.logged[name].Message
		}
		delete(g.logged, name)
		g.running = ""
	case strings.HasPrefix(line, "--- PASS: "), strings.HasPrefix(line, "--- SKIP: "):
		name, _, _ := strings.Cut(line[10:], " (")
		delete(g.logged, name)
		s.current = nil
	case strings.HasPrefix(line, "ok  ") && isPackageResult(line):
		s.report.Passed++
		s.saw(goTool, Pass)
	case strings.HasPrefix(line, "FAIL\t"), strings.HasPrefix(line, "FAIL  ") && isPackageResult(line):
		s.saw(goTool, Fail)
		for _, f := range s.failures {
			f.Package = cmp.Or(f.Package, strings.Fields(line)[1])
		}
		g.packageFailed, g.running, s.current = true, "", nil
	case line == "FAIL":
		s.ended = s.ended || afterPackage
	case strings.HasPrefix(raw, "panic: ") && (s.current != nil || g.running != ""):
		if s.current == nil {
			s.fail(goTool, g.running)
		}
		s.current.Message = cmp.Or(s.current.Message, withoutRecovered(line))
	case messageIndent > 0 && indent > messageIndent && s.current != nil:
		s.current.add(line)
		g.indent = messageIndent
	case indent >= 4 && strings.Contains(line, ".go:"):
		return s.goLog(line, indent)
	default:
		return false
	}
	return true
}

// goLog takes a line that a test logged. It follows the test's failure, or with
// -v comes before it is known whether the test fails.
func (s *Scanner) goLog(line string, indent int) bool {
	place, message := cutPlace(line)
	g := &s.gotest
	switch {
	case place == "":
		return false
	case g.running != "":
		if g.logged == nil || len(g.logged) >= maxFailures {
			g.logged = map[string]Failure{}
		}
		g.logged[g.running] = Failure{Place: place, Message: message}
	case s.current == nil:
		return false
	case s.current.Place == "":
		s.current.Place, s.current.Message, g.indent = place, message, indent
	default:
		s.current.add("/ " + message)
	}
	return true
}

// isPackageResult tells "ok  pkg  0.01s" from prose, whether or not a terminal
// has turned its tabs into spaces.
func isPackageResult(line string) bool {
	f := strings.Fields(line)
	if len(f) < 3 {
		return false
	}
	seconds, timed := strings.CutSuffix(f[2], "s")
	return timed && isNumber(strings.Replace(seconds, ".", "", 1)) || f[2] == "(cached)" || f[2] == "[build" || f[2] == "[setup"
}

func withoutRecovered(panicLine string) string {
	message, _, _ := strings.Cut(panicLine, " [recovered")
	return message
}
