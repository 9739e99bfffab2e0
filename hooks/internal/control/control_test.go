package control

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func endpoint(t *testing.T, below string) Endpoint {
	t.Helper()
	e := At("/project\xff", filepath.Join(t.TempDir(), below))
	if err := os.MkdirAll(e.Dir, 0o777); err != nil {
		t.Fatal(err)
	}
	return e
}

func echo(_ context.Context, r Request) (Reply, error) {
	return Reply{Token: r.Token, Folders: [][]byte{[]byte("caf\xe9\n")}}, nil
}

func TestSocketIsPrivateAtAnyDepth(t *testing.T) {
	for _, below := range []string{"", strings.Repeat("deep", 40)} {
		e := endpoint(t, below)
		stop, err := e.Serve(echo)
		if err != nil {
			t.Fatal(err)
		}
		reply, err := e.Ask(t.Context(), Changes, "7")
		if err != nil || reply.Token != "7" || string(reply.Folders[0]) != "caf\xe9\n" {
			t.Fatalf("got %+v, %v", reply, err)
		}
		address, _ := os.ReadFile(e.addressFile())
		for _, path := range []string{string(address), filepath.Dir(string(address))} {
			if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s is open to others: %v, %v", path, info, err)
			}
		}
		stop()
		if _, err := os.Stat(string(address)); err == nil {
			t.Error("the socket was left behind")
		}
	}
}

func TestACopiedRepositoryCannotUseTheOriginalsWatcher(t *testing.T) {
	e := endpoint(t, "")
	stop, err := e.Serve(echo)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	if _, err := (Endpoint{Root: "/copy", Dir: e.Dir}).Ask(t.Context(), Stop, ""); err == nil {
		t.Error("the watcher answered for another worktree")
	}
}

// impostor listens at e and sends each caller the given bytes, then nothing.
func impostor(t *testing.T, e Endpoint, says string) {
	t.Helper()
	listener, err := e.listen()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close(); removeTemp(listener.Addr().String()) })
	if err := os.WriteFile(e.addressFile(), []byte(listener.Addr().String()), 0o600); err != nil {
		t.Fatal(err)
	}
	go func() {
		for conn, err := listener.Accept(); !errors.Is(err, net.ErrClosed); conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, says)
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	}()
}

func TestAnOlderWatcherCanBeStoppedButIsNotBelieved(t *testing.T) {
	e := endpoint(t, "")
	impostor(t, e, `{"build":"old","token":"1","complete":true}`)
	if _, err := e.Ask(t.Context(), Changes, "1"); !errors.Is(err, ErrOtherBuild) {
		t.Errorf("changes: got %v", err)
	}
	if _, err := e.Ask(t.Context(), Yield, ""); err != nil {
		t.Errorf("yield: got %v", err)
	}
}

func TestAskGivesUpOnASilentWatcher(t *testing.T) {
	e := endpoint(t, "")
	impostor(t, e, "")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := e.Ask(ctx, Changes, ""); err == nil {
		t.Error("silence was taken for an answer")
	}
}
