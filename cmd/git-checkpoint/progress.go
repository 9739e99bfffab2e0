package main

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"time"
)

// meter is the line that shows a slow step. env.stderrMu guards it.
type meter struct {
	timer   *time.Timer
	shown   int  // columns
	midLine bool // another program has begun a line
}

// progress shows the step with its running time once it has taken a second, at
// a terminal. It lasts until the next result, question or step, or the end of
// the command; the function that it returns ends it sooner.
func (e *env) progress(step string) (stop func()) {
	e.endProgress()
	if e.quiet || !isTerminal(e.stderr) {
		return func() {}
	}
	e.stderrMu.Lock()
	defer e.stderrMu.Unlock()
	m, start := &meter{}, e.now()
	e.meter = m
	m.timer = time.AfterFunc(time.Second, func() {
		e.stderrMu.Lock()
		defer e.stderrMu.Unlock()
		if e.meter != m || m.midLine {
			return
		}
		line := fmt.Sprintf("%s... %s", step, e.now().Sub(start).Round(time.Second))
		m.clear(e.stderr)
		fmt.Fprint(e.stderr, line)
		m.shown = len(line)
		m.timer.Reset(time.Second)
	})
	return e.endProgress
}

// giveWay takes the step off the screen for another program's output. It comes
// back after a second of silence, if that has ended its line.
func (e *env) giveWay(output []byte) {
	e.stderrMu.Lock()
	defer e.stderrMu.Unlock()
	if m := e.meter; m != nil {
		m.clear(e.stderr)
		m.midLine = !bytes.HasSuffix(output, []byte("\n"))
		m.timer.Reset(time.Second)
	}
}

func (e *env) endProgress() {
	e.stderrMu.Lock()
	defer e.stderrMu.Unlock()
	if e.meter != nil {
		e.meter.timer.Stop()
		e.meter.clear(e.stderr)
		e.meter = nil
	}
}

func (m *meter) clear(w io.Writer) {
	if m != nil && m.shown > 0 {
		fmt.Fprintf(w, "\r%s\r", strings.Repeat(" ", m.shown))
		m.shown = 0
	}
}
