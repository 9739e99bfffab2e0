package logfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLogStaysBoundedAndKeepsTheNewestLines(t *testing.T) {
	dir := t.TempDir()
	log := File(filepath.Join(dir, "log"))
	for i := range 1000 {
		Printf(log, "line %d \x1b[2J\n%s", i, strings.Repeat("word ", 1000))
	}
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != 2 {
		t.Fatalf("want the log and one older one, got %v, %v", entries, err)
	}
	for _, entry := range entries {
		if info, _ := entry.Info(); info.Size() > Limit {
			t.Errorf("%s has %d bytes", entry.Name(), info.Size())
		}
	}
	data, _ := os.ReadFile(string(log))
	if !strings.Contains(string(data), " line 999 word ") || strings.Contains(string(data), "\x1b") {
		t.Error("the last line is missing, or holds an escape code")
	}
}
