package evidence

import (
	"testing"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
)

func TestOnlyARunAsWideCoversAFailure(t *testing.T) {
	for _, c := range []struct {
		failed, later string
		want          bool
	}{
		{"go test ./cart", "go test -count=1 ./... 2>&1 | tail -5", true},
		{"go test ./...", "go test ./cart -run TestTotal", true},
		{"go test ./...", "go test ./other", false},
		{"go test ./...", "go test ./... -run=TestOther", false},
		{"go test ./...", "go vet ./...", false},
		{"pytest tests/test_cart.py -x", "pytest", true},
		{"pytest", "pytest -k other", false},
		{"npm test", "npm run lint", false},
		{"npm test", "cargo test", false},
		{"", "", false},
	} {
		failed := memory.Run{Command: c.failed, Tests: true, Failures: []string{"TestTotal"}}
		if got := covers(memory.Run{Command: c.later}, failed); got != c.want {
			t.Errorf("%q after %q: got %v", c.later, c.failed, got)
		}
	}
	if !covers(memory.Run{Command: "cargo test"}, memory.Run{Command: "cargo build"}) {
		t.Error("passing tests do not cover a failed build")
	}
}
