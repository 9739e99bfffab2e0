package remote

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/wire"
)

// encrypt gives a plain destination a key. What this project has there is
// stored again encrypted, and only then removed.
func (d *destination) encrypt(ctx context.Context, l *link, all wire.Listing) error {
	if i := slices.IndexFunc(all.Slots, func(s wire.Slot) bool { return l == nil || s.Folder != l.project }); i >= 0 {
		return advice.With(fmt.Errorf("it holds the project '%s' unencrypted", all.Slots[i].Folder), "encrypt into a new folder or repository")
	}
	if len(all.Slots) > 0 {
		if err := l.pull(ctx); err != nil {
			return err
		}
		for _, p := range l.journal.Peers {
			if p.Waiting > 0 {
				return advice.With(errors.New("it holds unencrypted checkpoints that this clone cannot take over"), "encrypt into a new folder or repository")
			}
		}
	}
	key, err := d.ring.Create()
	if err != nil {
		return err
	}
	if err := d.ring.Mark(ctx, d.Store, key); err != nil {
		return err
	}
	plain := *d.Site
	if d.Key = key; l == nil {
		return nil
	}
	old := l.listing
	l.adopt(wire.Listing{})
	if l.surveyed = false; len(all.Slots) == 0 {
		return nil
	}
	if err := errors.Join(l.remember(), l.push(ctx)); err != nil {
		return advice.With(err, "the unencrypted copy is still there; once a sync works, delete its folder or refs named '%s'", l.project)
	}
	if err := plain.Erase(ctx, old, l.project, wire.Receipt{}); err != nil {
		return err
	}
	return d.Store.RemoveFolder(ctx, l.project)
}
