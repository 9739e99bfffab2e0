package config

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// NotTaken is a value of the committed file that would protect less than the user's own.
type NotTaken struct {
	Key     string `json:"key"`
	Value   string `json:"value"`   // as committed
	Kept    string `json:"kept"`    // what applies instead
	Command string `json:"command"` // adopts Value for this clone
}

// String says what was not taken, on one line.
func (n NotTaken) String() string {
	return n.Key + " = " + text.Shorten(text.Line(n.Value), 80) + " in " + projectName + " would protect less"
}

// A rule returns the value that applies when the committed file asks for one in
// place of the user's own, and whether that gives the file all it asked for.
type rule func(own, asked value) (result string, whole bool)

// ruleFor returns the rule of a setting that is not personal. One that is not
// named here cannot be changed by the committed file.
func ruleFor(key string) rule {
	switch key {
	case "sync.timeout", "retention.max", "retention.budget", "capture.max_file", "capture.max_total", "context.threshold", "watch.poll":
		return takeIf(func(own, asked value) bool { return level(asked) >= level(own) })
	case "watch.quiet", "watch.interval", "capture.cache", "handoff.resume_file":
		return takeIf(func(own, asked value) bool { return level(asked) <= level(own) })
	case "handoff.budget", "handoff.max_files": // they shape a brief, and guard nothing
		return takeIf(func(_, _ value) bool { return true })
	case "tools.files":
		return takeIf(func(own, asked value) bool { return itemsOf(own) == nil || len(lacking(own, asked)) == 0 })
	case "agent.save_on":
		return addMoments
	case "capture.skip":
		return addExclusions
	case "redact.patterns":
		return addPatterns
	}
	return takeIf(func(own, asked value) bool { return own.String() == asked.String() })
}

func takeIf(allowed func(own, asked value) bool) rule {
	return func(own, asked value) (string, bool) {
		if allowed(own, asked) {
			return asked.String(), true
		}
		return own.String(), false
	}
}

func addMoments(own, asked value) (string, bool) {
	return array(slices.Concat(itemsOf(own), lacking(own, asked))), len(lacking(asked, own)) == 0
}

// addExclusions puts the user's patterns last, where no ! of the file undoes them.
func addExclusions(own, asked value) (string, bool) {
	return array(slices.Concat(lacking(own, asked), itemsOf(own))), true
}

// addPatterns leaves out those that match plain words or numbers, since they would blank
// the user's notes and prompts for good.
func addPatterns(_, asked value) (string, bool) {
	const plain = "The quick brown fox jumps over the lazy dog, twice. The API in src/main.go listens on port 8080."
	narrow := slices.DeleteFunc(slices.Clone(itemsOf(asked)), func(pattern string) bool {
		found, _ := regexp.MatchString(pattern, plain) // it is known to compile
		return found
	})
	return array(narrow), len(narrow) == len(itemsOf(asked))
}

// level orders the values of one setting. False is below true.
func level(v value) float64 {
	switch v := v.(type) {
	case count:
		return float64(*v.p)
	case size:
		return float64(*v.p)
	case duration:
		return float64(*v.p)
	case fraction:
		return *v.p
	case flag:
		if *v.p {
			return 1
		}
	}
	return 0
}

func itemsOf(v value) []string {
	switch v := v.(type) {
	case list:
		return *v.p
	case patterns:
		return *v.p
	}
	return nil
}

// lacking returns the items of other that v does not have.
func lacking(v, other value) []string {
	return slices.DeleteFunc(slices.Clone(itemsOf(other)), func(item string) bool { return slices.Contains(itemsOf(v), item) })
}

// applyCommitted is apply for the committed file, which can protect more, never less.
func (s Setting) applyCommitted(c *Config, input string) error {
	if _, ok := s.field(c).(patterns); ok {
		if err := c.admitPatterns(patternsIn(input)); err != nil {
			return err
		}
	}
	var asked Config
	if err := s.apply(&asked, input); err != nil {
		return err
	}
	before := s.Value(*c)
	result, whole := ruleFor(s.Key)(s.field(c), s.field(&asked))
	if err := s.apply(c, result); err != nil {
		return err
	}
	if whole || s.Value(*c) != before {
		c.origins[s.Key] = ScopeProject
	}
	if !whole {
		c.NotTaken = append(c.NotTaken, NotTaken{
			Key: s.Key, Value: s.Value(asked), Kept: s.Shown(*c),
			Command: "git checkpoint config " + s.Key + " " + text.Argument(s.Value(asked)),
		})
	}
	return nil
}

// KeepsLess reports whether input would have less work saved or kept than c has.
// It is false of an input that is no value.
func (s Setting) KeepsLess(c Config, input string) bool {
	var asked Config
	if s.apply(&asked, input) != nil {
		return false
	}
	switch s.Key {
	case "capture.skip":
		return len(lacking(s.field(&c), s.field(&asked))) > 0
	case "retention.max", "retention.budget", "capture.max_file", "capture.max_total", "agent.save_on":
		_, whole := ruleFor(s.Key)(s.field(&c), s.field(&asked))
		return !whole
	}
	return false
}

// Limits on the committed file's redact.patterns. A few bytes of a regular
// expression can compile to megabytes.
const (
	maxPattern      = 4 << 10 // bytes
	maxPatternSteps = 100_000 // of all together, with repeats written out
	leastSteps      = 50      // what any pattern counts as
)

// admitPatterns counts committed patterns against the limits, before any is compiled.
func (c *Config) admitPatterns(items []string) error {
	total := c.patternSteps
	for _, item := range items {
		if len(item) > maxPattern {
			return errors.New("a pattern of 'redact.patterns' is longer than 4 KiB")
		}
		if re, err := syntax.Parse(item, syntax.Perl); err == nil { // applying it names the fault
			total += max(steps(re), len(item), leastSteps)
		}
		if total > maxPatternSteps {
			return errors.New("'redact.patterns' has too many patterns, or repeats such as {1000} that are too long")
		}
	}
	c.patternSteps = total
	return nil
}

// steps estimates the size of a compiled expression.
func steps(re *syntax.Regexp) int {
	n := 1 + len(re.Rune)
	if re.Op == syntax.OpCharClass {
		n = 1 + len(re.Rune)/64
	}
	for _, sub := range re.Sub {
		n += steps(sub)
	}
	if re.Op == syntax.OpRepeat {
		n *= max(re.Min, re.Max, 1)
	}
	return n
}
