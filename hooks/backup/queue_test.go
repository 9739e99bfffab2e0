package backup

import (
	"testing"
	"time"
)

func TestFailuresDoubleTheWaitUpToALimit(t *testing.T) {
	began := time.Now()
	for failures, minutes := range map[int]time.Duration{0: 1, 1: 1, 2: 2, 3: 4, 4: 8, 5: 15, 1000: 15} {
		p, due := pace{Began: began, Failures: failures}, began.Add(minutes*time.Minute)
		if p.allows(due.Add(-time.Second)) || !p.allows(due) {
			t.Errorf("after %d failures the wait is not %d minutes", failures, minutes)
		}
	}
	if !(pace{Began: began}).allows(began.Add(-time.Hour)) {
		t.Error("a clock that was set back holds up the sync")
	}
}
