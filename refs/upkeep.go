package refs

import (
	"context"
	"os"
	"path/filepath"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Limits past which loose refs slow the user's own git commands, and loose
// objects approach the number at which 'git gc --auto' complains.
const (
	upkeepEvery     = 50 // saves
	maxLooseRefs    = 100
	maxLooseObjects = 2000
)

// UpkeepDue reports whether enough has been saved to call for retention and Pack.
func (s *Store) UpkeepDue() bool { return s.readRecent().Saves >= upkeepEvery }

// Pack packs our refs and the loose objects when there are many, and starts
// the count for UpkeepDue afresh. It discards nothing.
func (s *Store) Pack(ctx context.Context) error {
	unlock, err := s.lockWorktree(ctx)
	if err != nil {
		return err
	}
	r := s.readRecent()
	r.Saves = 0
	err = s.writeRecent(r)
	unlock()
	if err == nil {
		err = s.packRefs(ctx)
	}
	// Ids spread evenly, so one folder of the 256 tells how many there are.
	if sample, _ := os.ReadDir(filepath.Join(s.Git.ObjectDir, "17")); err == nil && len(sample)*256 > maxLooseObjects {
		err = s.Git.PackLooseObjects(ctx)
	}
	return err
}

func (s *Store) packRefs(ctx context.Context) error {
	// An old git locks the user's branches to pack ours, so it waits for a calm moment.
	if len(s.ownRefFiles()) <= maxLooseRefs || s.Git.Operation() != "" {
		return nil
	}
	unlock, err := s.lockRefs(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	release := claimLocks(filepath.Join(s.Dir, refsClaim), s.sharedRefLocks(true)...)
	err = s.Git.PackRefs(ctx, Prefix)
	release(err)
	return err
}

// DiskUsed returns the bytes on disk that only these checkpoints use, and no
// branch or tag does.
func (s *Store) DiskUsed(ctx context.Context, checkpoints []Checkpoint) (int64, error) {
	ids := make([]git.ID, len(checkpoints))
	for i, cp := range checkpoints {
		ids[i] = cp.ID
	}
	return s.Git.DiskBeyondBranches(ctx, ids)
}

// CopySize returns the bytes that a plain copy of a snapshot's files would take.
// It goes by the worktree's own files, since asking git takes many times longer.
func (s *Store) CopySize(ctx context.Context, snapshot Snapshot) (int64, error) {
	entries, err := s.Git.ListTree(ctx, snapshot.Tree)
	var size int64
	for _, entry := range entries {
		if info, err := os.Lstat(s.Git.Path(entry.Path)); err == nil && !info.IsDir() {
			size += info.Size()
		}
	}
	return size, err
}
