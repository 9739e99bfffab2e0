package text

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Words splits s into lower-case words without accents. Identifiers come apart
// (parseHTTPHeader and parse_http_header give the same three words), and each
// character of a script that is written without spaces is a word.
func Words(s string) []string {
	var (
		words []string
		word  strings.Builder
		prev  rune
	)
	flush := func() {
		if word.Len() > 0 {
			words = append(words, word.String())
			word.Reset()
		}
	}
	runes := []rune(norm.NFKD.String(s))
	for i, r := range runes {
		switch {
		case r > unicode.MaxASCII && unicode.Is(unicode.Mn, r):
			continue
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			flush()
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
			flush()
			words = append(words, string(r))
		default:
			endsAcronym := unicode.IsUpper(prev) && i+1 < len(runes) && unicode.IsLower(runes[i+1])
			if unicode.IsUpper(r) && (!unicode.IsUpper(prev) || endsAcronym) {
				flush()
			}
			word.WriteRune(unicode.ToLower(r))
		}
		prev = r
	}
	flush()
	return words
}

// Stem takes one common English ending off a word, if at least so many bytes stay.
func Stem(word string, least int) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= least {
			return root
		}
	}
	return word
}
