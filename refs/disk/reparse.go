package disk

import (
	"encoding/binary"
	"io/fs"
	"unicode/utf16"
)

// Mode is info.Mode, but takes a file or folder that Windows holds as a reparse
// point, as it does in OneDrive, for a plain one. A junction stays irregular.
func Mode(info fs.FileInfo) fs.FileMode { return plainMode(info.Mode(), markedFolder(info)) }

// IsFile reports whether info is of a plain file, by [Mode].
func IsFile(info fs.FileInfo) bool { return Mode(info).IsRegular() }

// plainMode knows a junction by its mark: Go withholds ModeDir from a folder
// that stands for another.
func plainMode(mode fs.FileMode, markedFolder bool) fs.FileMode {
	if markedFolder && !mode.IsDir() {
		return mode
	}
	return mode &^ fs.ModeIrregular
}

// mountPoint returns the REPARSE_DATA_BUFFER of a junction, which can only lead
// to a path that starts with a drive letter.
func mountPoint(target string) (point []byte, local bool) {
	const tag = 0xa0000003
	if len(target) < 3 || target[1:3] != `:\` {
		return nil, false
	}
	actual, shown := utf16.Encode([]rune(`\??\`+target)), utf16.Encode([]rune(target))
	a, s := uint16(2*len(actual)), uint16(2*len(shown))
	// The length of the data, a reserved word, and where each name is, less its NUL.
	header := []uint16{8 + a + 2 + s + 2, 0, 0, a, a + 2, s}
	point = binary.LittleEndian.AppendUint32(nil, tag)
	for _, words := range [][]uint16{header, actual, {0}, shown, {0}} {
		for _, word := range words {
			point = binary.LittleEndian.AppendUint16(point, word)
		}
	}
	return point, true
}
