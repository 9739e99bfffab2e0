package organize

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
)

var now = time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)

func withNotes(texts ...string) *memory.Context {
	c := new(memory.Context)
	for i, text := range texts {
		c.Notes = append(c.Notes, memory.Note{Item: memory.Item{ID: fmt.Sprint("note", i), Text: text, Time: now.Add(time.Duration(i-100) * time.Minute)}})
	}
	return c
}

// tidy also holds that a second run finds nothing to do.
func tidy(t *testing.T, c *memory.Context, files ...string) string {
	t.Helper()
	exists := func(path string) bool { return slices.Contains(files, path) }
	var did []string
	for _, step := range Run(c, now, exists) {
		did = append(did, step.Action+" "+step.ID)
	}
	if again := Run(c, now, exists); len(again) > 0 {
		t.Errorf("a second run did %v", again)
	}
	return strings.Join(did, ", ")
}

func TestPairs(t *testing.T) {
	const merged, replaced, apart = "merged", "archived note0", ""
	for _, c := range [][3]string{
		{"Use SQLite for the cache", "use SQLite for the cache.", merged},
		{"The tests need a running Redis server", "Tests need a running local Redis server", apart},
		{"Run the migrations before starting the server", "Run the migratoins before starting the server", apart},
		{"Always run gofmt before committing", "Run gofmt before you commit", merged},
		{"Retry failed uploads", "Do not retry failed uploads", replaced},
		{"We use the vendor folder", "We no longer use the vendor folder", replaced},
		{"The request timeout is 5 seconds", "The request timeout is 30 seconds", replaced},
		{"The request timeout is 5s", "The request timeout is now 30s", replaced},
		{"The server is in Frankfurt", "The server is now in maintenance", apart},
		{"One blocked port is 8080", "One blocked port is 9090", apart},
		{"The supported Node versions are 18", "The supported Node versions are 20", apart},
		{"The flaky test is test_login2", "The flaky test is test_cart3", apart},
		{"Use Jest for tests", "Bob suggested Vitest instead of Jest for tests, but we declined", apart},
		{"Use SQLite for storage", "Should we use Postgres instead of SQLite for storage?", apart},
		{"Use npm", "In the docs folder only, use pnpm instead of npm", apart},
		{"Use Redis for sessions", "Use Postgres instead of Redis for sessions in tests", apart},
		{"Use SQLite for storage", "Switched from SQLite to Postgres for storage, and back", apart},
		{"Deploys happen on Friday", "This never replaces note0", apart},
		{"Use SQLite for storage", "Use Postgres for storage rather than SQLite", replaced},
		{"Use SQLite for storage", "Use Postgres instead of SQLite for storage", replaced},
		{"Use SQLite for storage", "Switched from SQLite to Postgres for storage", replaced},
		{"Deploys happen on Friday", "Replaces note0: ship whenever it is green", replaced},
		{"Never delete the users table", "Never delete the users table backup", apart},
		{"Die Tabelle vor dem Start löschen", "Die Tabelle vor dem Start nicht löschen", apart},
		{"可以删除用户表", "不可以删除用户表", apart},
		{"Set DEBUG in tests", "Set debug in tests", apart},
		{"Set DEBUG in tests", "Do not set debug in tests", apart},
		{"The port is 80 for v1", "The port is 90 for v2", apart},
		{"Use tabs in Go files", "Use tabs in Python files", apart},
		{"Issue 12 is flaky on Windows", "Issue 13 is flaky on Windows", apart},
		{"The parser calls the lexer", "The lexer calls the parser", apart},
		{"The client is written in C", "The client is written in C++", apart},
		{"Serve the dashboard over http", "Serve the dashboard over https", apart},
		{"Run the migrations before the deploy", "Run the migrations after the deploy", apart},
		{"Retry failed uploads to the bucket", "Retry failed uploads to the bucket only on Sundays", apart},
		{"The cache is safe for concurrent use", "The cache is unsafe for concurrent use", apart},
		{"Turn the cache on in tests", "Turn the cache off in tests", apart},
		{"Sign in needs a captcha", "Sign up needs a captcha", apart},
		{"Convert the dates to UTC", "Convert the dates from UTC", apart},
		{"Retries must be >= 3 for billing", "Retries must be <= 3 for billing", apart},
		{"The balance is < 0", "The balance is never > 0", apart},
		{"Pass -1 for the last page", "Pass 1 for the last page", apart},
		{"Build with -v for logs", "Build with -V for logs", apart},
		{"The parser is slow", "The parser is now documented", apart},
		{"SQLite locks the whole file", "Use Postgres instead of SQLite for storage", apart},
	} {
		got := strings.TrimSuffix(tidy(t, withNotes(c[0], c[1])), "linked note1")
		if !strings.HasPrefix(got, c[2]) || c[2] == apart && got != "" {
			t.Errorf("%q, then %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestWhatRecursBecomesAPrinciple(t *testing.T) {
	c := withNotes("Keep commits small", "keep commits small!", "Keep the commits small")
	c.Notes[0].Task, c.Notes[1].Task, c.Notes[2].Task = "a", "b", "c"
	if got := tidy(t, c); got != "merged note0, merged note1, promoted note2" || c.Principles[0].Task != "" || len(c.Notes) != 2 {
		t.Errorf("got %s: %+v", got, c)
	}
	c = withNotes("Keep commits small", "keep commits small!")
	c.Notes[0].Task, c.Notes[1].Task = "a", "b"
	if got := tidy(t, c); got != "linked note1" {
		t.Errorf("two tasks' notes: got %s", got)
	}
}

func TestAgeAndFiles(t *testing.T) {
	long := "The resolver reads its settings once, when the first lookup is made. " + strings.Repeat("More detail follows. ", 30)
	c := withNotes(long, "old.go leaks", "kept.go is generated")
	c.Notes[0].Time = now.Add(-2 * old)
	c.Notes[1].Files, c.Notes[2].Files = []string{"old.go"}, []string{"kept.go"}
	c.Todos = []memory.Todo{
		{Item: memory.Item{ID: "long-done"}, Status: memory.Done, Finished: now.Add(-2 * old)},
		{Item: memory.Item{ID: "just-done", Time: now.Add(-2 * old)}, Status: memory.Done, Finished: now},
		{Item: memory.Item{ID: "open", Time: now.Add(-2 * old)}, Status: memory.Pending},
	}
	if got := tidy(t, c, "kept.go"); got != "archived long-done, archived note1, shortened note0" {
		t.Errorf("got %s", got)
	}
	if n := c.Notes[0]; n.Detail != long || len(n.Text) > shortNote || !strings.HasSuffix(n.Text, ".") {
		t.Errorf("got %+v", n)
	}
	if got := tidy(t, c, "kept.go", "old.go"); got != "unarchived note1" {
		t.Errorf("got %s", got)
	}
}
