// Git-checkpoint keeps uncommitted work, and the context around it, in git.
//
// Each command parses its arguments, calls a package and prints. Help, the
// manual page and completions all read the table in table.go.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	// The first signal lets a command stop cleanly; the second ends it.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)

	e := &env{root: rootCommand(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, now: time.Now}
	os.Exit(execute(ctx, e, os.Args[1:]))
}
