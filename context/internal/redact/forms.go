package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact/internal/gitleaks"
)

// standsApart reports whether the key at s[start:end] is not just some letters
// of a longer word, or of encoded data.
func (r *rule) standsApart(in subject, start, end int) bool {
	s, form := in.text, r.form()
	if form.named && !form.endsWord {
		return true
	}
	prefix := s[start:min(end, start+8)]
	marked := strings.ContainsAny(prefix, "_-~.") || strings.Contains(s[start:end], " ")
	if !marked && base64Around(s, start, end) > maxNeighbours {
		return false
	}
	if (!form.startsWord || !joinedBefore(s[:start])) && (!form.endsWord || end == len(s) || !isAlphanumeric(s[end])) {
		return true
	}
	// A database puts nothing between columns, and some scripts nothing between words.
	return !form.named && isRandom(s[start:end]) && len(form.lead) >= 3 && (in.binary || marked && end-start >= 30)
}

// maxNeighbours is how many characters of base64 may touch a key, as the rest of a URL's path does.
const maxNeighbours = 64

// base64Around counts the characters of base64 that touch s[start:end], up to a little over maxNeighbours.
func base64Around(s string, start, end int) int {
	n := 0
	for ; start > 0 && n <= maxNeighbours && isBase64(s[start-1]); start-- {
		n++
	}
	for ; end < len(s) && n <= maxNeighbours && isBase64(s[end]); end++ {
		n++
	}
	return n
}

func isBase64(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' }

// joinedBefore reports whether s ends in a letter or digit that is no part of
// an escape, as in "\n", "%3D" or a terminal's colour code.
func joinedBefore(s string) bool {
	return s != "" && isAlphanumeric(s[len(s)-1]) &&
		!compiled(`(?:\\[nrt]|\\u[[:xdigit:]]{4}|(?:%|\\x)[[:xdigit:]]{2}|\[[\d;]*m)$`).MatchString(s[max(0, len(s)-12):])
}

// isCertain reports whether what a rule matched can be nothing but a secret.
func (r *rule) isCertain(secret string) bool {
	switch {
	case slices.Contains([]string{"generic-api-key", "curl-auth-header", "curl-auth-user", "jwt", "jwt-base64"}, r.ID):
		return false // these go by the words around a value, or are mostly samples that have expired
	case strings.HasSuffix(r.ID, "-client-id"), strings.Contains(r.ID, "-pub"):
		return false // meant to be seen
	case r.ID == "private-key":
		return isMostlyBase64(secret)
	case r.ID == "square-access-token" && entropy(secret) < 4.5:
		return false // zeros in base64 start as these keys do
	case compiled(`^s\.(?:[A-Z]{0,4}[a-z]{2,}\d{0,3}){2,}[A-Z]{0,4}\d{0,3}$`).MatchString(secret):
		return false // a field of s has the form of Vault's old tokens
	case r.Path != "":
		return !IsPlaceholder(strings.Trim(secret, `"`))
	}
	lower := strings.ToLower(secret)
	if strings.Contains(lower, "xxxxxx") || strings.Contains(lower, "example") {
		return false
	}
	// After a service's name, a variable can have the length of its keys.
	return !r.form().named || strings.ContainsAny(secret, "0123456789") || entropy(secret) > 4.2
}

// isMostlyBase64 tells a private key from code that reads one, or a sample with its body left out.
func isMostlyBase64(key string) bool {
	encoded, all := 0, 0
	for word := range strings.FieldsFuncSeq(key, func(r rune) bool { return r > unicode.MaxASCII || !isBase64(byte(r)) }) {
		if all += len(word); len(word) >= 16 && !compiled(`^(?:[A-Za-z]?[a-z]{2,}(?:[A-Z][a-z]{2,})+|[xX]+)$`).MatchString(word) {
			encoded += len(word)
		}
	}
	return encoded >= 16 && 3*encoded >= all
}

// isRandom reports whether s has digits and capitals, and few repeats.
func isRandom(s string) bool {
	return strings.ContainsAny(s, "0123456789") && strings.ContainsFunc(s, unicode.IsUpper) && entropy(s) > min(4.2, 0.8*math.Log2(float64(len(s))))
}

func allows(a gitleaks.Allow, secret, match, line string) bool {
	for _, check := range [][2]string{{a.Secret, secret}, {a.Match, match}, {a.Line, line}} {
		if check[0] != "" && compiled(check[0]).MatchString(check[1]) {
			return true
		}
	}
	secret = strings.ToLower(secret)
	for word := range strings.FieldsSeq(a.Stopwords) {
		if strings.Contains(secret, word) {
			return true
		}
	}
	return false
}

var compiledPatterns sync.Map

// compiled returns a built-in pattern, compiling it on first use.
func compiled(pattern string) *regexp.Regexp {
	re, ok := compiledPatterns.Load(pattern)
	if !ok {
		re, _ = compiledPatterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return re.(*regexp.Regexp)
}

// entropy returns the Shannon entropy of s, in bits a byte.
func entropy(s string) float64 {
	var counts [256]int
	for i := range len(s) {
		counts[s[i]]++
	}
	bits := 0.0
	for _, n := range counts {
		if n > 0 {
			p := float64(n) / float64(len(s))
			bits -= p * math.Log2(p)
		}
	}
	return bits
}

func isAlphanumeric(c byte) bool {
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func isNameByte(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '.' || c == '-' }
