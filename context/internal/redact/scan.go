package redact

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// Finding says where a file holds a secret, and never what it is.
type Finding struct {
	Rule string `json:"rule"` // such as "github-pat", "password" or "env:DB_PASSWORD"
	Line int    `json:"line"`
	// Certain is false for what only looks like a password or a key, as in a test.
	Certain bool `json:"certain"`
}

// Secret is a finding with its place in the content.
type Secret struct {
	Finding
	Start, End int64 // byte offsets
	// Fingerprint is a hash of the value alone. It is for this machine only,
	// since guesses at a weak password can be checked against it.
	Fingerprint string
}

// Scanned is what a file's content holds.
type Scanned struct {
	Binary  bool
	Order   binary.ByteOrder // of UTF-16 text, else nil
	Secrets []Secret         // in order and apart
}

const (
	// stride is how much content is judged at a time.
	stride = 1 << 20
	// margin is what is seen on each side of that: the longest secret, in UTF-16.
	margin = 2 * reach
	// sniffed is how far git looks for a zero byte to call content binary.
	sniffed = 8000
)

// Scan finds the secrets in the content of the file at path. It reads to the
// end, and holds little more than a megabyte at a time.
func (r *Redactor) Scan(path string, content io.Reader) (Scanned, error) {
	var (
		scanned Scanned
		held    bytes.Buffer
		offset  int64 // of held in the content
		from    int   // where in held the part starts that has not been judged
		line    = 1   // at from
	)
	for {
		_, err := io.CopyN(&held, content, int64(from+stride+margin-held.Len()))
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return Scanned{}, err
		}
		data, to := held.Bytes(), from+stride
		if last {
			to = len(data)
		}
		if offset == 0 {
			scanned.sniff(data)
		}
		views := scanned.views(data)
		var found []Secret
		for _, v := range views {
			for _, sp := range r.scan(subject{text: v.text, path: path, binary: scanned.Binary}, nil) {
				if start := v.offset(sp.start); from <= start && start < to {
					found = append(found, Secret{
						Finding: Finding{Rule: sp.rule, Certain: sp.certain},
						Start:   offset + int64(start), End: offset + int64(v.offset(sp.end)),
						Fingerprint: fingerprint(v.text[sp.start:sp.end]),
					})
				}
			}
		}
		slices.SortFunc(found, func(a, b Secret) int { return cmp.Compare(a.Start, b.Start) })
		for _, secret := range found {
			start := int(secret.Start - offset)
			line, from = line+scanned.lines(data[from:start]), start
			secret.Line = line
			scanned.add(secret)
		}
		if last {
			return scanned, nil
		}
		line += scanned.lines(data[from:to])
		held.Next(to - margin)
		offset, from = offset+int64(to-margin), margin
	}
}

// sniff tells the kind of content from its start.
func (s *Scanned) sniff(data []byte) {
	head := data[:min(len(data), sniffed)]
	s.Order = text.UTF16Order(head)
	s.Binary = s.Order == nil && bytes.IndexByte(head, 0) >= 0
}

// add appends a secret, or joins it to the last one if they overlap.
func (s *Scanned) add(secret Secret) {
	if n := len(s.Secrets); n > 0 && secret.Start < s.Secrets[n-1].End {
		last := &s.Secrets[n-1]
		last.End, last.Certain = max(last.End, secret.End), last.Certain || secret.Certain
		last.Fingerprint = fingerprint(last.Fingerprint + secret.Fingerprint)
		return
	}
	s.Secrets = append(s.Secrets, secret)
}

// lines counts the line ends in data.
func (s Scanned) lines(data []byte) int {
	if s.Order == nil {
		return bytes.Count(data, []byte{'\n'})
	}
	n := 0
	for ; len(data) >= 2; data = data[2:] {
		if s.Order.Uint16(data) == '\n' {
			n++
		}
	}
	return n
}

// fingerprint leaves white space out, so that a private key keeps its own when
// it is indented or its line ends change.
func fingerprint(value string) string {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(value), "")))
	return hex.EncodeToString(sum[:16])
}

// revision is raised whenever the code that judges a match changes, so that
// remembered verdicts are dropped.
const revision = 6

// Digest names all that Scan goes by: the built-in rules, the user's patterns
// and the .env values, present and former. Like a fingerprint, it is for this machine only.
func (r *Redactor) Digest() string {
	parts := slices.Concat(
		lists.Map(allRules().rules, func(rule *rule) string { return fmt.Sprint(*rule.Rule) }),
		lists.Map(r.patterns(), (*regexp.Regexp).String),
		lists.Map(r.env.current(), func(v value) string { return fmt.Sprint(v) }),
	)
	for text := range r.former().names {
		parts = append(parts, text.Sum)
	}
	slices.Sort(parts)
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\x00%s", revision, strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// PathKind returns all that Scan's answer takes from a path: the same content
// has the same secrets at two paths of one kind. For most it is "".
func PathKind(path string) string {
	var kinds []string
	for _, r := range allRules().rules {
		if r.isForFile(path) {
			kinds = append(kinds, r.ID)
		}
	}
	if isPasswordFile(path) {
		kinds = append(kinds, passwordFileRule)
	}
	if isSample(path) {
		kinds = append(kinds, "sample")
	}
	return strings.Join(kinds, ",")
}
