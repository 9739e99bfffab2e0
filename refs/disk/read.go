package disk

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// ErrNotRegular reports a folder, pipe or device where a file was expected.
var ErrNotRegular = errors.New("not a regular file")

// ReadFile reads what Open opens.
func ReadFile(path string) ([]byte, error) {
	f, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	var data bytes.Buffer
	if info, err := f.Stat(); err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = data.ReadFrom(f)
	return data.Bytes(), err
}

// OpenRegular opens a file, or a link to one. It refuses all else, since opening
// a pipe could wait for ever. Its errors do not name the path.
func OpenRegular(path string) (f *os.File, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, Cause(err)
	}
	if !IsFile(info) {
		return nil, 0, ErrNotRegular
	}
	f, err = Open(path)
	return f, info.Size(), Cause(err)
}

// ReadRegular reads what OpenRegular opens, unless that has more than limit
// bytes, a whole number of MiB.
func ReadRegular(path string, limit int64) ([]byte, error) {
	f, size, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if size > limit {
		return nil, fmt.Errorf("larger than %d MiB", limit>>20)
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(f, limit))
	return data.Bytes(), Cause(err)
}

// ReadHead returns at most the first size bytes of what OpenRegular opens.
func ReadHead(path string, size int64) ([]byte, error) {
	f, _, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, size))
}

// ReadSome returns at most so many of a folder's entries, or all for -1.
func ReadSome(folder string, most int) ([]fs.DirEntry, error) {
	dir, err := Open(folder)
	if err != nil {
		return nil, err
	}
	entries, _ := dir.ReadDir(most) // an empty folder gives an error
	_ = dir.Close()
	return entries, nil
}
