package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

const (
	socketName = "socket"
	tempPrefix = "git-checkpoint-"
	// patience is how long one connection may take, from question to answer.
	patience = 5 * time.Second
)

// Serve answers requests until the returned function is called. The caller must
// hold the watcher's lock, since Serve clears what a killed watcher left behind.
func (e Endpoint) Serve(answer func(context.Context, Request) (Reply, error)) (stop func(), err error) {
	build := Build()
	e.clear()
	listener, err := e.listen()
	if err != nil {
		return nil, fmt.Errorf("cannot open the watcher's socket: %w", err)
	}
	if err := disk.WriteCache(e.addressFile(), []byte(listener.Addr().String())); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	written, _ := os.Stat(e.addressFile()) // without it, nothing is removed
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil { // out of descriptors, for now
				time.Sleep(100 * time.Millisecond)
				continue
			}
			running.Go(func() { e.serveConn(conn, build, answer) })
		}
	})
	return func() {
		// In a git directory that was made again, the files are another watcher's.
		now, err := os.Stat(e.addressFile())
		replaced := err == nil && (!os.SameFile(now, written) || !now.ModTime().Equal(written.ModTime()))
		if socket, is := listener.(*net.UnixListener); is && replaced {
			socket.SetUnlinkOnClose(false)
		}
		_ = listener.Close()
		running.Wait()
		if removeTemp(listener.Addr().String()); !replaced {
			_ = os.Remove(e.addressFile())
		}
	}, nil
}

func (e Endpoint) serveConn(conn net.Conn, build string, answer func(context.Context, Request) (Reply, error)) {
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = conn.SetDeadline(clock.Real().Add(patience))
	var request Request
	var reply Reply
	err := json.NewDecoder(io.LimitReader(conn, maxMessage)).Decode(&request)
	switch {
	case err != nil:
	case request.Root != string([]rune(e.Root)): // as JSON spells a name that is not UTF-8
		// A copy of the repository has a copy of our address.
		err = errors.New("this watcher serves another worktree")
	case request.Errand != nil && request.Build != build:
		err = ErrOtherBuild
	default:
		reply, err = answer(ctx, request)
	}
	if err != nil {
		reply = Reply{Error: err.Error()}
	}
	reply.Build = build
	_ = conn.SetDeadline(clock.Real().Add(patience)) // an errand takes as long as it takes
	_ = json.NewEncoder(conn).Encode(reply)
}

// listen opens the socket in a folder that only the user can enter: the
// watcher's own, or a temporary one where that path is too long for a socket or
// its filesystem holds no sockets.
func (e Endpoint) listen() (net.Listener, error) {
	if err := os.Chmod(e.Dir, 0o700); err == nil {
		if listener, err := listenIn(e.Dir); err == nil {
			return listener, nil
		}
	}
	var errs []error
	for _, parent := range []string{os.TempDir(), "/tmp"} {
		dir, err := os.MkdirTemp(parent, tempPrefix)
		if err == nil {
			var listener net.Listener
			if listener, err = listenIn(dir); err == nil {
				return listener, nil
			}
			_ = os.Remove(dir)
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

func listenIn(dir string) (net.Listener, error) {
	path := filepath.Join(dir, socketName)
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// clear removes a dead watcher's socket. The address may have been copied along
// with the repository, so a socket elsewhere goes only if nobody listens on it.
func (e Endpoint) clear() {
	_ = os.Remove(filepath.Join(e.Dir, socketName))
	address, err := os.ReadFile(e.addressFile())
	if err != nil {
		return
	}
	if conn, err := net.DialTimeout("unix", string(address), time.Second); err == nil {
		_ = conn.Close()
		return
	}
	removeTemp(string(address))
}

// removeTemp removes a socket with the temporary folder that was made for it.
func removeTemp(address string) {
	if ours, _ := filepath.Match(tempPrefix+"[0-9]*", filepath.Base(filepath.Dir(address))); ours && filepath.Base(address) == socketName {
		_ = os.Remove(address)
		_ = os.Remove(filepath.Dir(address))
	}
}
