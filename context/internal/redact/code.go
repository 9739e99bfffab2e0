package redact

import (
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact/internal/gitleaks"
)

// stage may follow a secret's name, as in DB_PASSWORD_PROD.
const stage = `(?i:_?(?:prod(?:uction)?|stag(?:e|ing)|live|dev|\d))`

// codeRules find the passwords and keys that a program's text gives outright, in any file.
func codeRules() []*rule {
	const (
		quote = `\\?["'\x60]` // a notebook quotes its code again
		start = `(?:[bru@L]|u8)?` + quote
		value = start + `(?:(?:Bearer|Basic) )?([^\s"'\x60\\]+|(?:[a-z]{4} ){3}[a-z]{4})` + quote
		// declared is a type after the name, or an array's brackets.
		declared = `(?:\??:[ \t]*&?(?:'static )?\w+|\[\d*\]| string)?`
		assigned = `(?:` + quote + `)?[\])]?` + declared + `[ \t]*(?::=|=>|[=!]==?|[=:]|<-|\|\||\?\?| or )[ \t]*`
		// A setter takes the value, or it is the default of a variable that is looked up, or a macro's.
		given = `\([ \t]*|` + quote + `,[ \t]*|[ \t]+`
		// logins are calls that take a password after an account's name.
		logins = "login(|getconnection(|basicauth(|digestauth(|networkcredential(|passwordauthentication(|auth=|auth =|new pdo(|mysqli|convertto-securestring|password'|password\""
		login  = `(?:(?i:login|getConnection|BasicAuth|DigestAuth|NetworkCredential|PasswordAuthentication)|auth[ \t]*=[ \t]*|new PDO)\((?:(?:[^()[\],\n]|\[[^\],\n]*\])+,){1,2}[ \t]*` + value + `[ \t]*[),]|` +
			`mysqli(?:_connect)?\((?:[^(),\n]+,){2}[ \t]*` + value + `|ConvertTo-SecureString +(?:-String +)?` + value +
			`|#[\w-]*(?i:password)["'](?:,[ \t]*|\)\.(?:fill|type|send_?[kK]eys)\()` + value // a form's field
	)
	always := byName(func(subject, extent) bool { return true })
	return []*rule{
		{
			Rule:   &gitleaks.Rule{ID: "password", Keywords: settingKeywords, Pattern: settingName + stage + `?(?:` + assigned + `|` + given + `)` + value},
			accept: isSecretInCode, certain: always,
		},
		{
			Rule:   &gitleaks.Rule{ID: "password", Keywords: logins, Pattern: login},
			accept: func(_, secret string) bool { return isUnmistakable(secret) }, certain: always,
		},
	}
}

// noteRule finds a password in a note, where Markdown or a line's end parts it from its label.
func noteRule() *rule {
	const apart = `(?::?\*\*:?[ \t]*|:[ \t]*\r?\n[ \t]*|[ \t]*\|[ \t]*)`
	return &rule{
		Rule:   &gitleaks.Rule{ID: "password", Keywords: "password", Pattern: `(?i:password)` + apart + `\x60?([^\s\x60|]+)\x60?[ \t]*(?:\||\r?\n|$)`},
		accept: func(_, secret string) bool { return isGenerated(secret) }, certain: byName(isPasted),
	}
}

// isSecretInCode judges a string by the name that leads to it. A plain word counts only
// where it is assigned, and could be no caption or name of a field.
func isSecretInCode(lead, value string) bool {
	value = strings.ReplaceAll(value, " ", "") // a mail provider shows an application's password in fours
	lead = compiled(`(?i)^([\w.-]*?(?:pass(?:word|wd|phrase)?|pwd|secret|token|key))`+stage+`\b`).ReplaceAllString(lead, "$1")
	switch {
	case !isSecretSetting(lead, value), strings.ContainsAny(value[:1], "),;"): // which follow a quote that closes
		return false
	case compiled(`^[\w.-]+\(`).MatchString(lead) && !compiled(`(?i)(?:^|\.)(?:(?:set|with)\w+|password)\(`).MatchString(lead): // no setter
		return false
	case compiled(`^[\w.-]*[a-z][ \t]+\W$`).MatchString(lead): // a sentence, and no macro
		return false
	case looksMadeUp(value):
		// Names of fields, algorithms, styles and rules have digits too.
		return !compiled(`(?i:^[a-z_]*(?:key|token|secret|pwd|pass(?:word)?)\d$|^[a-z]+key\d+$|^(?:hmac)?-?(?:sha|md)-?\d+$)|^[a-z]+(?:-[a-z]+)+-\d00$`).MatchString(value)
	}
	return compiled(`^[\w.]+["']?\]?[ \t]*(?::?=|:|=>)[ \t]*\\?["']$`).MatchString(lead) && !compiled(`(?i:pass|pwd)|^[A-Z][a-z]+$|^[#.]|_`).MatchString(value)
}
