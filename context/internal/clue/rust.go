package clue

import "strings"

const cargoTool = "cargo test"

type rustState struct {
	panicked  bool   // the lines of a panic's message come next
	pending   string // a compiler error whose place comes next
	successes bool   // --show-output is listing tests that passed
}

func (s *Scanner) cargo(line string) bool {
	r := &s.rust
	inMessage, pending := r.panicked && s.current != nil, r.pending
	r.panicked, r.pending = false, ""
	switch {
	case strings.HasPrefix(line, "test result: "):
		s.count(cargoTool, line)
		s.current = nil
	case strings.HasPrefix(line, "error: test failed"), strings.HasPrefix(line, "error: doctest failed"):
		s.saw(cargoTool, Fail)
		s.ended = true
	case strings.HasPrefix(line, "test ") && strings.HasSuffix(line[4:], " ... FAILED"):
		name := strings.TrimSuffix(strings.TrimSuffix(line[4:], " ... FAILED"), " - should panic")
		s.fail(cargoTool, strings.TrimSpace(name))
		s.current = nil
	case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line[4:], " stdout ----") && !r.successes:
		s.fail(cargoTool, strings.TrimSpace(strings.TrimSuffix(line[4:], " stdout ----")))
	case line == "successes:", line == "failures:":
		r.successes, s.current = line == "successes:", nil
	case s.current != nil && rustPanic(line) != "":
		s.current.Place, s.current.Message, r.panicked = rustPanic(line), "", true
	case inMessage && line != "stack backtrace:" && !strings.HasPrefix(line, "note: "):
		s.current.add(line)
		r.panicked = true
	case strings.HasPrefix(line, "error: could not compile"):
		s.report.Verdict = Fail
	case strings.HasPrefix(line, "error[E"), strings.HasPrefix(line, "error: "):
		r.pending = line
	case pending != "" && strings.HasPrefix(line, "--> "):
		s.buildError(line[4:] + ": " + pending)
	default:
		return false
	}
	return true
}

// rustPanic returns the place in "thread 'main' panicked at src/lib.rs:1:39:".
func rustPanic(line string) string {
	if !strings.HasPrefix(line, "thread '") {
		return ""
	}
	_, at, _ := strings.Cut(line, " panicked at ")
	place, _ := cutPlace(at)
	return place
}
