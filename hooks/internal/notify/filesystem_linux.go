package notify

import "golang.org/x/sys/unix"

// remoteFilesystem names dir's filesystem if another machine, or the host of a
// container, can change it without this kernel knowing.
func remoteFilesystem(dir string) string {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return ""
	}
	const vboxsf, parallels, lustre = 0x786f4256, 0x7c7c6673, 0x0bd00bd0
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC:
		return "NFS"
	case unix.SMB_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC:
		return "SMB"
	case unix.V9FS_MAGIC:
		return "9P"
	case unix.FUSE_SUPER_MAGIC:
		return "FUSE"
	case vboxsf, parallels:
		return "a virtual machine's shared folder"
	case unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC, unix.AFS_FS_MAGIC, unix.OCFS2_SUPER_MAGIC, lustre:
		return "a cluster filesystem"
	}
	return ""
}
