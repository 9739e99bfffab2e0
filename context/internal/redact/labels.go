package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact/internal/gitleaks"
)

// The words that people put before a secret, in lower case.
const (
	passwordLabels = "password|passphrase|passcode|passwd|pwd|密码|密碼|口令|パスワード|パスフレーズ|暗証番号|비밀번호|비번|암호|패스워드|" +
		"contraseña|contrasena|clave|senha|palavra-passe|mot de passe|mdp|passwort|kennwort|wachtwoord|пароль|паролем|парола|лозинка|" +
		"hasło|haslo|heslo|şifre|sifre|parola|lösenord|salasana|adgangskode|passord|jelszó|mật khẩu|kata sandi|κωδικός|" +
		"كلمة المرور|كلمة السر|رمز عبور|סיסמה|पासवर्ड|รหัสผ่าน"
	keyLabels = "token|secret|key|密钥|密鑰|秘钥|金鑰|私钥|令牌|トークン|シークレット|キー|秘密鍵|토큰|시크릿|키|" +
		"chave|segredo|llave|clé|jeton|schlüssel|geheimnis|chiave|segreto|sleutel|токен|ключ|секрет|klucz|anahtar|مفتاح"
	// copulas lead from a label to its value, as a colon does.
	copulas = " is was es era é será est était ist lautet war è это будет был jest je är er on là adalah هي هو है "
	// changes lead to a new password, but after other labels to much else.
	changes = " to a à para por auf zu in на na naar "
	// fillers may stand between either and the value.
	fillers = " now still just ahora agora maintenant jetzt теперь "

	openingQuotes = "\"'`“‘„‚«‹「『【＂"
	closingQuotes = "\"'`”’“‘»›」』】＂"
)

// labelRule finds a secret that a sentence names, in any of the common languages.
func labelRule() *rule {
	return &rule{Rule: &gitleaks.Rule{ID: "password", Keywords: passwordLabels + "|" + keyLabels}, read: readLabelled, certain: byName(isPasted)}
}

// readLabelled looks through the few words after a label for the one that it introduces.
func readLabelled(s string, at int, label string) ([]extent, int) {
	const maxWords, maxDistance = 7, 120
	if len(label) < 6 && isASCII(label) && at > 0 && isAlphanumeric(s[at-1]) && !strings.EqualFold(s[max(0, at-3):at], "api") {
		return nil, 0
	}
	password := strings.Contains("|"+passwordLabels+"|", "|"+label+"|")
	// In code, English names are assigned all sorts of values; isAssignedSecret judges those.
	english := strings.HasPrefix(label, "pass") && label != "passwort" && label != "passord" || among("pwd token secret key", label)
	i := at + len(label)
	if english && i < len(s) && isNameByte(s[i]) { // a longer name
		return nil, 0
	}
	if ending := len(s[i:]) - len(strings.TrimLeftFunc(s[i:], hasCase)); ending > 0 && !isUnspaced([]rune(label)[0]) {
		if english || ending > 4 {
			return nil, 0
		}
		i += ending
	}
	linked, colon := false, false
	for words := 0; words < maxWords && i < min(len(s), at+maxDistance); {
		r, size := utf8.DecodeRuneInString(s[i:])
		value, quoted := quotedAt(s, i)
		switch {
		case strings.ContainsRune("\n\x00。；！？，、", r):
			return nil, 0
		case strings.ContainsRune(":=", r) && english && strings.Trim(s[at+len(label):i], "\"' \t") == "":
			return nil, 0
		case strings.ContainsRune(":=：＝—–→", r), strings.HasPrefix(s[i:], "- "):
			linked, colon, i = true, true, i+size
			continue
		case isUnspaced(r) && unicode.IsLetter(r):
			linked, colon, i = true, strings.ContainsRune("是为為は은는", r), i+size
			continue
		case quoted && i > at+len(label) || quoted && r > unicode.MaxASCII:
		case endsValue(r), r == '*':
			i += size
			continue
		default:
			value, quoted = extent{i, len(s)}, false
			if n := strings.IndexFunc(s[i:], endsValue); n >= 0 {
				value.end = i + n
			}
		}
		word := s[value.start:value.end]
		i, words = value.end, words+1
		if quoted {
			_, size = utf8.DecodeRuneInString(s[i:])
			i += size
		} else {
			word = strings.TrimRight(word, ".,;:)*")
		}
		spaced := " " + strings.ToLower(word) + " "
		switch {
		case !quoted && strings.ContainsAny(word, "({[") && !linked:
			return nil, 0
		case strings.Contains(copulas, spaced), password && strings.Contains(changes, spaced):
			linked, colon = true, strings.HasSuffix(s[:i], ":")
		case strings.Contains(fillers, spaced):
		case (linked || password && words == 1) && isLabelledSecret(word, password, quoted && linked || colon && !hasCase([]rune(label)[0]) || colon && label[0] > '~'):
			return []extent{{value.start, value.start + len(word)}}, i
		case !quoted && strings.ContainsAny(s[i-1:i], ".,;"):
			return nil, 0
		default:
			linked, colon = strings.HasSuffix(s[:i], ":") && (password || !english), false
		}
	}
	return nil, 0
}

// isLabelledSecret judges the word that a label introduces. A plain word counts
// only where it stands out: in quotes, or in Latin letters amid another script.
func isLabelledSecret(word string, password, standsOut bool) bool {
	if len(word) < 4 || !strings.ContainsFunc(word, func(r rune) bool { return !isUnspaced(r) }) {
		return false
	}
	var secret bool
	switch {
	case !password:
		secret = len(word) >= 10 && !strings.ContainsAny(word, " ([{") && (isRandom(word) || compiled(`\d[^\d]+\d`).MatchString(word)) && looksMadeUp(word) && !isPhrase(word) && !isPath(word)
	case strings.Contains(word, " "):
		secret = standsOut && looksMadeUp(word)
	default:
		secret = looksMadeUp(word) && !isPath(word) || len(word) >= 6 && strings.Trim(word, "0123456789") == "" ||
			len(word) >= minSecret && strings.ContainsAny(word[1:len(word)-1], "!#$%^&") ||
			standsOut && isASCII(word) && !slices.Contains([]string{"bcrypt", "scrypt", "hash", "optional", "empty"}, strings.ToLower(word))
	}
	return secret && !IsPlaceholder(word) && !isCodeReference(word)
}

func isPath(s string) bool {
	return strings.Contains(s, "://") || strings.Contains(s, "/") && !isRandom(s)
}

// quotedAt returns what is in the quotes that open at s[i], if they close on this line.
func quotedAt(s string, i int) (extent, bool) {
	r, size := utf8.DecodeRuneInString(s[i:])
	nth := slices.Index([]rune(openingQuotes), r)
	if nth < 0 {
		return extent{}, false
	}
	inside, _, closed := strings.Cut(s[i+size:lineEnd(s, i)], string([]rune(closingQuotes)[nth]))
	trimmed := strings.TrimSpace(inside)
	start := i + size + strings.Index(inside, trimmed)
	// Only French puts spaces inside its quotes; elsewhere one shows that this quote closes another.
	return extent{start, start + len(trimmed)}, closed && trimmed != "" && (trimmed == inside || r == '«')
}

// isUnspaced reports whether r is of a script in which a word may follow a value with no space between.
func isUnspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) || r == 'ー'
}

// endsValue reports whether r cannot be part of a value that is not in quotes.
func endsValue(r rune) bool {
	return r <= ' ' || r == '"' || r == '\'' || r == '`' || r > unicode.MaxASCII && (isUnspaced(r) || unicode.IsSpace(r) || unicode.IsPunct(r) || r == utf8.RuneError)
}
