package restore

import (
	"io/fs"
	"os"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/owners"
)

// rights are those that a file or folder had.
type rights struct {
	withheld fs.FileMode
	owner    *disk.Owner // nil for the usual one
}

// rightsOf returns those of a path of the target. What was open to its group alone is
// not opened to another.
func (p *plan) rightsOf(path string) rights {
	if p.owners == nil {
		p.owners = owners.Read(p.Store)
	}
	had := rights{withheld: p.target.Modes.Withheld(path)}
	if owner, known := p.owners.Last(path); known {
		had.owner = &owner
	}
	if had.withheld&0o005 != 0 && p.owners.Regrouped(path, p.Order) {
		had.withheld |= had.withheld & 0o007 << 3
	}
	return had
}

// give makes a path its owner's again, and returns the permissions that it may then have.
func (r rights) give(path string, perm fs.FileMode) fs.FileMode {
	if r.owner == nil {
		return perm
	}
	return disk.Give(path, *r.owner, perm)
}

// ready is disk.Inherit, and then give. Not every filesystem has modes, so it ignores failure.
func (r rights) ready(fresh, target string, perm fs.FileMode) {
	_ = disk.Inherit(fresh, target, perm)
	if left := r.give(fresh, perm); left != perm && statcache.Lstat(fresh).Kind == statcache.File {
		_ = os.Chmod(fresh, left)
	}
}
