package disk

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// renamePatience is how long a reader or a virus scanner may keep a file open.
const renamePatience = 2 * time.Second

// Rename moves a file over another in one step. Windows refuses that while the
// other is read-only, or either is open.
func Rename(from, to string) (err error) {
	if old, missing := os.Lstat(to); missing == nil && old.Mode().IsRegular() && old.Mode()&0o200 == 0 {
		_ = os.Chmod(to, 0o666) // if this fails, the rename says why
		defer func() {
			if err != nil {
				_ = os.Chmod(to, old.Mode())
			}
		}()
	}
	for deadline := time.Now().Add(renamePatience); ; time.Sleep(10 * time.Millisecond) {
		err = os.Rename(from, to)
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || time.Now().After(deadline) {
			return err
		}
	}
}

// IsFull reports whether a write failed because the disk has no space.
func IsFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}
