package redact

import (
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
	// read, if set, takes the place of a pattern. It gets the keyword that stands
	// at s[at], and returns the secrets that follow and how far it has read.
	read func(s string, at int, word string) (secrets []extent, done int)
	// certain, if set, says whether a secret can be nothing else, where its form does not.
	certain func(in subject, secret extent) bool

	once  sync.Once
	shape form
}

// isForFile reports whether the rule is for one kind of file, and path is of that kind.
func (r *rule) isForFile(path string) bool {
	return r.Path != "" && path != "" && compiled(r.Path).MatchString(path)
}

// extent is a part of a text.
type extent struct{ start, end int }

// keyword leads from a word to a rule that is worth trying there.
type keyword struct {
	word string
	rule int
}

// ruleSet finds every keyword in one pass. Five bits of a byte tell letters apart whatever their case.
type ruleSet struct {
	rules    []*rule
	possible [1 << 15]bool      // by the first three bytes
	keywords [1 << 10][]keyword // by the first two
}

func slot(a, b byte) int { return int(a&31)<<5 | int(b&31) }

var allRules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{}
	for i := range gitleaks.Rules {
		set.rules = append(set.rules, &rule{Rule: &gitleaks.Rules[i]})
	}
	set.rules = slices.Concat(set.rules, typedRules(), settingRules(), codeRules(), []*rule{labelRule(), noteRule(), commandRule()})
	for i, r := range set.rules {
		for word := range strings.SplitSeq(r.Keywords, "|") {
			set.file(keyword{word, i}, word)
			if !isASCII(word[:min(len(word), 3)]) {
				first := string([]rune(word)[0])
				set.file(keyword{word, i}, strings.ToUpper(word))
				set.file(keyword{word, i}, strings.ToUpper(first)+word[len(first):])
			}
		}
	}
	return set
})

// Prepare builds the rules, which the first search otherwise does.
func Prepare() { allRules() }

// file makes a keyword be found where a text starts as spelling does.
func (set *ruleSet) file(k keyword, spelling string) {
	at := slot(spelling[0], spelling[1])
	if !slices.Contains(set.keywords[at], k) {
		set.keywords[at] = append(set.keywords[at], k)
	}
	for third := range byte(32) {
		if len(spelling) == 2 || spelling[2]&31 == third {
			set.possible[at<<5|int(third)] = true
		}
	}
}

const (
	// reach is how far a secret may run from its keyword: a private key is the longest.
	reach = 32 << 10
	// How far a match that does not start with its keyword may lie from it.
	nearBefore, nearAfter = 512, 2 << 10
	// shortestKey is the length of the shortest key that starts with a keyword of two letters.
	shortestKey = 20
)

// search is one pass of the rules over a text.
type search struct {
	subject
	spans []span
	done  map[int]int    // by rule, how far it has read
	near  map[int]extent // by rule, the part that it is still to be tried on
	fits  []*rule        // those for one kind of file that are known to be for this one
}

// scan finds the secrets that a rule describes.
func (set *ruleSet) scan(in subject) []span {
	x, s := search{subject: in, done: map[int]int{}, near: map[int]extent{}}, in.text
	for i, recent := -2, 0; i+2 < len(s); i++ {
		if recent = (recent<<5 | int(s[i+2]&31)) & (1<<15 - 1); !set.possible[recent] || i < 0 {
			continue
		}
		for _, k := range set.keywords[recent>>5] {
			if s[i]|0x20 != k.word[0]|0x20 && k.word[0] <= '~' || len(k.word) > 2 && k.word[2] <= '~' && s[i+2]|0x20 != k.word[2]|0x20 {
				continue
			}
			if len(k.word) == 2 && !isUnbroken(s[i:], shortestKey) {
				continue
			}
			if len(s)-i >= len(k.word) && strings.EqualFold(s[i:i+len(k.word)], k.word) && i >= x.done[k.rule] {
				x.try(set.rules[k.rule], k, i)
			}
		}
	}
	for i, r := range set.rules {
		if part, ok := x.near[i]; ok {
			x.matchWithin(r, part)
		}
	}
	return x.spans
}

// try applies a rule to its keyword at x.text[at].
func (x *search) try(r *rule, k keyword, at int) {
	s := x.text
	switch {
	case r.Path != "" && !x.fitsFile(r):
		x.done[k.rule] = len(s)
	case r.read != nil:
		var secrets []extent
		secrets, x.done[k.rule] = r.read(s[:min(len(s), at+nearAfter)], at, k.word)
		for _, secret := range secrets {
			x.spans = append(x.spans, span{secret.start, secret.end, r.ID, r.certain != nil && r.certain(x.subject, secret)})
		}
	case r.form().anchored:
		if m := r.form().re.FindStringSubmatchIndex(s[at:min(len(s), at+reach)]); m != nil {
			x.done[k.rule] = x.judge(r, m, at)
		}
	default:
		part := around(s, at, r.Spans)
		if waiting, ok := x.near[k.rule]; ok && waiting.end >= part.start {
			part.start = waiting.start
		} else if ok {
			x.matchWithin(r, waiting)
		}
		x.near[k.rule] = part
	}
}

func (x *search) fitsFile(r *rule) bool {
	if !slices.Contains(x.fits, r) && r.isForFile(x.path) {
		x.fits = append(x.fits, r)
	}
	return slices.Contains(x.fits, r)
}

func (x *search) matchWithin(r *rule, part extent) {
	for _, m := range r.form().re.FindAllStringSubmatchIndex(x.text[part.start:part.end], -1) {
		x.judge(r, m, part.start)
	}
}

// around returns what is near s[at]: unless a match spans lines, no more than its line and the next.
func around(s string, at int, spans bool) extent {
	start, end := max(0, at-nearBefore), min(len(s), at+nearAfter)
	if spans {
		return extent{start, end}
	}
	return extent{start + strings.LastIndexByte(s[start:at], '\n') + 1, lineEnd(s[:end], min(lineEnd(s[:end], at)+1, end))}
}

func lineEnd(s string, from int) int {
	if i := strings.IndexByte(s[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(s)
}

// isUnbroken reports whether s starts with n characters of a name.
func isUnbroken(s string, n int) bool {
	for i := range n {
		if i == len(s) || !isNameByte(s[i]) && s[i] != '~' {
			return false
		}
	}
	return true
}

func isASCII(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r > '~' }) }
