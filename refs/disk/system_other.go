//go:build !windows

package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Rename moves a file over another in one step.
func Rename(from, to string) error { return os.Rename(from, to) }

// LinkFolder makes link lead to the folder at the absolute path target.
func LinkFolder(target, link string) error { return os.Symlink(target, link) }

// IsFull reports whether a write failed because the disk has no space, or none for this user.
func IsFull(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

func patiently(do func() error) error { return do() }

func markedFolder(info fs.FileInfo) bool { return info.IsDir() }
