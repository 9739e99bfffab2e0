package t

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// tally passes writes on, and counts their bytes.
type tally struct {
	io.Writer
	bytes *atomic.Int64
}

func (t tally) Write(p []byte) (int, error) {
	t.bytes.Add(int64(len(p)))
	return t.Writer.Write(p)
}

// meteredProxy stands in front of a server. Its moved runs one of our commands,
// and returns the bytes that passed both ways, headers and listings included.
func meteredProxy(s *sandbox, server string) (address string, moved func(*sandbox, string) int64) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	s.t.Cleanup(func() { _ = listener.Close() })
	var bytes atomic.Int64
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(tally{to, &bytes}, from)
		_ = to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if upstream, err := net.Dial("tcp", server); err == nil {
				go relay(client, upstream)
				go relay(upstream, client)
			} else {
				s.t.Error(err)
				_ = client.Close()
			}
		}
	}()
	return listener.Addr().String(), func(s *sandbox, command string) int64 {
		bytes.Store(0)
		s.ck(command)
		return bytes.Load()
	}
}

func meteredGit(s *sandbox) (string, func(*sandbox, string) int64) {
	server := httptest.NewServer(gitHost(s))
	s.t.Cleanup(server.Close)
	address, moved := meteredProxy(s, server.Listener.Addr().String())
	return "http://" + address + "/priv.git", moved
}

func meteredWebDAV(s *sandbox) (string, func(*sandbox, string) int64) {
	address, moved := meteredProxy(s, serveWebDAV(s, s.top+"/store"))
	return webDAVSpec(address), moved
}

// meteredFolder counts what the system reads and writes there.
func meteredFolder(s *sandbox) (string, func(*sandbox, string) int64) {
	need(s.t, "strace")
	call := regexp.MustCompile(`(?m)<` + regexp.QuoteMeta(s.top) + `/store/.* = (\d+)$`)
	return s.top + "/store", func(s *sandbox, command string) (bytes int64) {
		calls := s.sh(`strace -ff -qq -y -s0 -e trace=read,pread64,write,copy_file_range,sendfile,splice,getdents64 -o "$T/calls" git-checkpoint ` +
			command + `; cat "$T"/calls.*; rm "$T"/calls.*`)
		for _, match := range call.FindAllStringSubmatch(calls, -1) {
			n, _ := strconv.ParseInt(match[1], 10, 64)
			bytes += n
		}
		return bytes
	}
}

// BenchmarkSyncTraffic reports the most that a push or a pull moves for a
// one-line edit beside 8 MB of untracked data. With -benchtime=40x it passes
// through compactions. "back" is an edit made after resuming, on the other machine.
func BenchmarkSyncTraffic(b *testing.B) {
	for _, kind := range []struct {
		name    string
		encrypt bool
		open    func(*sandbox) (string, func(*sandbox, string) int64)
	}{
		{"refs", false, meteredGit},
		{"git-encrypted", true, meteredGit},
		{"folder", false, meteredFolder},
		{"folder-encrypted", true, meteredFolder},
		{"webdav", false, meteredWebDAV},
		{"webdav-encrypted", true, meteredWebDAV},
	} {
		b.Run(kind.name, func(b *testing.B) {
			here := newSandbox(b)
			dest, moved := kind.open(here)
			here.ck("connect", dest, fmt.Sprintf("--encrypt=%t", kind.encrypt))
			here.sh(`head -c 8000000 /dev/urandom >data; git checkpoint save; git checkpoint push; git clone -q "$T/pub.git" "$T/b"`)
			there := here.in("../b")
			there.ck("resume", dest)
			edit := here.editor("a.txt")
			var push, pull int64
			for b.Loop() {
				edit()
				here.ck("save")
				push, pull = max(push, moved(here, "push")), max(pull, moved(there, "pull"))
			}
			there.ck("resume")
			there.editor("a.txt")()
			there.ck("save")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(push)/1000, "push-KB")
			b.ReportMetric(float64(pull)/1000, "pull-KB")
			b.ReportMetric(float64(moved(there, "push"))/1000, "push-back-KB")
			b.ReportMetric(float64(moved(here, "pull"))/1000, "pull-back-KB")
		})
	}
}

// BenchmarkPushToACrowdedDestination compares a push to a destination that holds
// one checkpoint with a push to one that holds 1,000 in 20 projects: 50 in each
// ("spread"), or all but 19 in the project that pushes ("own").
func BenchmarkPushToACrowdedDestination(b *testing.B) {
	for _, kind := range []destinationKind{{name: "refs", open: gitDestination}, {name: "folder", open: folderDestination}} {
		b.Run(kind.name, func(b *testing.B) {
			crowd := func(own, projects, each int) *sandbox {
				top := emptySandbox(b)
				dest, _ := kind.open(top)
				top.ck("connect", "--global", dest)
				for i := range projects {
					s := top.in(fmt.Sprint("p", i))
					s.sh(`git init -q; echo "$PWD" >a.txt; git add .; git commit -qm base`)
					if n := map[bool]int{true: own, false: each}[i == 0]; n > 1 {
						s.addHistory(n-1, "a.txt")
					}
					s.ck("save")
					s.ck("push")
				}
				if strings.HasSuffix(dest, ".git") {
					top.git("-C", "store.git", "gc", "-q") // as a host does
				}
				return top.in("p0")
			}
			all := []*sandbox{crowd(1, 1, 0), crowd(50, 20, 50), crowd(981, 20, 1)}
			turn := 0
			turnAbout(b, func() {
				s := all[turn%len(all)]
				turn++
				s.editor("a.txt")()
				s.ck("save")
			}, all[0].ours("one", "push"), all[1].ours("spread", "push"), all[2].ours("own", "push"))
		})
	}
}

// BenchmarkSyncMemory reports the peak memory of moving a 1 GB history that
// origin lacks: a push, a resume into a new folder and into a clone, and a pull.
// The git host is a server, whose own memory does not count. Run it with
// -benchtime=1x; BENCH_SYNC_MB sets another size.
func BenchmarkSyncMemory(b *testing.B) {
	overHTTP := func(s *sandbox) (dest, stored string) {
		dest, _ = meteredGit(s)
		s.sh(`cd "$T/priv.git"; git config core.compression 0; git config pack.window 0`) // or it spends minutes on random bytes
		return dest, s.top + "/priv.git"
	}
	size := cmp.Or(os.Getenv("BENCH_SYNC_MB"), "1000")
	for _, kind := range []destinationKind{{"folder-encrypted", true, folderDestination}, {"git-encrypted", true, overHTTP}, {"refs", false, overHTTP}} {
		b.Run(kind.name, func(b *testing.B) {
			for b.Loop() {
				s := newSandbox(b).with("GIT_CHECKPOINT_SYNC_MODE=refs", "GIT_CHECKPOINT_SYNC_TIMEOUT=30m")
				dest, _ := kind.open(s)
				s.ck("connect", fmt.Sprintf("--encrypt=%t", kind.encrypt), dest)
				s.sh(`for i in $(seq $((` + size + ` / 10))); do head -c 10000000 /dev/urandom >data$i; done
					git -c core.compression=0 -c core.bigFileThreshold=1 add .; git commit -qm data; git checkpoint save`)
				b.ReportMetric(s.peakMB("push"), "push-MB")
				s.sh(`rm -rf data* .git`)
				there := func(unit, prepare string, args ...string) {
					other := s.in("../other")
					other.sh(prepare)
					b.ReportMetric(other.peakMB(args...), unit)
					s.check(os.RemoveAll(other.dir))
				}
				const clone = `git clone -q "$T/pub.git" .`
				there("resume-MB", "", "resume", dest)
				there("resume-clone-MB", clone, "resume", dest)
				there("pull-MB", clone+"; git checkpoint connect "+dest, "pull")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}
