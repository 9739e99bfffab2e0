package notify

import "golang.org/x/sys/unix"

// remoteFilesystem names dir's filesystem if another machine can change it
// without this kernel knowing.
func remoteFilesystem(dir string) string {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil || stat.Flags&unix.MNT_LOCAL != 0 {
		return ""
	}
	return unix.ByteSliceToString(stat.Fstypename[:])
}
