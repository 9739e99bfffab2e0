package restore

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
)

// prepareFiles writes the new files aside, so that a full disk or a damaged
// object stops the restore before it has begun.
func (s *site) prepareFiles(p *plan) (err error) {
	if s.prepared, err = p.newFolder(); err != nil {
		return err
	}
	var entries []git.Entry
	for _, change := range s.changes {
		if change.NewMode != 0 {
			entries = append(entries, change.After())
		}
	}
	if len(entries) > 0 {
		if err := extra.RestoreLFS(s.Session, p.Session, p.target.Extra); err != nil {
			return err
		}
	}
	return s.export(s.prepared, s.to, entries, p.target.Raw)
}

// placeFiles removes and replaces files, but none that has changed since it was checked.
func (s *site) placeFiles(p *plan) error {
	var failures []error
	for _, change := range s.removalsFirst() {
		var err error
		stamp, checked := s.stamps[change.Path]
		switch now := statcache.Lstat(s.Git.Path(change.Path)); {
		case worktree.BlockedAbove(s.Git.Root, change.Path) != "":
			err = fs.ErrExist
		case now.Kind != statcache.Absent && now.Stamp != stamp && (checked || now.Kind != statcache.Dir) &&
			!s.untouched(change) && !onlyCached(s.Git.Path(change.Path), now):
			p.left[s.prefix+change.Path] = refs.ReasonUnsaved
		case change.NewMode == 0:
			err = removeFile(s.Git.Root, change.Path, s.Git.Prefix)
		default:
			err = placeFile(filepath.Join(s.prepared, change.Path), s.Git.Root, change.Path, func(path string) rights { return p.rightsOf(s.prefix + path) })
		}
		if errors.Is(err, fs.ErrExist) {
			p.left[s.prefix+change.Path] = refs.ReasonInTheWay
		} else if err != nil && len(failures) < 10 {
			failures = append(failures, fmt.Errorf("cannot change '%s': %w", git.Quote(s.prefix+change.Path), disk.Cause(err)))
		}
	}
	return errors.Join(failures...)
}

// untouched reports whether a file with a new stamp still has the bytes that were
// saved, as one does whose other hard link has just been replaced.
func (s *site) untouched(change git.Change) bool {
	return change.Old != "" && worktree.Hash(s.Git, s.Git.Path(change.Path)) == change.Old
}

// onlyCached reports whether a file is only left in the kernel's cache. A FUSE or
// network mount that ignores case lists one for a moment after it was removed
// under another spelling.
func onlyCached(path string, stat statcache.Stat) bool {
	if stat.Kind != statcache.File {
		return false
	}
	file, err := disk.Open(path)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, fs.ErrNotExist)
}

// removalsFirst orders the changes, with links last: they may need their targets.
func (s *site) removalsFirst() []git.Change {
	rank := func(c git.Change) git.Mode { return c.NewMode &^ 0o777 }
	slices.SortStableFunc(s.changes, func(a, b git.Change) int { return cmp.Compare(rank(a), rank(b)) })
	return s.changes
}

// modesWithTarget returns the present modes, and those of what the restore is to write. A
// step that starts from its result can then be taken back as closed as it was.
func (p *plan) modesWithTarget() refs.Modes {
	all := refs.Modes{}
	maps.Copy(all, p.done.Present.Modes)
	for _, change := range p.report().Changes {
		if change.NewMode == 0 {
			continue
		}
		for _, path := range append(worktree.FoldersAbove(change.Path), change.Path) {
			mask := p.target.Modes.Withheld(path)
			if mask&^all.Withheld(path) != 0 && (path == change.Path || p.present.Seen.Folders[path] == nil) {
				all[path] = mask | all.Withheld(path)
			}
		}
	}
	return all
}
