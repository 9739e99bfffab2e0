package main

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// drawsEscapes asks the console to act on escape sequences, and reports whether
// it will.
func drawsEscapes() bool {
	draws := false
	for _, f := range []*os.File{os.Stdout, os.Stderr} {
		var mode uint32
		console := windows.Handle(f.Fd())
		if windows.GetConsoleMode(console, &mode) == nil {
			draws = windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
		}
	}
	return draws && os.Getenv("TERM") != "dumb"
}

func isBrokenPipe(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA)
}
