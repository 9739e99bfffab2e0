// Package loss finds the steps that destroyed work: those after which it is in no
// file, commit, branch, index or stash. It compares each save with the one before,
// and follows each loss until it is made good.
//
// It is not stable API, and may change in any release.
package loss

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// Life is how long a loss is remembered, and the state before it kept.
const Life = 30 * 24 * time.Hour

// Loss is what one step destroyed.
type Loss struct {
	Before Point     `json:"before"`
	After  Point     `json:"after"` // has no checkpoint if it is the present state
	Time   time.Time `json:"time"`
	Calls  []Call    `json:"calls"` // those that may have caused it
	Files  []File    `json:"files"`
	Tips   []Tip     `json:"tips"`

	UserTold bool `json:"user_told"`
}

// File is a file whose work was lost.
type File struct {
	Path      Path     `json:"path"`
	Place     Place    `json:"place,omitempty"`
	Mode      git.Mode `json:"mode"`
	Good      git.ID   `json:"good"`      // the version with the work
	Committed git.ID   `json:"committed"` // HEAD's version at the time
	Wrecked   git.ID   `json:"wrecked"`   // what the step left
	Lines     int      `json:"lines"`
	Back      bool     `json:"back"`              // the work has been in it since
	Renamed   Path     `json:"renamed,omitempty"` // its name at the last rescue, if that was another
}

// Place is the part of a save that holds a file.
type Place string

// A file of the checkpoint's own tree has no Place.
const (
	Nested  Place = "nested"
	Private Place = "private"
)

// Path is a path from the top of the worktree, which JSON holds whatever its bytes.
type Path string

// MarshalText quotes the path as git does.
func (p Path) MarshalText() ([]byte, error) { return []byte(git.Quote(string(p))), nil }

// UnmarshalText reads what MarshalText wrote.
func (p *Path) UnmarshalText(quoted []byte) error {
	path, err := git.Unquote(string(quoted))
	*p = Path(path)
	return err
}

// remaining returns the loss without what has been made good.
func (l Loss) remaining() Loss {
	l.Files = slices.DeleteFunc(slices.Clone(l.Files), func(f File) bool { return f.Back })
	l.Tips = slices.DeleteFunc(slices.Clone(l.Tips), func(t Tip) bool { return t.Back })
	return l
}

func (l Loss) expired() bool { return clock.Now().Sub(l.Time) > Life }

// Empty reports whether nothing is lost.
func (l Loss) Empty() bool { return len(l.Files)+len(l.Tips) == 0 }

// Paths lists the files.
func (l Loss) Paths() []string {
	paths := []string{}
	for _, f := range l.Files {
		paths = append(paths, string(f.Path))
	}
	slices.Sort(paths)
	return paths
}

// Lines counts the lines that exist nowhere else.
func (l Loss) Lines() (n int) {
	for _, f := range l.Files {
		n += f.Lines
	}
	return n
}

// What names what was lost, in a few printable words. It quotes no file.
func (l Loss) What() string {
	var parts []string
	if paths := l.Paths(); len(paths) > 0 {
		parts = append(parts, few(paths, "file"))
		if n := l.Lines(); n > 0 {
			parts[0] = english.Plural(n, "line", "") + " of " + parts[0]
		}
	}
	if names := l.TipNames(); len(names) > 0 {
		parts = append(parts, few(names, "ref"))
	}
	return strings.Join(parts, "; ")
}

// TipNames names the branches, stashes and nested repositories.
func (l Loss) TipNames() []string {
	names := []string{}
	for _, t := range l.Tips {
		if name := t.String(); t.Name == git.StashRef && !t.Gone || !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (t Tip) String() string {
	where := ""
	if t.Repo != "" {
		where = " in " + string(t.Repo)
	}
	name := strings.TrimPrefix(strings.TrimPrefix(string(t.Name), "refs/heads/"), "refs/")
	switch {
	case t.Gone:
		return "the repository " + string(t.Repo)
	case t.Name == git.StashRef:
		return "a stash" + where
	}
	return english.Plural(t.Commits, "commit", "") + " on " + name + where
}

func few(names []string, thing string) string {
	const most = 3
	shown := lists.Map(names[:min(len(names), most)], func(name string) string { return text.Shorten(text.Line(git.Quote(name)), 80) })
	if len(names) > most {
		shown = append(shown, english.Plural(len(names)-most, "more "+thing, ""))
	}
	return english.WordSeries(shown, "and")
}

// Notice tells of losses, newest first, in one line with the way back. It is empty
// if there are none.
func Notice(losses []Loss) string {
	if len(losses) == 0 {
		return ""
	}
	return noticeOf(losses, losses[0].By(), "git checkpoint rescue")
}

func noticeOf(losses []Loss, how, rescue string) string {
	more := ""
	if n := len(losses) - 1; n > 0 {
		more = fmt.Sprintf(" `%s --list` shows %s.", rescue, english.Plural(n, "earlier loss", "earlier losses"))
	}
	return fmt.Sprintf("git-checkpoint: work that exists nowhere else was destroyed%s: %s. If that was not meant, `%s` brings it back and keeps later edits.%s",
		how, losses[0].What(), rescue, more)
}
