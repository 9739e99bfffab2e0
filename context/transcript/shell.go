package transcript

import (
	"slices"
	"strings"
)

var (
	readers    = []string{"cat", "cd", "echo", "find", "grep", "head", "ls", "nl", "pwd", "rg", "sed", "sort", "tail", "tree", "true", "wc", "which"}
	gitReaders = []string{"add", "blame", "branch", "commit", "diff", "grep", "log", "ls-files", "push", "rev-parse", "show", "status"}
	ownReaders = []string{"context", "diff", "handoff", "list", "note", "push", "save", "search", "show", "status", "task"}
	writeFlags = []string{"-i", "--in-place", "-o", "-delete", "-exec"}
)

// steps splits a command line into simple commands.
func steps(command string) []string {
	command = strings.ReplaceAll(strings.ReplaceAll(command, "2>&1", ""), "2>/dev/null", "")
	var (
		list  []string
		start int
		quote rune
	)
	for i, r := range command {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '"' || r == '\'':
			quote = r
		case strings.ContainsRune("|&;\n", r):
			list, start = append(list, command[start:i]), i+1
		}
	}
	return append(list, command[start:])
}

// onlyReads reports whether a simple command surely leaves working files alone.
func onlyReads(step string) bool {
	words := strings.Fields(step)
	switch {
	case strings.ContainsAny(step, ">`") || strings.Contains(step, "$("):
		return false
	case len(words) == 0 || words[0] == "grep" || words[0] == "rg":
		return true
	case words[0] == "git":
		return len(words) > 1 && slices.Contains(gitReaders, words[1]) ||
			len(words) > 2 && words[1] == "checkpoint" && slices.Contains(ownReaders, words[2])
	}
	return slices.Contains(readers, words[0]) && !slices.ContainsFunc(words, isWriteFlag)
}

func isWriteFlag(word string) bool {
	return slices.ContainsFunc(writeFlags, func(flag string) bool { return strings.HasPrefix(word, flag) })
}
