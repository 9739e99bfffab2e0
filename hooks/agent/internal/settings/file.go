// Package settings edits another program's settings file, and leaves every byte
// that is not ours as it was.
package settings

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"unicode/utf16"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// Claude Code keeps its history beside its settings, so these can be large.
const maxSize = 32 << 20

const bom = "\ufeff"

// File is a settings file, which need not exist, and the way it was saved.
type File struct {
	Text   string // as UTF-8, with its own line endings
	Exists bool

	path  string
	mode  fs.FileMode
	bom   bool
	order binary.ByteOrder // of UTF-16
}

// Read reads the file at path.
func Read(path string) (*File, error) {
	f := &File{path: path, mode: 0o644}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return nil, disk.Cause(err)
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > maxSize:
		return nil, fmt.Errorf("larger than %d MiB", maxSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, disk.Cause(err)
	}
	f.Exists, f.mode, f.order = true, info.Mode().Perm(), text.UTF16Order(data)
	if f.order != nil {
		units := make([]uint16, len(data)/2)
		if _, err := binary.Decode(data, f.order, units); err != nil {
			return nil, err
		}
		data = []byte(string(utf16.Decode(units)))
	}
	data, f.bom = bytes.CutPrefix(data, []byte(bom))
	f.Text = string(data)
	return f, nil
}

// Write replaces the file's text, in the encoding that it had.
func (f *File) Write(s string) error {
	if f.mode&0o200 == 0 {
		return errors.New("it is read-only")
	}
	if f.bom {
		s = bom + s
	}
	data := []byte(s)
	if f.order != nil {
		var err error
		if data, err = binary.Append(nil, f.order, utf16.Encode([]rune(s))); err != nil {
			return err
		}
	}
	return disk.WriteFile(f.path, data, f.mode)
}
