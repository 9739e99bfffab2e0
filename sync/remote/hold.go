package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/learn"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// holdBack returns those of the unsent checkpoints that should stay here.
func (l *link) holdBack(ctx context.Context, unsent []git.ID) ([]Held, error) {
	if len(unsent) == 0 {
		return nil, nil
	}
	added, err := l.repo.AddedPaths(ctx, unsent)
	if err != nil {
		return nil, err
	}
	checkpoints, err := l.store.Read(ctx, unsent...)
	if err != nil {
		return nil, err
	}
	checkpoints = slices.DeleteFunc(checkpoints, func(cp refs.Checkpoint) bool { return len(added[cp.ID]) == 0 && cp.Extra == "" })
	if len(checkpoints) == 0 {
		return nil, nil
	}
	held, err := l.withIgnored(ctx, checkpoints, added)
	if err != nil {
		return nil, err
	}
	checkpoints = slices.DeleteFunc(checkpoints, func(cp refs.Checkpoint) bool { return isHeld(held, cp.ID) })
	secret, err := l.withSecrets(ctx, checkpoints, added)
	return append(held, secret...), err
}

func isHeld(held []Held, id git.ID) bool {
	return slices.ContainsFunc(held, func(h Held) bool { return h.ID == id })
}

// withIgnored finds the checkpoints that captured an untracked file which the
// user has ignored since, and has not chosen to keep.
func (l *link) withIgnored(ctx context.Context, checkpoints []refs.Checkpoint, added map[git.ID][]string) ([]Held, error) {
	paths := map[string]bool{}
	for _, files := range added {
		for _, file := range files {
			paths[file] = true
		}
	}
	capture, err := l.w.CaptureOptions()
	if err != nil {
		return nil, err
	}
	left, err := l.store.LeftOut(ctx, capture, slices.Sorted(maps.Keys(paths)))
	if err != nil || len(left) == 0 {
		return nil, err
	}
	ignored := map[string]bool{}
	for _, skip := range left {
		ignored[skip.Path] = true
	}
	ledger, err := l.w.Ledger(ctx)
	if err != nil {
		return nil, err
	}
	objects := l.repo.NewReader(ctx)
	defer objects.Close()
	var held []Held
	for _, cp := range checkpoints {
		for _, file := range added[cp.ID] {
			if !ignored[file] || cp.Writer != l.writer || ledger[cp.ID].Kept {
				continue
			}
			// A file that was staged in spite of the rules is meant to be kept.
			if staged, err := objects.Resolve(string(cmp.Or(cp.Staged(), l.repo.EmptyTree())) + ":" + file); err != nil {
				return nil, err
			} else if staged == "" {
				held = append(held, Held{ID: cp.ID, Path: file})
				break
			}
		}
	}
	return held, nil
}

// withSecrets names the secrets in untracked files. With nobody to tell, it
// finds the checkpoints that surely hold one.
func (l *link) withSecrets(ctx context.Context, checkpoints []refs.Checkpoint, added map[git.ID][]string) ([]Held, error) {
	if l.Key != nil {
		return nil, nil
	}
	secrets, err := learn.Secrets(ctx, l.w, checkpoints)
	if err != nil {
		return nil, err
	}
	if l.opts.Warn != nil {
		for _, secret := range secrets {
			l.opts.Warn(secret.String() + ", and goes to the destination; 'git checkpoint purge' takes it out again")
		}
		return nil, learn.MarkNamed(l.w, secrets)
	}
	var held []Held
	for _, cp := range checkpoints {
		if i := slices.IndexFunc(secrets, func(s learn.Secret) bool {
			return s.Certain && (cp.Extra != "" || slices.Contains(added[cp.ID], s.Path))
		}); i >= 0 {
			held = append(held, Held{ID: cp.ID, Path: secrets[i].Path, Secret: true})
		}
	}
	return held, nil
}
