package redact

import (
	"strings"
	"unicode"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact/internal/gitleaks"
)

// typedRules are for secrets as people type them in a message or a command.
// Gitleaks passes most of these over, because they do not look random.
func typedRules() []*rule {
	const (
		words    = `(?i:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|(?:api|access|secret|private|signing|encryption|license|master)[_-]?key)`
		keywords = "pass|pwd|secret|token|credential|api|access|private|signing|encryption|license|master"
		// A bare value ends at the punctuation of scripts that put no space after it.
		stop   = `\s"'\x60\x00\x{3000}-\x{3011}\x{ff01}-\x{ff0f}\x{ff1a}-\x{ff1f}`
		value  = `(?:"([^"\n]+)"|'([^'\n]+)'|\x60([^\x60\n]+)\x60|([^` + stop + `=>][^` + stop + `]*))`
		quoted = `\\*['"][\\'"]*([^\s\\'",;)+][^\n\\'"]*)[\\'"]` // also as a shell or JSON quotes it again
		reader = `[^|\n]{0,80}(?:--password-stdin|--with-token|--passphrase-fd|sudo +-\w*S|chpasswd|passwd +--stdin|secret +(?:set|put|create)|secrets +(?:create|versions)|htpasswd +-\w*i)`
	)
	typed := func(id, keywords, pattern string, accept func(lead, secret string) bool) *rule {
		r := &rule{Rule: &gitleaks.Rule{ID: id, Keywords: keywords, Pattern: pattern, Spans: id == "private-key"}, accept: accept}
		if id == "password" || id == "authorization" { // these go by the words around a value
			r.certain = byName(isPasted)
		}
		return r
	}
	genuine := func(_, secret string) bool { return !IsPlaceholder(secret) }
	random := func(_, secret string) bool { return !IsPlaceholder(secret) && looksMadeUp(secret) }
	credential := typed("credential-file", "pass|token|secret|auth|key", `(?i:pass(?:word|wd)?|token|secret|auth(?:ident)?|key(?:-data)?)["']?[ \t]*[=:][ \t]*`+value,
		func(lead, secret string) bool { return !IsPlaceholder(secret) && isAssignedCredential(lead, secret) })
	credential.Path = credentialFiles
	inURL := typed("url-password", "://", `://[^\s/:@"'<>]*:([^\s/"'<>]+)@[\w\[]`, genuine)
	inDSN := typed("url-password", "@tcp(", `\w:([^\s:/"'<>\]}]+)@tcp\(`, genuine) // as Go's driver for MySQL takes it
	parameter := typed("password", "password=|pwd=", `(?i:password|pwd)=([^\s;&"'<\x60]+)`, func(_, secret string) bool { return isUnmistakable(secret) })
	inURL.certain, inDSN.certain, parameter.certain = isURLPassword, isURLPassword, inConnectionString
	return []*rule{
		credential,
		typed("password", keywords, words+`["']?[ \t]*(?::=|=>|[=:])[ \t]*`+value, isAssignedSecret),
		typed("password", keywords, words+`[ \t]+`+value, func(lead, secret string) bool { return strings.HasPrefix(lead, "--") && random(lead, secret) }),
		typed("password", "password|identified", `(?i:password(?: +for +\S+ *= *| +| *\( *)|identified(?: +with +\S+)? +by +)`+quoted, isSQLPassword),
		typed("password", "identified", `IDENTIFIED BY +(\w+)`, random),
		typed("password", "echo|printf", `(?:echo(?: +-[ne]+)?|printf(?: +["']?%s(?:\\n)?["']?)?) +`+value+` *\|`+reader, genuine),
		typed("password", "--password-stdin|--with-token|sudo -s|chpasswd", `(?:--password-stdin|--with-token|sudo -S|chpasswd)[^<\n]{0,80}<<< *`+value, genuine),
		inURL, inDSN, parameter,
		typed("authorization", "bearer|authorization", `(?i:bearer|authorization["']?(?::|：) *["']?(?:basic|token)) +([\w.~+/=-]{8,})`, random),
		typed("api-key", "sk-", `\b(sk-[\w-]{20,})`, func(_, secret string) bool { return entropy(secret) > 4 && !isPhrase(secret) }),
		// A key whose end was cut off is still most of a key.
		typed("private-key", "-----begin", `-----BEGIN[ A-Z0-9]*PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[nr])+[A-Za-z0-9+/=]{16,})+`, genuine),
	}
}

// credentialFiles matches the files in which a password is never a sample.
const credentialFiles = `(?i)(?:^|/)(?:\.npmrc|\.yarnrc(?:\.yml)?|\.pypirc|\.my\.cnf|\.s3cfg|\.boto|\.terraformrc|\.dockercfg|\.docker/config\.json|\.aws/credentials|\.kube/config|kubeconfig|\.cargo/credentials(?:\.toml)?)$`

// isAssignedCredential tells a credential from the other settings of a file for credentials.
func isAssignedCredential(lead, value string) bool {
	name := strings.ToLower(lead[:strings.IndexAny(lead, "\"' \t:=")])
	return len(value) >= minSecret && !strings.HasSuffix(name, "key") || isRandom(value) && !strings.Contains(value, ".") || strings.Contains(name, "pass") && len(value) >= 4
}

// isSQLPassword tells a quoted password from a string that happens to end in the word.
func isSQLPassword(lead, value string) bool {
	return !IsPlaceholder(value) && (looksMadeUp(value) && !strings.Contains(value, " ") ||
		strings.HasPrefix(lead, "PASSWORD ") || strings.HasPrefix(lead, "IDENTIFIED ") ||
		strings.Contains(lead, " '") && !strings.Contains(value, " "))
}

// isPhrase reports whether s is words joined by hyphens, as the name of a style or an algorithm is.
func isPhrase(s string) bool {
	return compiled(`^[a-z]+(?:[-_][A-Za-z]?[a-z]*\d{0,5}){3,}$`).MatchString(s)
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
	case len(value) < 4 || IsPlaceholder(value), name == "PASS", name == "PWD", name == "OLDPWD":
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
	return len(s) >= 6 && strings.ContainsAny(s, "0123456789") && strings.ContainsFunc(s, hasCase)
}

// hasCase reports whether r is a letter of a script that puts spaces between words.
func hasCase(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }

// isCodeReference reports whether s names a type, a field or a place in a file.
func isCodeReference(s string) bool {
	return compiled(`^[*&]?(?:[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+(?::\d+)*|(?i:u?int|float|utf-?|sha-?|base|oauth|argon|pbkdf|md|aes-?|rsa-?|ed|[hre]s)\d+\w*)[,;.)]*$`).MatchString(s)
}

// IsPlaceholder reports whether s only stands for a secret, or is a default
// that everyone knows.
func IsPlaceholder(s string) bool {
	s = strings.ToLower(strings.TrimRight(s, ",;.)"))
	if strings.Trim(s, "x*.…_-") == "" || strings.HasPrefix(s, "[redacted") {
		return true
	}
	switch s {
	case "true", "false", "null", "none", "nil", "undefined", "string", "required", "changeme", "change-me", "change_me",
		"password", "pass", "secret", "token", "example", "test", "todo", "admin", "root", "guest", "user",
		"postgres", "mysql", "redis", "mongo", "minioadmin", "development", "production":
		return true
	}
	return compiled(`^(?:\$(?:[a-z_]+\d?|\d)$|%[a-z]$|\$[{(]|\{\{|\{\w*\}$|<[^>]*>?$|%\w+%?$|your[-_ ]|(?:process\.env|os\.environ|env)[.\[])|\.\.\.$|…$`).MatchString(s)
}
