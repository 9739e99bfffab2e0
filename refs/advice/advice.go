// Package advice lets an error carry the way out of it, so that the hint is
// printed once, by whoever prints the error.
//
// It is not stable API, and may change in any release.
package advice

import (
	"errors"
	"fmt"
	"slices"
)

type hinted struct {
	error
	hint string
}

func (h hinted) Unwrap() error { return h.error }

// With attaches a hint to err. A nil err stays nil.
func With(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return hinted{err, fmt.Sprintf(format, args...)}
}

// Of returns the hints that err carries, innermost first, each once.
func Of(err error) []string {
	var hints []string
	for h := (hinted{}); errors.As(err, &h); err = h.error {
		if !slices.Contains(hints, h.hint) {
			hints = append(hints, h.hint)
		}
	}
	slices.Reverse(hints)
	return hints
}
