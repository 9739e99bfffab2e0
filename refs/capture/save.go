package capture

import (
	"context"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/gcwatch"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/trace"
)

// longNote is the size from which a note is compressed while the files are scanned.
const longNote = 128 << 10

// Save captures the worktree as a checkpoint, leaving HEAD, the index and the
// files alone. If nothing differs from this worktree's last checkpoint, it
// returns that one, with what is left out now, and false.
func Save(ctx context.Context, s *refs.Store, opts Options, draft refs.Draft) (cp refs.Checkpoint, isNew bool, err error) {
	defer trace.Time("save")()
	unlock, err := s.LockWorktree(ctx)
	if err != nil {
		return refs.Checkpoint{}, false, err
	}
	defer unlock()
	err = s.OutlastGC(ctx, func(watch gcwatch.Watch) error {
		opts.NoCache = opts.NoCache || watch.Retry
		req := Request{Options: opts, ahead: recallAhead(ctx, s, opts)}
		defer req.ahead()
		return s.Within(ctx, func(x *refs.Session) error {
			if x.Reader.StartAhead(); len(draft.Note) > longNote {
				if _, err := x.Batch.Put("blob", draft.Note); err != nil {
					return err
				}
			}
			taken, err := Take(x, req)
			if err != nil {
				return err
			}
			if err := inventory.NoteNested(s, taken.Nested()); err != nil {
				return err
			}
			if !draft.Always {
				if cp, err = x.Unchanged(taken.Snapshot, draft); err != nil {
					return err
				}
			}
			if isNew = draft.Always || cp.ID == ""; isNew {
				cp, err = taken.Record(draft, watch)
				return err
			}
			taken.c.remember(cp)
			if draft.Kind == refs.KindTool {
				err = x.NoteCall(draft.Label, cp)
			}
			taken.saved(draft.Label, cp)
			return err
		})
	})
	return cp, isNew && err == nil, err
}

// Snapshot stores the worktree's state as objects, and changes no ref, so they
// last only until a gc. It is cheap when little has changed since the last save.
func Snapshot(ctx context.Context, s *refs.Store, opts Options) (refs.Snapshot, error) {
	taken, err := Look(ctx, s, opts)
	return taken.Snapshot, err
}

// Look is Snapshot, with what the capture saw on the way.
func Look(ctx context.Context, s *refs.Store, opts Options) (Taken, error) {
	return takeAlone(ctx, s, Request{Options: opts})
}

// Folder is Snapshot for any folder, with no base and nothing staged.
func Folder(ctx context.Context, s *refs.Store, dir string, opts Options) (refs.Snapshot, error) {
	elsewhere := *s
	elsewhere.Git, opts.NoCache = s.Git.InFolder(dir), true
	taken, err := takeAlone(ctx, &elsewhere, Request{Options: opts, foreign: true})
	return taken.Snapshot, err
}

// Folders lists the folders in which a change can alter a snapshot, empty ones
// and those of nested repositories included. The top one is "". Each of more may add others.
func Folders(ctx context.Context, s *refs.Store, opts Options, more ...func(Taken) []string) ([]string, error) {
	opts.Screen = nil
	taken, err := takeAlone(ctx, s, Request{Options: opts, folders: true})
	if err != nil {
		return nil, err
	}
	folders := taken.Seen.Paths()
	for _, repo := range taken.c.nested {
		folders = append(folders, repo.folders...)
	}
	for _, list := range more {
		folders = append(folders, list(taken)...)
	}
	return folders, nil
}

func takeAlone(ctx context.Context, s *refs.Store, req Request) (taken Taken, err error) {
	err = s.OutlastGC(ctx, func(watch gcwatch.Watch) error {
		req.NoCache = req.NoCache || watch.Retry
		return s.Within(ctx, func(x *refs.Session) error {
			taken, err = Take(x, req)
			return err
		})
	})
	return taken, err
}

// Nested lists the repositories whose files the capture holds.
func (t Taken) Nested() (paths []string) {
	for _, n := range t.c.nested {
		if n.repo != nil {
			paths = append(paths, n.Path)
		}
	}
	return paths
}
