//go:build !unix

package disk

import "io/fs"

// OwnerOf is zero on this system.
func OwnerOf(fs.FileInfo) Owner { return Owner{} }

func links(fs.FileInfo) int { return 1 }

// InUse is false on this system, which itself refuses to move a database that is open.
func InUse(string) bool { return false }
