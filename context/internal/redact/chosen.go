package redact

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// isChosen reports whether what stands in a password's place is somebody's own: it is
// no reference to one, no placeholder, and no stock password of local examples.
func isChosen(s string) bool {
	s = strings.TrimRight(s, ",;.)")
	return (len(s) >= minSecret || looksMadeUp(s)) && isASCII(s) && !IsPlaceholder(s) && !isReference(s) && !isStock(s)
}

// isUnmistakable is isChosen for a place where a word may stand for other reasons.
func isUnmistakable(s string) bool { return looksMadeUp(s) && isChosen(s) }

// isReference reports whether s says where a value comes from, or is the value encrypted.
func isReference(s string) bool {
	return compiled(`^(?:[$%{\[<(~\\]|[!*&][a-zA-Z_-]+$|@[\w.-]+@$|__\w+__$|\.{0,2}/(?:[\w.-]+/|[a-z_-]+$)|[A-Za-z]:\\|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|(?i:enc[(\[]|(?:env|file|vault|arn|secret|ssm|kms|classpath|workspace|npm|link|catalog|github):)|(?:required|nullable|sometimes)\||[a-z][a-z_.-]+(?:/[a-z][a-z0-9_.-]*)+$|[\w+]+://|[\^v]?\d+\.\d+)`+
		`|[$#]\{|[$%]\(|\{\{|\{[\w.]*\}|^[A-Za-z_.]+[(\[]|^[a-z]+(?:\.[\w$]+){2,}$`).MatchString(s) || isCodeReference(s) && !isRandom(s)
}

// isStock reports whether s is of the kind that tutorials and local set-ups use.
func isStock(s string) bool {
	const (
		marks = `example|sample|dummy|placeholder|change.?(?:me|this|it)|replace|insert|insecure|redacted|your|not.?(?:real|secure|a.?secret)|xxxx|\*\*\*|abcdef|foobar`
		words = `p[a@4][s$5]{2}(?:w[o0]?r?d)?|pwd?|s[e3]cr[e3]t|admin|root|user|guest|test(?:ing)?|dev(?:elopment)?|local(?:host)?|demo|default|temp|my|the|some|new|old|bad|wrong|strong|` +
			`app|db|database|docker|postgres(?:ql)?|mysql|mariadb|mongo(?:db)?|redis|rabbit(?:mq)?|minio|elastic|keycloak|wordpress|airflow|oracle|neo4j|grafana|` +
			`foo|bar|baz|hello|world|abc|qwerty|asdf?|letmein|hunter2|api|access|key|token|passwort|kennwort|disabled|optional|encrypted|plaintext`
	)
	s = strings.ToLower(s)
	return !strings.ContainsFunc(s, unicode.IsLetter) || compiled(marks).MatchString(s) ||
		compiled(`^(?:(?:`+words+`)[-_.!@]?)+(?:\d|12|123\d*)?[!$]?$`).MatchString(s) ||
		compiled(`^[a-z_-]*(?:pass(?:word|wd)?|pwd|secret|token|key|here|_test)$`).MatchString(s)
}

// isOwnPassword judges a password in a place that holds nothing else. A plain word
// counts too, unless it also names the account or the database.
func isOwnPassword(in subject, at extent) bool {
	secret := in.text[at.start:at.end]
	if looksMadeUp(secret) || !isChosen(secret) {
		return isChosen(secret)
	}
	near := in.text[max(0, at.start-nearAfter):min(len(in.text), at.end+nearAfter)]
	accounts := compiled(`(?i)(?:user(?:name)?|db|database|name)["']?[ \t]*(?:=>|[=:,])[ \t]*["']?([\w-]+)|(?:://| -u ?)([\w-]+)`).FindAllStringSubmatch(near, -1)
	return !slices.ContainsFunc(accounts, func(m []string) bool { return m[1]+m[2] == secret })
}

// isURLPassword judges what stands between a URL's user and its host. A plain word counts
// only for a host that is neither this machine, a container nor an example, and not on the
// web, whose URLs with one are nearly all samples.
func isURLPassword(in subject, at extent) bool {
	if compiled(`^@sha(?:256|512):`).MatchString(in.text[at.end:]) { // an image's tag and digest
		return false
	}
	secret := in.text[at.start:at.end]
	if plain, err := url.PathUnescape(secret); err == nil {
		secret = plain
	}
	if looksMadeUp(secret) || !isChosen(secret) {
		return isChosen(secret)
	}
	host := compiled(`^[\w.-]*`).FindString(in.text[at.end+1:])
	return strings.Contains(host, ".") && !compiled(`^127\.|^0\.|example|localhost|\.test$`).MatchString(host) &&
		!compiled(`https?://[^/]*$`).MatchString(in.text[max(0, at.start-nearBefore):at.start]) && isOwnPassword(in, at)
}

// isArgumentPassword judges what a well-known program is given as its password. A plain
// word could be the rest of a sentence, unless it is joined to its flag.
func isArgumentPassword(in subject, at extent) bool {
	secret := in.text[at.start:at.end]
	return !strings.ContainsAny(secret, " =") && (isUnmistakable(secret) || strings.HasSuffix(in.text[:at.start], " -p") && isOwnPassword(in, at))
}

// inConnectionString judges a password that is one of a line's several parameters.
func inConnectionString(in subject, at extent) bool {
	near := in.text[max(0, at.start-nearBefore):at.start]
	return isUnmistakable(in.text[at.start:at.end]) &&
		compiled(`(?i)(?:\b(?:server|host|data source)=[^\s;]+;|jdbc:\w+:)[^\n"']*$`).MatchString(near)
}

// isPasted judges a labelled value that may as well be a variable, a number or the next word of a sentence.
func isPasted(in subject, at extent) bool {
	return !in.binary && !isNameByte(in.text[at.start-1]) && isGenerated(strings.TrimRight(in.text[at.start:at.end], ",;.)"))
}

// isGenerated reports whether s has digits in several places or a symbol, and is no piece of code.
func isGenerated(s string) bool {
	return len(s) >= minSecret && isUnmistakable(s) && strings.ContainsFunc(s, unicode.IsLower) && compiled(`\d[A-Za-z]+\d|[!@#$%^&]`).MatchString(s) &&
		!compiled(`^-?0x|[(\[<\\, ]|&\w+=|^[A-Za-z_]{3,}(?:\d+_?[A-Za-z][a-z_]{2,}[A-Za-z_]*)+\d*$`).MatchString(s)
}
