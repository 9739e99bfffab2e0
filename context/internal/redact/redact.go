// Package redact takes secrets out of text before it is stored or sent. It
// knows gitleaks' rules, the ways people type passwords, the values in the
// project's .env files and in our own environment, and the user's own patterns.
package redact

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// Redactor finds the secrets of one project. It is safe for concurrent use,
// and follows changes to the .env files, so it can be kept.
type Redactor struct {
	env      envValues
	environ  func() []value
	patterns func() []*regexp.Regexp

	formerFile string // "" if nothing is remembered
	former     func() formerValues
	met        metValues
}

// New returns a Redactor for the worktree at root, which may be "" for none.
// All that a pattern matches is a secret, or only its group named "secret" if
// it has one. A pattern that is no regular expression is taken literally.
// Nothing is read or compiled until a text needs it.
func New(root string, patterns []string) *Redactor {
	r := &Redactor{
		env:      envValues{roots: []string{root}},
		environ:  sync.OnceValue(func() []value { return environValues(os.Environ()) }),
		patterns: sync.OnceValue(func() []*regexp.Regexp { return lists.Map(patterns, userPattern) }),
	}
	r.former = sync.OnceValue(func() formerValues { return readFormer(r.formerFile, r.env.current()) })
	return r
}

// ForStore is New for a store's worktree, and for any others at the roots. It also knows
// the .env files that saves have come across, and the values that Remember has recorded.
func ForStore(store *refs.Store, patterns []string, roots ...string) *Redactor {
	r := New(store.Git.Root, patterns)
	r.formerFile, r.env.lists = store.Path(state.FormerValues), []string{store.Path(state.EnvFiles)}
	if len(roots) > 0 {
		r.env.roots, r.env.lists = append(r.env.roots, roots...), lists.Map(store.StateDirs(), state.EnvFiles.In)
	}
	return r
}

func userPattern(pattern string) *regexp.Regexp {
	if re, err := regexp.Compile(pattern); err == nil {
		return re
	}
	return regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")))
}

// span is where a secret lies in a text.
type span struct {
	start, end int
	rule       string
	certain    bool
}

// subject is a text to search.
type subject struct {
	text   string
	path   string // "" for text that is no file
	binary bool   // nothing need part one value from the next
}

// Text returns s with Mark in place of each secret. Redact before shortening
// a text, since half a secret is not recognised, and after text.Printable,
// which can join the halves of one.
func (r *Redactor) Text(s string) string {
	spans := r.scan(subject{text: s}, r.environ())
	if len(spans) == 0 {
		return s
	}
	var out strings.Builder
	done := 0
	for _, secret := range spans {
		out.WriteString(s[done:secret.start])
		out.WriteString(Mark)
		done = secret.end
	}
	return out.String() + s[done:]
}

// Echoes returns a replacer of the secrets that a command lost when it became
// redacted, for its output, where they may stand with nothing to show what they are.
func Echoes(command, redacted string) *strings.Replacer {
	const shortest = 6 // a shorter one would take parts of other words with it
	var pairs []string
	kept := strings.Split(redacted, Mark)
	rest := strings.TrimPrefix(command, kept[0])
	for i, next := range kept[1:] {
		secret := strings.TrimSuffix(rest, next)
		if i+2 < len(kept) {
			secret, rest, _ = strings.Cut(rest, next)
		}
		if len(secret) >= shortest {
			pairs = append(pairs, secret, Mark)
		}
	}
	return strings.NewReplacer(pairs...)
}

// scan returns the secrets in a text, in order and apart. Those of the further
// values are among them.
func (r *Redactor) scan(in subject, further []value) []span {
	s := in.text
	if s == "" {
		return nil
	}
	spans := scanValues(in, r.env.current())
	r.met.note(s, spans)
	spans = slices.Concat(spans, r.former().scan(s), scanValues(in, further), allRules().scan(in), scanPasswordFile(in))
	for _, re := range r.patterns() {
		group := max(re.SubexpIndex("secret"), 0)
		for _, m := range re.FindAllStringSubmatchIndex(s, -1) {
			spans = append(spans, span{m[2*group], m[2*group+1], "redact.patterns", true})
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var apart []span
	for _, next := range spans {
		switch last := len(apart) - 1; {
		case next.start >= next.end || withinMark(s, next):
		case last >= 0 && next.start <= apart[last].end:
			apart[last].end = max(apart[last].end, next.end)
			if next.certain && (!apart[last].certain || apart[last].rule == "password") { // which says the least
				apart[last].rule, apart[last].certain = next.rule, true
			}
		default:
			apart = append(apart, next)
		}
	}
	return apart
}

// withinMark reports whether the span is only what an earlier redaction left.
func withinMark(s string, sp span) bool {
	if sp.end-sp.start > len(Mark) {
		return false
	}
	return strings.Contains(s[max(0, sp.end-len(Mark)):min(len(s), sp.start+len(Mark))], Mark)
}
