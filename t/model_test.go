package t

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// modelServer is an OpenAI-compatible server on loopback that keeps what it is sent.
type modelServer struct {
	mu     sync.Mutex
	answer string // "" makes it refuse
	inputs []string
}

func (m *modelServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var request struct {
		Messages []struct {
			Content string `json:"content"`
		} `json:"messages"`
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	m.inputs = append(m.inputs, request.Messages[0].Content+"\n\n"+request.Messages[1].Content)
	if m.answer == "" {
		http.Error(w, `{"error":{"message":"no such model"}}`, http.StatusNotFound)
		return
	}
	content, _ := json.Marshal(m.answer)
	_, _ = io.WriteString(w, `{"choices":[{"finish_reason":"stop","message":{"content":`+string(content)+`}}]}`)
}

func (m *modelServer) sent() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.inputs
}

func withModelServer(t *testing.T, answer string) (*sandbox, *modelServer) {
	t.Helper()
	model := &modelServer{answer: answer}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	s := newSandbox(t).with("GEMINI_API_KEY=k", "OPENAI_API_KEY=k")
	s.write(".env", "K=fake-canary-93817\n")
	s.write("README.md", "# Pantry\n\nA shared list of groceries.\n\nWe keep prices in cents. Log in with fake-canary-93817.\n")
	s.ck("config", "llm.endpoint", server.URL)
	return s, model
}

func TestModelIsAskedOnlyWhenChosenAndOnlyWhatTheDryRunShows(t *testing.T) {
	t.Parallel()
	s, model := withModelServer(t, `{"facts":[
		{"kind":"decision","text":"Prices are whole cents","source":"README.md","quote":"keep prices in cents"},
		{"kind":"decision","text":"Prices are in gold","source":"PRICES.md","quote":"keep prices in gold"}]}`)
	s.write(".checkpoint.toml", "[llm]\nprovider = 'openai'\n")
	s.ck("context", "refresh")
	s.sh("rm .checkpoint.toml")
	s.ck("config", "llm.provider", "openai")
	shown := s.ck("context", "refresh", "--dry-run") + "\n"
	if len(model.sent()) != 0 {
		t.Fatal("a key, a committed setting or a dry run made it send")
	}

	s.ck("context", "refresh")
	s.ck("context", "refresh")
	sent := model.sent()
	if len(sent) != 1 || !strings.HasSuffix(shown, sent[0]) || !strings.Contains(sent[0], "in cents") || strings.Contains(sent[0], "canary") {
		t.Fatalf("sent %q after showing %q", sent, shown)
	}
	if block := s.read("CLAUDE.md"); !strings.Contains(block, "Prices are whole cents") || strings.Contains(block, "gold") {
		t.Errorf("CLAUDE.md:\n%s", block)
	}
}

func TestFailingModelCostsOneWarning(t *testing.T) {
	t.Parallel()
	for answer, cause := range map[string]string{"": "no such model", "I cannot say": "not JSON", `{"facts":7}`: "schema"} {
		s, _ := withModelServer(t, answer)
		s.ck("config", "llm.provider", "openai")
		r := s.try("git-checkpoint", "context", "refresh")
		if r.status != 0 || strings.Count(r.stderr, "warning:") != 1 || !strings.Contains(r.stderr, cause) ||
			!strings.Contains(s.read("CLAUDE.md"), "A shared list of groceries") {
			t.Errorf("%s: got %+v", cause, r)
		}
	}
}

func TestInitAsksTheModelThatItIsGiven(t *testing.T) {
	t.Parallel()
	s, model := withModelServer(t, `{"facts":[{"kind":"decision","text":"Prices are whole cents","source":"README.md","quote":"keep prices in cents"}]}`)
	s.ck("init", "--yes", "--llm", "openai")
	if block := s.read("CLAUDE.md"); len(model.sent()) != 1 || !strings.Contains(block, "Prices are whole cents") {
		t.Errorf("%d requests, and CLAUDE.md:\n%s", len(model.sent()), block)
	}
}
