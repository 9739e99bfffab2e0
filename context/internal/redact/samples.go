package redact

import "strings"

// samples are the folders and files of tests, examples, manuals and translations.
const samples = `(?i)(?:^|/)_*(?:tests?|specs?|e2e|test[_-]?data|fixtures?|mocks?|examples?|samples?|locales?|i18n|l10n|intl|lang|translations?)_*/|(?:^|/)docs?/.*\.(?:mdx?|rst|adoc)$|` +
	`(?:(?:^|/)(?:(?:test_|examples?[_-]|samples?[_-])[^/]*|conftest|readme|contributing|(?:validation)?messages(?:_\w+)?)|[._-](?:tests?|spec|example|sample)|(?-i:Tests?))(?:\.\w+)+$`

func isSample(path string) bool { return compiled(samples).MatchString(path) }

// byName narrows the verdict of a rule that knows a secret only by its name. Among samples,
// tokens are nearly all canned replies and keys test vectors, so a value counts there only
// if it may have come from a real account: as its password or key, or as a constant.
func byName(certain func(subject, extent) bool) func(subject, extent) bool {
	const account = `(?:(?i:pass(?:word|wd|phrase)|[a-z_]pass|pwd|(?:api|secret)[_-]?key|(?:api|app|client)[_-]?secret)|_(?:KEY|TOKEN|SECRET))\b[^,]*,?[^,]*$|(?i:login|connect|auth)[^\n]*,[^,]*$`
	return func(in subject, at extent) bool {
		if !certain(in, at) || !hasOwnName(in, at) {
			return false
		}
		return !isSample(in.path) || !isTestValue(in.text[at.start:at.end]) && compiled(account).MatchString(leadOf(in, at))
	}
}

// leadOf returns the text just before a value, which names it.
func leadOf(in subject, at extent) string { return in.text[max(0, at.start-48):at.start] }

// isTestValue reports whether s is of the kind that a test's author types: a short or
// plain word, or one that says what it is or counts up.
func isTestValue(s string) bool {
	const long = 24 // a key of this length counts up by chance
	return len(s) < minSecret || !looksMadeUp(s) || len(s) < long && compiled(`123|456|789|abcd|efgh`).MatchString(s) ||
		compiled(`p[a@4][s$5]{2}|s[e3]c[ru]|token|test|fake|mock|valid|wrong|str[o0]ng|hunter2|tr0ub4dor|123456|\\u[0-9a-f]{4}`).MatchString(strings.ToLower(s))
}

// hasOwnName reports whether the word before a value is no part of a type's name, such as
// AWS::ApiGateway::ApiKey, or of an ARN.
func hasOwnName(in subject, at extent) bool {
	return !compiled(`::\w+["']:\W*$|:secret:$`).MatchString(leadOf(in, at))
}
