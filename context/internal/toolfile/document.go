package toolfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

const (
	start = "<!-- git-checkpoint:start -->"
	end   = "<!-- git-checkpoint:end -->"

	importAgents = "@AGENTS.md\n\n"
	seeAlso      = "First read the project's own rules, in "

	formatOff = "<!-- prettier-ignore-start -->\n"
	formatOn  = "<!-- prettier-ignore-end -->\n"
)

// document is a tool file, taken apart around our block.
type document struct {
	before, after string // the user's text; what they typed in the block comes first in after
	body          string // between the markers, with LF line endings
	marked        bool
	newline       string
	mark          text.Mark
}

// Verbatim returns Markdown that Prettier leaves as it is.
func Verbatim(markdown string) string { return formatOff + markdown + formatOn }

// HasBlock reports whether a file's content holds our block, or part of one.
func HasBlock(data []byte) bool { return len(markers(text.Decode(data))) > 0 }

func parse(data []byte) (document, error) {
	d, content := document{newline: "\n", mark: text.MarkOf(data)}, text.UTF8(data)
	if strings.Contains(content, "\x00") || !bytes.Equal(d.mark.Encode(content), data) {
		return d, errors.New("it is not text")
	}
	if first := strings.IndexByte(content, '\n'); first > 0 && content[first-1] == '\r' {
		d.newline = "\r\n"
	} else if first < 0 && strings.Contains(content, "\r") {
		d.newline = "\r"
	}
	found := markers(content)
	for i, m := range found {
		if m.opens && (i+1 == len(found) || found[i+1].opens) {
			return d, unpaired(m, "end", end)
		} else if !m.opens && (i == 0 || !found[i-1].opens) {
			return d, unpaired(m, "start", start)
		}
	}
	if len(found) == 0 {
		d.before = content
		return d, nil
	}
	d.marked, d.before = true, content[:found[0].from]
	d.body = strings.ReplaceAll(content[found[0].to:found[1].from], d.newline, "\n")
	// Further blocks, as a merge can leave them, are dropped.
	for i := 1; i < len(found); i += 2 {
		stop := len(content)
		if i+1 < len(found) {
			stop = found[i+1].from
		}
		typed := typedIn(strings.ReplaceAll(content[found[i-1].to:found[i].from], d.newline, "\n"))
		d.after += strings.ReplaceAll(typed, "\n", d.newline) + content[found[i].to:stop]
	}
	return d, nil
}

func unpaired(m marker, which, missing string) error {
	return advice.With(fmt.Errorf("the marker on line %d has no %s marker", m.line, which),
		"put back the line '%s', or delete what is left of the block; then run 'git checkpoint context write'", missing)
}

// marker is a line that holds nothing but a marker.
type marker struct {
	from, to, line int
	opens          bool
}

// markers passes over those in a closed code fence: there the user quotes them.
func markers(content string) []marker {
	var (
		found      []marker
		fence      string
		atFence    int
		at, number int
	)
	if !strings.Contains(content, "\n") {
		content = strings.ReplaceAll(content, "\r", "\n")
	}
	for line := range strings.Lines(content) {
		number++
		m := marker{from: at, to: at + len(line), line: number}
		at, line = m.to, strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "<!--"):
			if m.opens = isMarker(line, start); m.opens || isMarker(line, end) {
				found = append(found, m)
			}
		case fence == "" && (strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`") || strings.HasPrefix(line, "~~~")):
			fence, atFence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))], len(found)
		case fence != "" && strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "":
			fence, found = "", found[:atFence]
		}
	}
	return found
}

func isMarker(line, marker string) bool {
	return strings.EqualFold(strings.Join(strings.Fields(line), ""), strings.ReplaceAll(marker, " ", ""))
}

// generated reports whether the file holds nothing that we did not write. The
// empty line that ends a header may be missing.
func (d document) generated(header string) bool {
	before := strings.ReplaceAll(d.before, "\r\n", "\n")
	return d.marked && (before == header || before+"\n" == header) && strings.TrimSpace(d.after) == ""
}

// with returns the file with body as its block. A new block goes at the end,
// after one more line ending.
func (d document) with(body string) []byte {
	if !d.marked {
		d.before += d.newline
	}
	return d.mark.Encode(d.before + strings.ReplaceAll(start+"\n"+body+end+"\n", "\n", d.newline) + d.after)
}

// without returns the file as it was before it had a block.
func (d document) without() []byte {
	if trimmed := strings.TrimSuffix(d.before, d.newline); d.marked && (d.after == "" || strings.HasSuffix(trimmed, "\n")) {
		d.before = trimmed
	}
	return d.mark.Encode(d.before + d.after)
}

// BlockOf returns the text of a file's block, or "". Where the markers do not pair
// up, all of the file may be part of it.
func BlockOf(data []byte) string {
	if !HasBlock(data) {
		return ""
	}
	content := text.Decode(data)
	if found := markers(content); len(found) == 2 && found[0].opens && !found[1].opens {
		content = content[found[0].to:found[1].from]
	}
	return text.Line(content)
}

// CopiedBlock is BlockOf for a file that may only speak of the block. Its markers count
// if they hold our own opening. A quoted block, or one without them, counts for the
// items that it shares with the present one.
func CopiedBlock(data []byte, present func() string) string {
	if !bytes.Contains(data, []byte(keptBy)) && !text.MarkOf(data).IsUTF16() {
		return ""
	}
	content := text.Decode(data)
	if !strings.Contains(content, keptBy) {
		return ""
	}
	found := append(markers(content), marker{from: len(content)})
	for i, m := range found {
		if m.opens && strings.Contains(content[m.to:found[i+1].from], keptBy) {
			return BlockOf(data)
		}
	}
	var shared string
	for line := range strings.Lines(present()) {
		if strings.HasPrefix(line, "- ") && strings.Contains(content, line) {
			shared += line
		}
	}
	return shared
}
