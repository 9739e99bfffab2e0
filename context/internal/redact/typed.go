package redact

import (
	"strings"
	"unicode"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact/internal/gitleaks"
)

// typedRules are for secrets as people type them in a message or a command.
// Gitleaks passes most of these over, because they do not look random.
func typedRules() []rule {
	const (
		words    = `(?i:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|(?:api|access|secret|private|signing|encryption|license|master)[_-]?key)`
		keywords = "pass|pwd|secret|token|credential|key"
		value    = `(?:"([^"\n]+)"|'([^'\n]+)'|\x60([^\x60\n]+)\x60|([^\s"'\x60=>][^\s"'\x60]*))`
	)
	typed := func(id, keywords, pattern string, accept func(lead, secret string) bool) rule {
		return rule{&gitleaks.Rule{ID: id, Keywords: keywords, Pattern: pattern, Spans: id == "private-key"}, accept}
	}
	genuine := func(_, secret string) bool { return !isPlaceholder(secret) }
	random := func(_, secret string) bool { return !isPlaceholder(secret) && looksMadeUp(secret) }
	return []rule{
		typed("password", keywords, words+`["']?[ \t]*(?::=|=>|[=:])[ \t]*`+value, isAssignedSecret),
		typed("password", keywords, `--[\w-]*`+words+`[ \t]+`+value, random),
		typed("password", "password|passphrase", `(?i:\bpass(?:word|phrase)(?: for \S+)? (?:is|was|to)(?: now)?:?) `+value, random),
		typed("url-password", "://", `\w://[^\s/:@"'<>]*:([^\s/"'<>]+)@[\w\[]`, genuine),
		typed("authorization", "bearer|authorization", `(?i:\bbearer|\bauthorization["']?: *["']?(?:basic|token)) +([\w.~+/=-]{8,})`, random),
		typed("api-key", "sk-", `\b(sk-[\w-]{20,})`, func(_, secret string) bool { return entropy(secret) > 4 }),
		// A key whose end was cut off is still most of a key.
		typed("private-key", "-----begin", `-----BEGIN[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})+`, genuine),
	}
}

// isAssignedSecret judges what is assigned to a name such as "password". In
// code and in prose most such values are variables, types or plain words.
func isAssignedSecret(lead, value string) bool {
	name := lead[:strings.IndexAny(lead, "\"' \t:=")]
	operator := strings.TrimLeft(lead[len(name):], `"'`)
	quoted := strings.ContainsAny(operator, "\"'`")
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	last := parts[len(parts)-1]
	variable := name == strings.ToUpper(name)
	password := strings.HasSuffix(last, "password") || strings.HasSuffix(last, "passwd") || strings.HasSuffix(last, "passphrase")
	switch {
	case len(value) < 4 || isPlaceholder(value), name == "PASS", name == "PWD", name == "OLDPWD":
		return false
	case strings.HasSuffix(last, "pass") && (last != "pass" && !strings.HasSuffix(name, "Pass") || name == "pass"): // bypass, a compiler's pass
		return false
	case !quoted && (strings.ContainsAny(value, "([{") && !variable || strings.HasPrefix(value, ":")): // an expression
		return false
	case variable && strings.HasPrefix(operator, "=") && !strings.HasPrefix(operator, "= "):
		return true
	case password && quoted:
		return !strings.Contains(value, " ") || strings.HasSuffix(last, "phrase")
	case password && operator == "=":
		return !strings.Contains(strings.ToLower(value), "pass") && !strings.Contains(value, ".") || looksMadeUp(value)
	}
	return !strings.Contains(value, " ") && looksMadeUp(value) && (quoted || !isCodeReference(value))
}

// looksMadeUp reports whether s is no word, number or ordinary name: it mixes
// letters with digits.
func looksMadeUp(s string) bool {
	return len(s) >= 6 && strings.ContainsAny(s, "0123456789") && strings.ContainsFunc(s, unicode.IsLetter)
}

// isCodeReference reports whether s names a type, a field or a place in a file.
func isCodeReference(s string) bool {
	return compiled(`^[*&]?(?:[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+(?::\d+)*|(?i:u?int|float|utf-?|sha-?|base|oauth|[hre]s)\d+\w*)[,;.)]*$`).MatchString(s)
}

// isPlaceholder reports whether s only stands for a secret, or is a default
// that everyone knows.
func isPlaceholder(s string) bool {
	s = strings.ToLower(strings.TrimRight(s, ",;.)"))
	if strings.Trim(s, "x*.…_-") == "" || strings.HasPrefix(s, strings.ToLower(Mark)) {
		return true
	}
	switch s {
	case "true", "false", "null", "none", "nil", "undefined", "string", "required", "changeme", "change-me", "change_me",
		"password", "pass", "secret", "token", "example", "test", "todo", "admin", "root", "guest", "user",
		"postgres", "mysql", "redis", "mongo", "minioadmin", "development", "production":
		return true
	}
	return compiled(`^(?:\$[a-z_]+$|\$[{(]|\{\{|\{\w*\}$|<[^>]*>?$|%\w+%?$|your[-_ ]|(?:process\.env|os\.environ|env)[.\[])|\.\.\.$|…$`).MatchString(s)
}
