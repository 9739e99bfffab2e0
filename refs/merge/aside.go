package merge

import (
	"strconv"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lazy"
)

// numbered matches what freeName adds.
var numbered = lazy.Regexp(`_\d+$`)

// Contested returns the path that a conflict is about. That is the conflict's own, but
// where a file and a folder wanted one name: the file is then at "<name>~<label>".
func (l Labels) Contested(conflict string) string {
	if !strings.Contains(conflict, "~") {
		return conflict
	}
	unnumbered := numbered().ReplaceAllString(conflict, "")
	for _, name := range []string{conflict, unnumbered} {
		for _, label := range []string{l.Ours, l.Theirs} {
			if path, ok := strings.CutSuffix(name, "~"+label); ok && path != "" && !strings.HasSuffix(path, "/") {
				return path
			}
		}
	}
	return conflict
}

// freeName returns the path for a file that is set aside, numbered if a tree has something else there.
func freeName(get func(path string) (git.Entry, error), file git.Entry) (string, error) {
	for name, n := file.Path, 1; ; name, n = file.Path+"_"+strconv.Itoa(n), n+1 {
		if there, err := get(name); err != nil || there.ID == "" || there.ID == file.ID {
			return name, err
		}
	}
}

// Displaced returns both paths of each conflict between a file and a folder. A restore
// of only some paths must take in these, or it would leave the file out.
func (l Labels) Displaced(conflicts []string) (paths []string) {
	for _, conflict := range conflicts {
		if name := l.Contested(conflict); name != conflict {
			paths = append(paths, name, conflict)
		}
	}
	return paths
}
