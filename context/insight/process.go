package insight

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/internal/clue"
)

const (
	// lingering is how long to wait for output once the command has ended: a
	// server that it left running may hold the pipe open for ever.
	lingering = 500 * time.Millisecond
	// killDelay is how long a cancelled command has to clean up.
	killDelay = 3 * time.Second
)

type ending struct {
	status      int
	interrupted bool
}

// run runs the command to its end, reading its output on the way through.
func (c Command) run(ctx context.Context) (ending, clue.Report, error) {
	signals := make(chan os.Signal, 8)
	if c.Signals {
		ctx = context.WithoutCancel(ctx)
		catchSignals(signals)
		defer signal.Stop(signals)
	}
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = c.Dir, c.Env, c.Stdin
	cmd.Cancel, cmd.WaitDelay = func() error { return terminate(cmd.Process) }, killDelay

	// Runners and compilers colour their output only for a terminal. Other programs
	// might read keys from one, as pagers do, and nobody types at ours.
	out := output{terminal: clue.IsCheck(shellLine(c.Args))}
	var err error
	if cmd.Stdout, err = out.pipe(c.Stdout); err == nil {
		// One pipe keeps the order of two streams that go to the same place.
		if cmd.Stderr = cmd.Stdout; !samePlace(c.Stdout, c.Stderr) {
			cmd.Stderr, err = out.pipe(c.Stderr)
		}
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return ending{}, out.finish(), err
	}
	done, signalled := make(chan struct{}), false
	go func() { err = cmd.Wait(); close(done) }()
	for running := true; running; {
		select {
		case s := <-signals:
			out.followResize(s)
			forward(cmd.Process, s)
			signalled = signalled || stops(s)
		case <-done:
			running = false
		}
	}
	report := out.finish()
	if cmd.ProcessState == nil {
		return ending{}, report, err
	}
	end := ended(cmd.ProcessState)
	end.interrupted = end.interrupted || signalled || ctx.Err() != nil || out.cut.Load() && end.status != 0
	for len(signals) > 0 {
		end.interrupted = stops(<-signals) || end.interrupted
	}
	return end, report, nil
}

func samePlace(a, b io.Writer) bool {
	fileA, okA := a.(*os.File)
	fileB, okB := b.(*os.File)
	if !okA || !okB {
		return a == b
	}
	infoA, errA := fileA.Stat()
	infoB, errB := fileB.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// output copies a command's streams to where they belong, and into one scanner.
type output struct {
	terminal bool // a stream that goes to a terminal is to be one too
	pipes    []pipe
	copying  sync.WaitGroup
	ended    atomic.Bool
	cut      atomic.Bool // a reader left before the output ended

	mu      sync.Mutex
	scanner clue.Scanner
}

type pipe struct {
	r, w *os.File
	to   io.Writer
}

func (o *output) pipe(to io.Writer) (_ io.Writer, err error) {
	var r, w *os.File
	if o.terminal {
		r, w = terminalLike(to)
	}
	if r == nil {
		if r, w, err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	if to == nil {
		to = io.Discard
	}
	o.pipes = append(o.pipes, pipe{r, w, to})
	o.copying.Go(func() { o.copy(to, r) })
	return w, nil
}

// copy closes the pipe when its reader goes, so that the command learns of it
// as it would in a shell's pipeline.
func (o *output) copy(to io.Writer, from *os.File) {
	defer from.Close()
	buffer, held, patience := make([]byte, 64<<10), 0, lingering
	defer func() { o.scan(append(buffer[:held], '\n')) }()
	for {
		start, ended := time.Now(), o.ended.Load()
		if ended {
			_ = from.SetReadDeadline(start.Add(patience)) // not on Windows, where we wait as a pipeline does
		}
		n, err := from.Read(buffer[held:])
		if ended {
			patience -= time.Since(start)
		}
		if err != nil && (ended || !errors.Is(err, os.ErrDeadlineExceeded)) {
			return
		}
		if _, err := to.Write(buffer[held : held+n]); err != nil {
			held += n
			o.cut.Store(true)
			return
		}
		// Half a line is held back from the scanner, or the other stream could land in it.
		filled := buffer[:held+n]
		whole := bytes.LastIndexByte(filled, '\n') + 1
		if len(filled)-whole > len(buffer)/2 {
			whole = len(filled)
		}
		o.scan(filled[:whole])
		held = copy(buffer, filled[whole:])
	}
}

func (o *output) scan(p []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	_, _ = o.scanner.Write(p)
}

func (o *output) finish() clue.Report {
	for _, p := range o.pipes {
		_ = p.w.Close()
		_ = p.r.SetReadDeadline(time.Now().Add(lingering))
	}
	o.ended.Store(true)
	o.copying.Wait()
	return o.scanner.Report()
}
