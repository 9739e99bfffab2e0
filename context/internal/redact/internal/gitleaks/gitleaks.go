// Package gitleaks holds the default rules of gitleaks as plain data.
//
// Importing gitleaks for them would add about 3 MB to the binary and work to
// every start, and its rule file would be parsed on every save.
package gitleaks

//go:generate go run generate.go v8.30.1

// Rule describes one kind of secret.
type Rule struct {
	ID       string
	Keywords string  // lower case, separated by "|"; one of them is near every match
	Pattern  string  // RE2
	Group    int     // the group that is the secret; 0 means the first that matched, or else all
	Entropy  float64 // a secret has more bits a character than this
	Path     string  // if set, the rule is only for files whose path matches
	Spans    bool    // a match may run over many lines
	Allow    Allow
}

// Allow lists what looks like a secret but is none.
type Allow struct {
	Secret, Match, Line string // patterns for the secret, the whole match and its line
	Stopwords           string // separated by spaces
}
