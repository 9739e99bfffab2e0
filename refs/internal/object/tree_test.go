package object

import (
	"strings"
	"testing"
)

func FuzzParseTree(f *testing.F) {
	f.Add([]byte("100644 a\x00" + strings.Repeat("x", 20) + "40000 b c\x00" + strings.Repeat("\x00", 20)))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := ParseTree(data, 20)
		if err == nil && len(data) > 0 && len(entries) == 0 {
			t.Fatal("content gave no entry")
		}
		for _, e := range entries {
			if e.Path == "" || strings.Contains(e.Path, "\x00") || len(e.ID) != 40 {
				t.Fatalf("accepted %+v", e)
			}
		}
	})
}
