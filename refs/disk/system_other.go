//go:build !windows

package disk

import (
	"errors"
	"os"
	"syscall"
)

// Rename moves a file over another in one step.
func Rename(from, to string) error { return os.Rename(from, to) }

// IsFull reports whether a write failed because the disk has no space.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) }
