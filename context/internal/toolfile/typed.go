package toolfile

import (
	"bytes"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// A block ends with a checksum of each line that we wrote, so that any copy of
// the file shows which lines a person has typed into it.
const (
	sumsStart = "<!-- git-checkpoint:lines "
	sumsEnd   = " -->\n"
	sumSize   = 4 // characters

	mostWrapped = 12 // lines into which a formatter may break one of ours
)

// edited heads typed lines where one of ours is missing, since they may be that one with a
// correction. It is still private, so a file with this line is not pushed.
const edited = "<!-- git-checkpoint: the next lines were edited in the private context; delete this line to share them -->"

// EditedLines returns what follows that line in a file's content, or "".
func EditedLines(data []byte) string {
	if !bytes.Contains(data, []byte(edited)) && !text.MarkOf(data).IsUTF16() {
		return ""
	}
	_, rest, _ := strings.Cut("\n"+text.Decode(data), "\n"+edited)
	return text.Line(rest)
}

// lineSum is FNV-1a, of which 24 bits are listed.
type lineSum uint32

const emptySum lineSum = 2166136261

// add passes over the spaces and ASCII punctuation around words, which formatters change.
func (s lineSum) add(line string) lineSum {
	line = strings.TrimSpace(strings.Replace(line, "[x]", "[ ]", 1)) // a ticked todo is still ours
	bare := !strings.ContainsFunc(line, inWord)
	for _, c := range []byte(line) {
		if bare || inWord(rune(c)) {
			s = (s ^ lineSum(c)) * 16777619
		}
	}
	return s
}

func inWord(r rune) bool {
	return r >= utf8.RuneSelf || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
}

func (s lineSum) String() string {
	return base64.StdEncoding.EncodeToString([]byte{byte(s >> 16), byte(s >> 8), byte(s)})
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// withSums returns a block's body with the line of checksums.
func withSums(body string) string {
	var sums strings.Builder
	for line := range strings.Lines(body) {
		if !isBlank(line) {
			sums.WriteString(emptySum.add(line).String())
		}
	}
	return body + sumsStart + sums.String() + sumsEnd
}

// typedIn returns the lines of a body that we did not write. A block without
// checksums, as earlier versions wrote it, is taken to be all ours.
func typedIn(body string) string {
	if at := strings.LastIndex(body, sumsStart); at < 0 || withSums(body[:at]) == body {
		return ""
	}
	lines, written := cutSums(body)
	var typed, gap string
	for len(lines) > 0 {
		n := takeWritten(lines, written)
		switch {
		case n > 0:
			gap = ""
		case isBlank(lines[0]):
			gap = "\n"
		case typed == "":
			typed, gap = lines[0], ""
		default:
			typed, gap = typed+gap+lines[0], ""
		}
		lines = lines[max(n, 1):]
	}
	if typed != "" && slices.ContainsFunc(slices.Collect(maps.Values(written)), func(left int) bool { return left > 0 }) {
		return edited + "\n" + typed
	}
	return typed
}

// cutSums parts a body into its text and how often each checksum is listed. A
// conflict leaves both sides' lists, and marks of git's that nobody typed.
func cutSums(body string) (lines []string, written map[string]int) {
	written = map[string]int{}
	conflict := strings.Contains("\n"+body, "\n<<<<<<< ")
	for line := range strings.Lines(body) {
		before, rest, listed := strings.Cut(line, sumsStart)
		if listed {
			sums, after, _ := strings.Cut(rest, "-->")
			for ; len(sums) >= sumSize; sums = sums[sumSize:] {
				written[sums[:sumSize]]++
			}
			line = before + after
		}
		if !conflict || !slices.Contains([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, line[:min(len(line), 7)]) {
			lines = append(lines, line)
		}
	}
	return lines, written
}

// takeWritten returns how many of the first lines make up one that we wrote, and strikes that off.
func takeWritten(lines []string, written map[string]int) int {
	sum := emptySum
	for i, line := range lines[:min(len(lines), mostWrapped)] {
		if isBlank(line) {
			break
		}
		if sum = sum.add(line); written[sum.String()] > 0 {
			written[sum.String()]--
			return i + 1
		}
	}
	return 0
}
