package t

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// client returns the path of a script that uses one of the official TypeScript clients.
func client(t *testing.T, name string) string {
	t.Helper()
	need(t, "node")
	if _, err := os.Stat("node_modules"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI must run 'npm install --prefix t'")
	} else if err != nil {
		t.Skip("the clients are not installed: run 'npm install --prefix t'")
	}
	path, err := filepath.Abs(filepath.Join("clients", name))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestMCP(t *testing.T) {
	t.Parallel()
	for _, scenario := range []string{"tools", "limits", "watches"} {
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			newSandbox(t).run("node", client(t, "mcp.mjs"), scenario)
		})
	}
}

func TestA2A(t *testing.T) {
	t.Parallel()
	script, s := client(t, "a2a.mjs"), newSandbox(t)
	server := s.command("git-checkpoint", "a2a", "--listen", "0", "--json")
	stdout, err := server.StdoutPipe()
	s.check(err)
	s.check(server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	var said struct {
		URL       string `json:"url"`
		TokenFile string `json:"token_file"`
	}
	s.check(json.NewDecoder(stdout).Decode(&said))
	if !strings.HasPrefix(said.URL, "http://127.0.0.1:") {
		t.Fatalf("a port alone gave %s", said.URL)
	}
	info, err := os.Stat(said.TokenFile)
	s.check(err)
	if info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the token's file has mode %v", info.Mode())
	}
	s.run("node", script, said.URL, strings.TrimSpace(s.read(said.TokenFile)))

	taken := s.try("git-checkpoint", "a2a", "--listen", strings.Trim(strings.TrimPrefix(said.URL, "http:"), "/"))
	if taken.status != 1 || !strings.Contains(taken.stderr, "cannot listen on") {
		t.Errorf("a port in use gave %+v", taken)
	}
	weak := s.with("GIT_CHECKPOINT_A2A_TOKEN=short").try("git-checkpoint", "a2a", "--listen", "0")
	if weak.status != 1 || !strings.Contains(weak.stderr, "at least 16") {
		t.Errorf("a short token gave %+v", weak)
	}
	if server.Process.Signal(os.Interrupt) == nil { // Windows cannot send it
		if _ = server.Wait(); !server.ProcessState.Exited() {
			t.Errorf("an interrupt did not end it in order: %v", server.ProcessState)
		}
	}
}
