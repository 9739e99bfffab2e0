package redact

import (
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact/internal/gitleaks"
)

// Patterns for paths.
const (
	// appSettings are the files from which an application takes its settings.
	appSettings = `(?i)(?:^|/)(?:(?:application|bootstrap|appsettings|(?:docker-)?compose|database|db|datasource|\.?secrets?|credentials|config|settings|local|values)(?:[._-][\w.-]*)?` +
		`\.(?:properties|ya?ml|toml|ini|json|xml)|[\w.-]*mcp(?:_config|_settings)?\.json|claude_desktop_config\.json|(?:web|app)\.config)$`
	// codeSettings are those that are written in the application's language.
	codeSettings = `(?i)(?:^|/)(?:(?:wp-|local_?)?(?:config|configuration|settings|database|secrets|credentials)(?:[._-](?:inc|local|dev|prod|production))?|settings/\w+|knexfile|ormconfig)\.(?:php|py|rb|[cm]?js|ts)$`
	// settingsFormats are the other files that may hold a setting, and scripts.
	settingsFormats = `(?i)\.(?:properties|ya?ml|toml|ini|cfg|conf|cnf|config|jsonc?|xml|tf|service|sh|bash|zsh|ps1|bat)$|(?:^|/)(?:Dockerfile|Makefile)(?:\.\w+)?$`
	// passwordFiles may hold one secret and nothing else, as those that Docker mounts do.
	passwordFiles = `(?i)(?:^|/)\.?secrets?/(?:[^/]+/)*[^/.]+(?:\.txt)?$|(?:^|[/._-])(?:pass(?:word|wd|phrase)?|secret|token|(?:api|secret|access)[_-]?key)(?:\.txt)?$`
)

// How the name of a secret setting ends.
const (
	settingKeywords = "pass|pwd|secret|token|key|salt|authorization"
	settingName     = `(?i:pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|salt|authorization)`
)

// settingRules find the passwords and keys that a file of settings gives outright.
func settingRules() []*rule {
	const (
		// The value may be that of a field "value", as in Kubernetes and in XML.
		operator = `["']?\]?(?:,?\s+"?value"?[=:]|[ \t]*(?:=>|[=:])|["'],)[ \t]*`
		// Without an end tag, "<password>" is a placeholder.
		element = `["']?>[ \t]*([^\s<]+)[ \t]*</`
		scheme  = `(?:(?:Bearer|Basic) )?`
		quoted  = `"` + scheme + `([^"\n]+)"|'` + scheme + `([^'\n]+)'`
		bare    = `([^\s"'\x60<=>][^\s"'\x60<]*)`
	)
	setting := func(id, path, values string, certain func(subject, extent) bool) *rule {
		return &rule{
			Rule:   &gitleaks.Rule{ID: id, Keywords: settingKeywords, Path: path, Pattern: settingName + `(?:` + operator + `(?:` + values + `)|` + element + `)`},
			accept: isSecretSetting, certain: byName(certain),
		}
	}
	return []*rule{
		setting("app-settings", appSettings, quoted+`|`+bare, isWholePassword),
		setting("code-settings", codeSettings, quoted, isWholePassword),
		setting("setting", settingsFormats, quoted+`|`+bare, func(in subject, at extent) bool { return looksMadeUp(in.text[at.start:at.end]) }),
	}
}

// isSecretSetting judges a value by the name that leads to it.
func isSecretSetting(lead, value string) bool {
	name := lead[:len(lead)-len(strings.TrimLeftFunc(lead, func(r rune) bool { return r <= '~' && isNameByte(byte(r)) }))]
	listed := strings.HasPrefix(lead[len(name)+1:], ",") && !strings.Contains(lead, "value")
	switch {
	case listed && name != strings.ToUpper(name) && !strings.HasPrefix(name, "--"): // only a constant or a flag is followed by its value
		return false
	case strings.Contains(value, " ") && (len(value) < 32 || !isRandom(value) || strings.Count(value, " ") > 3), !isChosen(value):
		return false
	case namesNoSecret(name), strings.HasSuffix(name, "GPG_KEY") && compiled(`^[0-9A-F]{40}$`).MatchString(value): // a fingerprint
		return false
	case compiled(`(?i:password|passwd|passphrase)$|[._-](?i:pass|pwd)$|[a-z](?:Pass|Pwd)$|^(?:pass|pwd|Pwd)$`).MatchString(name):
		return true
	}
	named := compiled(`(?i:secret|token|authorization|key_base|(?:api|app|access|secret|private|signing|encryption|master|license)[._-]?key)$|[A-Z]_SALT$`).MatchString(name) ||
		strings.HasSuffix(name, "_KEY") && len(value) >= 16 // a shorter one names an entry
	return named && (isLabelledSecret(value, false, false) || len(value) >= 32 && isRandom(value))
}

// namesNoSecret reports whether a name with a word such as "password" in it is that of
// an action, a switch, a caption or a step.
func namesNoSecret(name string) bool {
	words := strings.ToLower(compiled(`([a-z])([A-Z])`).ReplaceAllString(name, "${1}_$2"))
	return compiled(`public|publishable|^(?:label|hint|error|message)s?\.|(?:page|next|continuation|sync|cancel)[_-]?token|(?:^|[._-])(?:cache[_-]key|` +
		`(?:reset|forgot|change|confirm|show|hide|require|create|generate|use)[_-]?pass|(?:first|second|single|multi|render|shadow|depth)[_-]pass$)`).MatchString(words)
}

// isWholePassword is isOwnPassword, but not for the first word of a sentence.
func isWholePassword(in subject, at extent) bool {
	rest := strings.TrimSpace(in.text[at.end:lineEnd(in.text[:min(len(in.text), at.end+nearBefore)], at.end)])
	return (rest == "" || !isAlphanumeric(rest[0]) || looksMadeUp(in.text[at.start:at.end])) && isOwnPassword(in, at)
}

// passwordFileRule is the name under which a file's only word is found.
const passwordFileRule = "password-file"

func isPasswordFile(path string) bool {
	return path != "" && compiled(passwordFiles).MatchString(path) && !compiled(`/(?:README|VERSION|LICENSE|(?:CODE)?OWNERS)(?:\.txt)?$`).MatchString(path)
}

// scanPasswordFile finds the one word of a file that is named for a secret.
func scanPasswordFile(in subject) []span {
	word := strings.TrimSpace(strings.TrimPrefix(in.text, "\ufeff"))
	if len(word) > nearAfter || in.binary || strings.ContainsAny(word, " \t\n\x00") || !isPasswordFile(in.path) || !isChosen(word) ||
		isSample(in.path) && isTestValue(word) {
		return nil
	}
	start := strings.Index(in.text, word)
	return []span{{start, start + len(word), passwordFileRule, true}}
}
