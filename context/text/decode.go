// Package text reads text as people save it, and keeps it harmless wherever it
// is shown: in a terminal, an instruction file or a prompt.
//
// It is not stable API, and may change in any release.
package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Decode returns a file's text as UTF-8 with LF line endings. It reads UTF-8
// and UTF-16, with or without a byte order mark, and Windows-1252.
func Decode(data []byte) string {
	var s string
	switch order := UTF16Order(data); {
	case order != nil:
		s = FromUTF16(data, order)
	case utf8.Valid(data):
		s = string(data)
	default:
		s = decodeMixed(data)
	}
	s = strings.TrimLeft(s, "\ufeff")
	if strings.Contains(s, "\r") {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	}
	return s
}

// UTF16Order returns the byte order of data if it is UTF-16, else nil. With no
// byte order mark it goes by the zero bytes that ASCII characters leave.
func UTF16Order(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return binary.BigEndian
	case len(data) < 4 || len(data)%2 != 0:
		return nil
	}
	head := data[:min(len(data), 512)]
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch most := len(head) / 4; {
	case zeros[1] > most && zeros[0] == 0:
		return binary.LittleEndian
	case zeros[0] > most && zeros[1] == 0:
		return binary.BigEndian
	}
	return nil
}

// FromUTF16 decodes data, and keeps its byte order mark and line endings.
func FromUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

// ToUTF16 is the reverse of FromUTF16.
func ToUTF16(s string, order binary.ByteOrder) []byte {
	units := utf16.Encode([]rune(s))
	data := make([]byte, 2*len(units))
	for i, unit := range units {
		order.PutUint16(data[2*i:], unit)
	}
	return data
}

// decodeMixed keeps what is valid UTF-8 and reads the rest as Windows-1252.
func decodeMixed(data []byte) string {
	var b strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(data[0])
		}
		b.WriteRune(r)
		data = data[size:]
	}
	return b.String()
}

// LineAt returns the number, from 1, of the line that holds a byte of s.
func LineAt(s string, offset int) int {
	return 1 + strings.Count(s[:max(0, min(offset, len(s)))], "\n")
}
