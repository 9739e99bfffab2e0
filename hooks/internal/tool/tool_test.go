package tool

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

type sample struct {
	ID    string   `json:"id"`
	Patch string   `json:"patch"`
	Paths []string `json:"paths"`
	Inner *sample  `json:"inner"`
}

func TestALargeResultIsCutToFit(t *testing.T) {
	id := strings.Repeat("a", 64)
	result := sample{ID: id, Patch: strings.Repeat("é<", 1<<20), Inner: &sample{Paths: slices.Repeat([]string{"some/path"}, 1<<17)}}
	cut := fit(&result)
	data, _ := json.Marshal(result)
	if !cut || len(data) > MaxResult || len(data) < MaxResult/2 {
		t.Errorf("cut %v, to %d bytes", cut, len(data))
	}
	if result.ID != id || !utf8.ValidString(result.Patch) || result.Inner.Paths[0] != "some/path" {
		t.Errorf("damaged: %.200s", data)
	}
}

func TestASmallResultOnlyLosesWhatCannotBeSeen(t *testing.T) {
	result := sample{Patch: "a\n\tb\U000e0041", Paths: []string{"x\x1b[2J"}}
	if fit(&result) || result.Patch != "a\n\tb" || result.Paths[0] != "x" {
		t.Errorf("got %+v", result)
	}
}
