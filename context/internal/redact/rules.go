package redact

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact/internal/gitleaks"
)

// rule is a kind of secret. Its patterns are compiled when a keyword is first seen.
type rule struct {
	*gitleaks.Rule
	// accept, if set, has the last word. It gets the text before the secret in the match.
	accept func(lead, secret string) bool
}

// keyword leads from a word to a rule that is worth trying near it.
type keyword struct {
	word string
	rule int
}

// ruleSet finds every keyword in one pass: they are filed by their first two letters.
type ruleSet struct {
	rules    []rule
	keywords [1 << 10][]keyword
}

func slot(a, b byte) int { return int(a&31)<<5 | int(b&31) }

var allRules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{}
	for i := range gitleaks.Rules {
		set.rules = append(set.rules, rule{Rule: &gitleaks.Rules[i]})
	}
	set.rules = append(set.rules, typedRules()...)
	for i, r := range set.rules {
		for word := range strings.SplitSeq(r.Keywords, "|") {
			at := slot(word[0], word[1])
			set.keywords[at] = append(set.keywords[at], keyword{word, i})
		}
	}
	return set
})

// window is a part of a text that one rule is tried on.
type window struct{ rule, start, end int }

// windows returns the lines that hold a keyword, each with the line after it.
func (set *ruleSet) windows(s string) []window {
	var (
		windows    []window
		latest     = map[int]int{} // by rule
		start, end int             // of this line and the next
	)
	for i := 0; i+1 < len(s); i++ {
		if i == 0 || s[i-1] == '\n' {
			start, end = i, lineEnd(s, min(lineEnd(s, i)+1, len(s)))
		}
		for _, k := range set.keywords[slot(s[i], s[i+1])] {
			if len(s)-i < len(k.word) || !strings.EqualFold(s[i:i+len(k.word)], k.word) {
				continue
			}
			w := window{k.rule, start, end}
			if set.rules[k.rule].Spans {
				w.start, w.end = max(0, start-spanBefore), min(len(s), end+spanAfter)
			}
			if at, ok := latest[k.rule]; ok && windows[at].end >= w.start {
				windows[at].end = w.end
			} else {
				latest[k.rule] = len(windows)
				windows = append(windows, w)
			}
		}
	}
	return windows
}

// How far a secret of many lines may reach from its keyword: a private key is the longest.
const spanBefore, spanAfter = 512, 16 << 10

func lineEnd(s string, from int) int {
	if i := strings.IndexByte(s[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(s)
}

// scanRules finds the secrets that a rule describes. The path is "" for text that is no file.
func scanRules(path, s string) []span {
	set := allRules()
	var spans []span
	for _, w := range set.windows(s) {
		r := set.rules[w.rule]
		if r.Path != "" && (path == "" || !compiled(r.Path).MatchString(path)) {
			continue
		}
		part := s[w.start:w.end]
		for _, m := range compiled(r.Pattern).FindAllStringSubmatchIndex(part, -1) {
			if start, end, ok := r.secret(part, m); ok {
				spans = append(spans, span{w.start + start, w.start + end, r.ID})
			}
		}
	}
	return spans
}

// isGeneral reports whether a rule goes by the words around a value, and not by
// the form of one service's keys.
func isGeneral(id string) bool {
	return slices.Contains([]string{"password", "url-password", "authorization", "generic-api-key", "curl-auth-header", "curl-auth-user", "jwt"}, id)
}

// secret picks the secret out of match m, and reports whether it is a real one.
func (r rule) secret(s string, m []int) (start, end int, ok bool) {
	group := r.Group
	for g := 1; group == 0 && 2*g < len(m); g++ {
		if m[2*g] < m[2*g+1] {
			group = g
		}
	}
	if start, end = m[2*group], m[2*group+1]; start < 0 {
		return 0, 0, false
	}
	// The match takes in the whole name that its keyword is a part of.
	from := m[0]
	for from > 0 && m[0]-from < 50 && isNameByte(s[from-1]) {
		from--
	}
	secret := s[start:end]
	if r.Entropy > 0 && entropy(secret) <= r.Entropy || r.accept != nil && !r.accept(s[from:start], secret) {
		return 0, 0, false
	}
	near := s[max(0, from-200):from]
	line := near[strings.LastIndexByte(near, '\n')+1:] + s[from:lineEnd(s[:min(len(s), end+200)], end)]
	if r.accept == nil && (allows(r.Allow, secret, s[from:m[1]], line) || allows(gitleaks.Global, secret, "", "")) {
		return 0, 0, false
	}
	// With a secret in several groups, such as a JSON token's parts, all of them go.
	if r.Group == 0 && r.accept == nil && group > 0 && end-start < minSecret {
		return m[0], m[1], true
	}
	return start, end, true
}

// minSecret is the length below which a group is taken for a detail of its pattern.
const minSecret = 8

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
