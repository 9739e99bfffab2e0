package wire

import (
	"context"
	"io"
	"slices"
)

// Intact reports whether all that a receipt names is at the destination. It
// reads only files whose stamps have changed, and updates those of whole ones.
func (s *Site) Intact(ctx context.Context, l Listing, last Receipt) (bool, error) {
	if !l.Has(last.Slot.ID) {
		return false, nil
	}
	if last.Slot.File == "" {
		return s.refsIntact(last), nil
	}
	whole, err := s.wholePacks(ctx, l, last)
	return len(whole) == len(last.Packs) && l.Files[last.Slot.File] == last.Stamps[last.Slot.File], err
}

// Stands reports whether the listing shows all that a receipt's checkpoints rest on.
func (s *Site) Stands(l Listing, last Receipt) bool {
	return l.Has(last.Slot.ID) && s.Holds(l, Peer{Slot: last.Slot, Manifest: Manifest{Packs: last.Packs}, Carrier: last.Refs[carrierRef(last.Slot)]})
}

// Holds reports whether the listing shows all that a peer's checkpoints rest on.
func (s *Site) Holds(l Listing, peer Peer) bool {
	if peer.Slot.File == "" {
		return s.Git().Refs[carrierRef(peer.Slot)] == peer.Carrier
	}
	return !slices.ContainsFunc(s.partNames(peer.Slot.Folder, peer.Manifest.Packs...), func(name string) bool { return l.Files[name] == "" })
}

// wholePacks returns the receipt's packs up to the first that is missing or damaged.
func (s *Site) wholePacks(ctx context.Context, l Listing, last Receipt) ([]Pack, error) {
	for n, pack := range last.Packs {
		for i, part := range pack.Parts {
			name := s.partName(last.Slot.Folder, pack, i)
			stamp, there := l.Files[name]
			if !there {
				return last.Packs[:n], nil
			}
			if stamp == last.Stamps[name] {
				continue
			}
			err := s.Store.Download(ctx, []string{name}, func(_ string, stored io.Reader) error { return s.copyPart(io.Discard, name, stored, part) })
			if IsLost(err) {
				return last.Packs[:n], nil
			} else if err != nil {
				return nil, err
			}
			last.Stamps[name] = stamp
		}
	}
	return last.Packs, nil
}
