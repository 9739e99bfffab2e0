package main

import (
	"os"

	"golang.org/x/term"
)

// terminal reports whether a person reads the results, maybe through our pager.
func (e *env) terminal() bool { return e.pager != nil || isTerminal(e.stdout) }

// width returns the terminal's columns, or 0 when results go elsewhere.
func (e *env) width() int {
	out := e.stdout
	if e.pager != nil {
		out = e.pager.terminal
	}
	f, ok := out.(*os.File)
	if !ok {
		return 0
	}
	columns, _, _ := term.GetSize(int(f.Fd()))
	return columns
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}
