package search

import (
	"iter"
	"strings"
	"unicode"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// tokens yields the identifiers and words of s as they are written.
func tokens(s string) iter.Seq[string] {
	return strings.FieldsFuncSeq(s, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}

// terms returns the stems of a token's words. An identifier also counts whole,
// so that "github" finds "GitHub", and the exact name outranks its parts.
func terms(token string) []string {
	words := text.Words(token)
	if len(words) > 1 {
		words = append(words, strings.Join(words, ""))
	}
	for i, word := range words {
		words[i] = stem(word)
	}
	return words
}

// stem takes off the commonest English endings. The result need not be a word:
// it only has to be the same for "cache", "caches", "cached" and "caching".
func stem(word string) string {
	if !strings.HasSuffix(word, "ss") && len(word) > 3 {
		word = strings.TrimSuffix(word, "s")
	}
	for _, ending := range []string{"ing", "ed", "e"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) > 2 {
			word = root
			break
		}
	}
	switch n := len(word); {
	case n > 2 && word[n-1] == 'y':
		return word[:n-1] + "i"
	case n > 3 && word[n-1] == word[n-2] && word[n-1] >= 'a' && word[n-1] <= 'z':
		return word[:n-1]
	}
	return word
}

// A matcher tells which of a query's terms a token holds. It remembers, since
// most tokens come up many times.
type matcher struct {
	wanted map[string]int
	seen   map[string]match
}

type match struct {
	words int
	terms []int // values of matcher.wanted
}

func newMatcher(query string) matcher {
	m := matcher{wanted: map[string]int{}, seen: map[string]match{}}
	for token := range tokens(query) {
		for _, term := range terms(token) {
			if _, ok := m.wanted[term]; !ok {
				m.wanted[term] = len(m.wanted)
			}
		}
	}
	return m
}

func (m matcher) match(token string) match {
	found, ok := m.seen[token]
	if ok {
		return found
	}
	for _, term := range terms(token) {
		found.words++
		if i, ok := m.wanted[term]; ok {
			found.terms = append(found.terms, i)
		}
	}
	m.seen[token] = found
	return found
}
