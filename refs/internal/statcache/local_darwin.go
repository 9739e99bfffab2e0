package statcache

import "golang.org/x/sys/unix"

// Local reports whether a folder is on a filesystem that keeps exact times for
// files and folders, which network, container and FAT mounts may not.
func Local(path string) bool {
	var fs unix.Statfs_t
	return unix.Statfs(path, &fs) == nil && unix.ByteSliceToString(fs.Fstypename[:]) == "apfs"
}
