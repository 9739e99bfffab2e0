package git

import (
	"errors"
	"os"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

// tempFile holds data that git reads only from a named file.
func tempFile(data []byte) (path string, remove func(), err error) {
	file, err := os.CreateTemp("", disk.TempPrefix)
	if err != nil {
		return "", nil, err
	}
	remove = func() { _ = os.Remove(file.Name()) }
	_, err = file.Write(data)
	if err := errors.Join(err, file.Close()); err != nil {
		remove()
		return "", nil, err
	}
	return file.Name(), remove, nil
}
