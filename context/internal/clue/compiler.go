package clue

import (
	"slices"
	"strings"
)

// compiler reads an error in the form that most compilers and linters share.
func (s *Scanner) compiler(raw, line string) {
	place, message := cutPlace(raw)
	switch {
	case strings.Contains(line, "): error TS"),
		place != "" && strings.HasPrefix(message, "error"),
		place != "" && strings.HasPrefix(message, "- error"),
		strings.Contains(place, ".go:") && message != "" && hasColumn(raw):
		s.buildError(line)
	}
}

func (s *Scanner) buildError(line string) {
	line = strings.TrimPrefix(line, "./")
	if len(s.report.Errors) < maxErrors && !slices.Contains(s.report.Errors, line) {
		s.report.Errors = append(s.report.Errors, line)
	}
}
