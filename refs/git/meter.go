package git

import (
	"io"
	"slices"
	"strings"
)

// meter parts git's progress lines from its complaints.
type meter struct {
	rest, progress io.Writer
	alive          func()
	line           []byte
}

func (m *meter) Write(p []byte) (int, error) {
	m.alive()
	for _, c := range p {
		m.line = append(m.line, c)
		if c != '\r' && c != '\n' {
			continue
		}
		line := strings.TrimPrefix(string(m.line), "remote: ")
		switch {
		case strings.HasPrefix(line, "Writing objects:"), strings.HasPrefix(line, "Receiving objects:"):
			if m.progress != nil {
				_, _ = io.WriteString(m.progress, line)
			}
		case !isChatter(line):
			_, _ = m.rest.Write(m.line)
		}
		m.line = m.line[:0]
	}
	return len(p), nil
}

// isChatter reports whether a line is progress, or what git adds to every failure to connect.
func isChatter(line string) bool {
	return slices.ContainsFunc([]string{
		"Enumerating objects:", "Counting objects:", "Compressing objects:", "Unpacking objects:", "Resolving deltas:",
		"Checking connectivity:", "Delta compression", "Total ",
		"fatal: Could not read from remote repository", "Please make sure you have the correct access", "and the repository exists",
	}, func(start string) bool { return strings.HasPrefix(line, start) })
}
