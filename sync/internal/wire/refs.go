package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// maxDepth bounds a chain of state commits. Chaining lets git send a state as
// a difference from the last; starting afresh lets the remote forget old notes.
const maxDepth = 50

func stateRef(slot Slot) string     { return statePrefix + slot.Folder + "/" + slot.Writer }
func writerPrefix(slot Slot) string { return refs.Prefix + slot.Folder + "/" + slot.Writer + "/" }
func carrierRef(slot Slot) string   { return writerPrefix(slot) + "carrier" }

// refsIntact reports whether the remote still has every ref of a receipt.
func (s *Site) refsIntact(last Receipt) bool {
	there := map[git.ID]bool{}
	for ref, id := range s.Git().Refs {
		if strings.HasPrefix(ref, writerPrefix(last.Slot)) {
			there[id] = true
		}
	}
	return there[last.Carrier] && len(there) == len(last.Checkpoints)+1 &&
		!slices.ContainsFunc(last.Checkpoints, func(id git.ID) bool { return !there[id] })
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
	// Git leaves out only what the parents of the commits that it sends hold, and
	// looks for deltas in the first few, so the carrier has them all, newest first.
	parents := slices.Concat(receipt.Checkpoints[:min(len(receipt.Checkpoints), 4)], shared, receipt.Checkpoints)
	for _, id := range slices.Clone(parents) {
		parents = append(parents, out.Sides[id]...)
	}
	if receipt.Carrier, err = repo.MakeCommit(ctx, "", distinct(parents), out.Identity, time.Now(), "git-checkpoint: one machine's checkpoints"); err != nil {
		return Receipt{}, err
	}

	move := func(ref string, to git.ID) git.RefUpdate { return git.RefUpdate{Name: ref, Old: g.Refs[ref], New: to} }
	updates := []git.RefUpdate{move(stateRef(slot), state), move(carrierRef(slot), receipt.Carrier)}
	wanted := map[string]bool{carrierRef(slot): true}
	for _, checkpoint := range out.Checkpoints {
		ref := writerPrefix(slot) + strings.TrimPrefix(checkpoint.Name, refs.Prefix)
		if wanted[ref] = true; g.Refs[ref] != checkpoint.ID {
			updates = append(updates, move(ref, checkpoint.ID))
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(g.Refs)) {
		if strings.HasPrefix(ref, writerPrefix(slot)) && !wanted[ref] {
			updates = append(updates, move(ref, ""))
		}
	}
	receipt.Slot = refSlot(slot.Folder, slot.Writer, state)
	err = g.Push(ctx, repo, updates...)
	// Not every remote refuses all or nothing, and a state must not outrun its carrier.
	if err != nil && g.Refs[stateRef(slot)] == state && g.Refs[carrierRef(slot)] != receipt.Carrier {
		_ = g.Push(ctx, repo, move(stateRef(slot), updates[0].Old)) // readers check it too
	}
	return receipt, err
}

func distinct(ids []git.ID) []git.ID {
	seen := make(map[git.ID]bool, len(ids))
	return slices.DeleteFunc(ids, func(id git.ID) bool {
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func (s *Site) receiveRefs(ctx context.Context, repo *git.Repo, peer Peer, want Want) (Delivery, error) {
	g := s.Git()
	commits := []git.ID{peer.Slot.State}
	if peer.Carrier = g.Refs[carrierRef(peer.Slot)]; want.Only != "" {
		commits, peer.Carrier = append(commits, want.Only), ""
	} else if peer.Carrier != "" {
		commits = append(commits, peer.Carrier)
	}
	known, err := repo.Connected(ctx, slices.DeleteFunc(want.Known, func(id git.ID) bool { return id == "" }))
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

// carried returns those of a peer's checkpoints that its carrier really holds.
func carried(ctx context.Context, repo *git.Repo, peer Peer) ([]git.ID, error) {
	if peer.Carrier == "" {
		return nil, nil
	}
	lineages, err := repo.Lineages(ctx, []git.ID{peer.Carrier})
	held := setOf(lineages[peer.Carrier].Parents)
	return slices.DeleteFunc(peer.Checkpoints, func(id git.ID) bool { return !held[id] }), err
}

func setOf(ids []git.ID) map[git.ID]bool {
	set := make(map[git.ID]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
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
	if err := repo.Fetch(ctx, g.Remote, slices.DeleteFunc(commits, func(id git.ID) bool { return id == "" }), nil); err != nil {
		return Delivery{}, err
	}
	d := Delivery{Peer: peer, Notes: string(notes), Ledger: string(ledger)}
	return d, d.check(ctx, repo, want)
}
