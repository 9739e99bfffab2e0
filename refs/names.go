package refs

import (
	"runtime"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// maxName is the longest name in a folder: in bytes, but in UTF-16 units on
// macOS and Windows.
const maxName = 255

// holdable reports whether this system can have a file of that name, in that place.
func holdable(path string, mode git.Mode) bool {
	return git.ValidPath(path, mode) && !slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return !holds(runtime.GOOS, name) })
}

// holds reports whether a system keeps a name as it is. One that it would change
// is as bad as one that it refuses.
func holds(system, name string) bool {
	if system != "darwin" && system != "windows" {
		return len(name) <= maxName
	}
	if !utf8.ValidString(name) || len(utf16.Encode([]rune(name))) > maxName {
		return false
	}
	forbidden := func(r rune) bool { return r < ' ' || strings.ContainsRune(`\:*?"<>|`, r) }
	return system == "darwin" || !strings.ContainsFunc(name, forbidden) && strings.TrimRight(name, ". ") == name && !isDevice(name)
}

// isDevice reports whether Windows, or git there, takes a name for a device's.
func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimRight(stem, " ")
	for _, port := range []string{"COM", "LPT"} {
		if number, ok := strings.CutPrefix(stem, port); ok {
			return utf8.RuneCountInString(number) == 1 && strings.Contains("0123456789¹²³", number)
		}
	}
	return slices.Contains([]string{"CON", "CONIN$", "CONOUT$", "PRN", "AUX", "NUL"}, stem)
}

// folding returns the function that spells alike the paths which are one file on
// a system. macOS never tells a composed name from a decomposed one.
func folding(system string, ignoreCase bool) func(path string) string {
	return func(path string) string {
		if system == "darwin" {
			path = norm.NFC.String(path)
		}
		if ignoreCase {
			path = strings.ToLower(path)
		}
		return path
	}
}

// collisions returns the paths that changes would write where an earlier one of
// them has put a file, or as a file where one has put a folder.
func collisions(changes []git.Change, fold func(string) string) map[string]bool {
	files, folders, collide := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		if change.NewMode == 0 {
			continue
		}
		path := fold(change.Path)
		var above []string
		for i := range len(path) {
			if path[i] == '/' {
				above = append(above, path[:i])
			}
		}
		if files[path] || folders[path] || slices.ContainsFunc(above, func(folder string) bool { return files[folder] }) {
			collide[change.Path] = true
			continue
		}
		files[path] = true
		for _, folder := range above {
			folders[folder] = true
		}
	}
	return collide
}

func (x *session) fold() func(string) string {
	return folding(runtime.GOOS, x.config.Bool("core.ignorecase", false))
}

// refuseCollisions leaves out a name that is another's on this system, so that
// the rest can be restored.
func (s *site) refuseCollisions(p *plan) {
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" {
		return
	}
	collide := collisions(s.changes, s.fold())
	for path := range collide {
		p.left[s.prefix+path] = ReasonBadName
	}
	s.changes = slices.DeleteFunc(s.changes, func(c git.Change) bool { return collide[c.Path] })
}
