package gate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// Kind says why something stays on this machine.
type Kind string

// The kinds of finding.
const (
	Secret       Kind = "secret"       // in a file, or with no Path in a commit's message
	SecretFile   Kind = "secret-file"  // a file of keys or credentials, with new content that no rule can blank
	SecretName   Kind = "secret-name"  // a file whose path holds a key
	IgnoredSince Kind = "ignored"      // an untracked file that the user has ignored since it was saved
	OnceIgnored  Kind = "once-ignored" // an untracked file that was private until its ignore rule went
	BroughtIn    Kind = "brought-in"   // a file that git ignores, and only a committed .checkpointignore brings in
	Purged       Kind = "purged"       // a path or text that was purged, in a stash, a branch or staging
	InText       Kind = "text"         // a checkpoint's message or our notes, stored before the secret was known
)

// ByRule reports whether an ignore rule makes the finding, and not what a file holds. It is not stable API.
func (k Kind) ByRule() bool { return k == IgnoredSince || k == OnceIgnored || k == BroughtIn }

// Finding is something that stays on this machine until it is allowed. It never holds the secret.
type Finding struct {
	Kind   Kind   `json:"kind"`
	Path   string `json:"path"`
	Commit git.ID `json:"commit,omitempty"` // the unpushed commit that brought it in
	Line   int    `json:"line,omitempty"`
	Rule   string `json:"rule,omitempty"`

	fingerprint string
	version     git.ID // the commit or checkpoint that holds it, if its path was no yes for it
}

// Name is what allows the finding: its path, or else its commit.
func (f Finding) Name() string { return cmp.Or(f.Path, f.Commit.Short()) }

// Argument returns Name for a command that is typed in the folder that repo was opened in.
func (f Finding) Argument(repo *git.Repo) string {
	if f.Path == "" || f.Kind == InText {
		return f.Name()
	} else if f.version != "" {
		return text.Argument(f.version.Short() + ":" + f.Path)
	}
	path, err := filepath.Rel(repo.Path(repo.Prefix), repo.Path(f.Path))
	if err != nil {
		path = repo.Path(f.Path)
	}
	return text.PathArgument(filepath.ToSlash(path))
}

// String describes the finding on one printable line.
func (f Finding) String() string {
	what := "'" + text.Line(git.Quote(f.Path)) + "'"
	switch {
	case f.Path == "" && f.Kind == InText:
		what = "the message, or a name, in " + f.Commit.Short()
	case f.Path == "":
		what = "the message of " + f.Commit.Short()
	case f.Commit != "":
		what += " in the unpushed commit " + f.Commit.Short()
	case f.version != "":
		what += " in checkpoint " + f.version.Short()
	}
	switch f.Kind {
	case Secret:
		return fmt.Sprintf("%s holds a secret (%s, line %d)", what, text.Line(f.Rule), f.Line)
	case SecretFile:
		return what + " is named like a file of keys"
	case SecretName:
		return fmt.Sprintf("%s has a secret in its name (%s)", what, f.Rule)
	case IgnoredSince:
		return what + " is ignored now"
	case OnceIgnored:
		if f.Commit != "" {
			return fmt.Sprintf("'%s' is or was ignored, and the stash %s took it along", text.Line(git.Quote(f.Path)), f.Commit.Short())
		}
		return what + " was ignored until its rule went; ignore it again, or 'git add' it"
	case Purged:
		return what + " is or holds what was purged"
	case BroughtIn:
		return what + " is ignored by git, and only the committed .checkpointignore brings it in"
	}
	return what + " holds a secret"
}

// Distinct returns the findings in order, each once.
func Distinct(findings []Finding) []Finding {
	compare := func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Commit, b.Commit), cmp.Compare(a.version, b.version),
			cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Rule, b.Rule))
	}
	return slices.CompactFunc(slices.SortedFunc(slices.Values(findings), compare), func(a, b Finding) bool { return compare(a, b) == 0 })
}

// mostNamed is how many findings a message names.
const mostNamed = 20

// Describe returns a line for each of the first findings, and one that counts the rest.
func Describe(findings []Finding) []string {
	lines := lists.Map(findings[:min(len(findings), mostNamed)], Finding.String)
	if more := len(findings) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("%d more findings", more))
	}
	return lines
}

// AllowFlags returns the options that let the first findings go.
func AllowFlags(repo *git.Repo, findings []Finding) string {
	flags := lists.Map(findings[:min(len(findings), mostNamed)], func(f Finding) string { return "--allow " + f.Argument(repo) })
	return strings.Join(lists.Distinct(flags), " ")
}

// Refusal returns an error that names the findings, or nil if there are none.
func Refusal(repo *git.Repo, findings []Finding) error {
	if len(findings) == 0 {
		return nil
	}
	return advice.With(errors.New(strings.Join(Describe(findings), "; ")),
		"'git checkpoint purge' takes a file or a text out of all checkpoints\nto let it go as it is, add: %s", AllowFlags(repo, findings))
}
