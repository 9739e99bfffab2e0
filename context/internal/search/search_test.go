package search

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestRank(t *testing.T) {
	docs := []string{
		"Rename parseHTTPHeader",
		"the header is long, and the footer is long, and so is everything between them",
		"Café menu moves to GitHub",
		"Retries are cached",
		"缓存失效",
		"the header",
	}
	for query, want := range map[string][]int{
		"http header":       {0, 5, 1},
		"parse_http_header": {0, 5, 1},
		"PARSEHTTPHEADER":   {0},
		"CAFE":              {2},
		"github":            {2},
		"retry":             {3},
		"caching":           {3},
		"缓存":                {4},
		"absent":            nil,
		"?!":                nil,
	} {
		var got []int
		for _, hit := range Rank(query, docs) {
			got = append(got, hit.Doc)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", query, got, want)
		}
	}
}

func TestRareWordsCountMore(t *testing.T) {
	docs := []string{"fix login", "fix logout", "fix menu", "drop sqlite"}
	if hits := Rank("fix sqlite", docs); len(hits) != 4 || hits[0].Doc != 3 {
		t.Errorf("got %v", hits)
	}
}

func TestSnippetShowsTheBestStretch(t *testing.T) {
	filler := strings.Repeat("some filler ", 20)
	got := Snippet("token "+filler+"the refresh token expires "+filler, "refresh token", 48)
	if want := "…filler the refresh token expires some filler…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzSnippet(f *testing.F) {
	f.Add("a long\ntext with \x1b[31mfooBar in it", "bar", uint8(12))
	f.Fuzz(func(t *testing.T, doc, query string, width uint8) {
		got := Snippet(doc, query, int(width))
		if utf8.RuneCountInString(got) > int(width) || strings.ContainsAny(got, "\n\x1b") {
			t.Fatalf("got %q for width %d", got, width)
		}
		for _, hit := range Rank(query, []string{doc, query}) {
			if !(hit.Score > 0) {
				t.Fatalf("score %v", hit.Score)
			}
		}
	})
}
