package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// maxDepth bounds a chain of state commits. Chaining lets git send a state as
// a difference from the last; starting afresh lets the remote forget old notes.
const maxDepth = 50

func stateRef(slot Slot) string     { return statePrefix + slot.Folder + "/" + slot.Writer }
func writerPrefix(slot Slot) string { return refs.Prefix + slot.Folder + "/" + slot.Writer + "/" }

// refsIntact reports whether the remote still has every ref of a receipt.
func (s *Site) refsIntact(last Receipt) bool {
	there := map[string]git.ID{}
	for _, ref := range s.refsBelow(writerPrefix(last.Slot)) {
		there[ref] = s.Git().Refs[ref]
	}
	return maps.Equal(there, last.Refs)
}

// SendRefs makes the writer's refs at a git remote match out. Shared are
// checkpoints that are here and that other writers have put there.
func (s *Site) SendRefs(ctx context.Context, repo *git.Repo, last Receipt, out Outgoing, shared []git.ID) (Receipt, error) {
	g := s.Git()
	slot := Slot{Folder: out.Manifest.Project, Writer: out.Manifest.Writer}
	receipt := Receipt{Checkpoints: idsOf(out.Checkpoints)}
	manifest, err := json.MarshalIndent(out.Manifest, "", " ")
	if err != nil {
		return Receipt{}, err
	}
	var chain []git.ID
	if last.Depth < maxDepth && last.Slot.State == g.Refs[stateRef(slot)] {
		if chain, err = present(ctx, repo, last.Slot.State); err != nil {
			return Receipt{}, err
		}
		receipt.Depth = len(chain) * (last.Depth + 1)
	}
	state, err := writeState(ctx, repo, out, append(manifest, '\n'), chain...)
	if err != nil {
		return Receipt{}, err
	}
	carrier, err := writeCarrier(ctx, repo, out, shared)
	if err != nil {
		return Receipt{}, err
	}
	named, _ := out.split()
	receipt.Refs = map[string]git.ID{carrierRef(slot): carrier}
	for _, checkpoint := range named {
		receipt.Refs[writerPrefix(slot)+strings.TrimPrefix(checkpoint.Name, refs.Prefix)] = checkpoint.ID
	}

	move := func(ref string, to git.ID) git.RefUpdate { return git.RefUpdate{Name: ref, Old: g.Refs[ref], New: to} }
	updates := []git.RefUpdate{move(stateRef(slot), state)}
	// Many refs take several pushes, of which the first holds every checkpoint.
	order := slices.Concat([]string{carrierRef(slot)}, slices.Sorted(maps.Keys(receipt.Refs)), s.refsBelow(writerPrefix(slot)))
	for _, ref := range distinct(order) {
		if g.Refs[ref] != receipt.Refs[ref] {
			updates = append(updates, move(ref, receipt.Refs[ref]))
		}
	}
	receipt.Slot = refSlot(slot.Folder, slot.Writer, state)
	err = g.Push(ctx, repo, updates...)
	// Not every remote refuses all or nothing, and a state must not outrun its carrier.
	if err != nil && g.Refs[stateRef(slot)] == state && g.Refs[carrierRef(slot)] != carrier {
		_ = g.Push(ctx, repo, move(stateRef(slot), updates[0].Old)) // readers check it too
	}
	return receipt, err
}

func (s *Site) receiveRefs(ctx context.Context, repo *git.Repo, peer Peer, want Want) (Delivery, error) {
	g := s.Git()
	if peer.Carrier = ""; want.Only == "" {
		peer.Carrier = g.Refs[carrierRef(peer.Slot)]
	}
	commits := nonEmpty(peer.Slot.State, want.Only, peer.Carrier)
	known, err := repo.Connected(ctx, nonEmpty(want.Known...))
	if err != nil {
		return Delivery{}, err
	}
	if err := repo.Fetch(ctx, g.Remote, commits, known); err != nil {
		return Delivery{}, err
	}
	d, manifest, err := readState(ctx, repo, peer.Slot.State, peer)
	if err != nil {
		return Delivery{}, err
	}
	if d.Peer.Manifest, err = parseManifest(bytes.NewReader(manifest)); err != nil {
		return Delivery{}, fmt.Errorf("the manifest '%s' %w", peer.Slot.ID, err)
	}
	if want.Only == "" {
		if d.Peer.Checkpoints, err = carried(ctx, repo, d.Peer); err != nil {
			return Delivery{}, err
		}
	}
	return d, d.check(ctx, repo, want)
}

func (s *Site) receiveByHand(ctx context.Context, repo *git.Repo, peer Peer, want Want) (Delivery, error) {
	g := s.Git()
	notes, ledger := g.Refs[refs.ContextNotes], g.Refs[refs.LedgerNotes]
	commits := []git.ID{notes, ledger}
	for _, point := range peer.Manifest.Points {
		if want.Only == "" || want.Only == point.ID {
			commits, peer.Checkpoints = append(commits, point.ID), append(peer.Checkpoints, point.ID)
		}
	}
	if err := repo.Fetch(ctx, g.Remote, nonEmpty(commits...), nil); err != nil {
		return Delivery{}, err
	}
	d := Delivery{Peer: peer, Notes: string(notes), Ledger: string(ledger)}
	return d, d.check(ctx, repo, want)
}
