package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/purge"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/store"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/wire"
)

// pull takes in every slot that has news. One that fails does not stop the others.
func (l *link) pull(ctx context.Context) error {
	var peers []wire.Peer
	var unread []wire.Slot
	for _, slot := range l.listing.Slots {
		if _, read := l.journal.Peers[slot.ID]; read || slot.ID == l.journal.Own.Slot.ID {
			continue
		} else if slot.File == "" {
			peers = append(peers, wire.Peer{Slot: slot})
		} else if !slices.Contains(l.spoilt, slot) {
			unread = append(unread, slot)
		}
	}
	var failures []error
	fail := func(slot wire.Slot, err error) {
		lost := errors.Is(err, wire.ErrDamaged) || errors.Is(err, store.ErrMissing)
		switch {
		case lost && slot.Writer == l.writer: // of an upload that was cut off
			l.spoilt = append(l.spoilt, slot)
		case lost && slot.File != "":
			failures = append(failures, advice.With(err, "a sync on the machine that wrote it mends this; if that is gone, delete '%s' at the destination", slot.File))
		case err != nil:
			failures = append(failures, err)
		}
	}
	read, err := l.Read(ctx, unread, fail)
	failures = append(failures, err)
	for _, p := range append(peers, read...) {
		fail(p.Slot, l.receive(ctx, p, wire.Want{}))
	}
	// A checkpoint that was passed over may be wanted now: kept again, or lost here.
	owing, err := l.owing(ctx)
	failures = append(failures, err)
	for _, p := range owing {
		fail(p.Slot, l.receive(ctx, p.Peer, wire.Want{}))
	}
	l.forgetGone()
	l.forgetPacks()
	return errors.Join(failures...)
}

// forgetPacks drops the names of packs that no manifest has any more.
func (l *link) forgetPacks() {
	named := map[string]bool{}
	for _, m := range append(l.journal.manifests(), wire.Manifest{Packs: l.journal.Own.Packs}) {
		for _, pack := range m.Packs {
			named[pack.Name] = true
		}
	}
	maps.DeleteFunc(l.journal.Read, func(name string, _ bool) bool { return !named[name] })
}

// settled returns a test for checkpoints that need not be fetched: those that
// are here, and those that were dropped.
func (l *link) settled(ctx context.Context) (func(git.ID) bool, error) {
	here, err := liveSet(ctx, l.store)
	if err != nil {
		return nil, err
	}
	var ledger map[git.ID]memory.Record
	return func(id git.ID) bool {
		if !here[id] && ledger == nil {
			// Without it a checkpoint is only fetched in vain: Receive reads it again.
			if ledger, _ = l.w.Ledger(ctx); ledger == nil {
				ledger = map[git.ID]memory.Record{}
			}
		}
		return here[id] || ledger[id].Dropped || ledger[id].ReplacedBy != ""
	}, nil
}

func liveSet(ctx context.Context, s *refs.Store) (map[git.ID]bool, error) {
	list, err := s.Refs(ctx)
	live := make(map[git.ID]bool, len(list))
	for _, ref := range list {
		live[ref.ID] = true
	}
	return live, err
}

// owing returns the peers that have checkpoints which should be here and are not.
func (l *link) owing(ctx context.Context) ([]peer, error) {
	if len(l.journal.Peers) == 0 {
		return nil, nil
	}
	settled, err := l.settled(ctx)
	if err != nil {
		return nil, err
	}
	var owing []peer
	for _, slot := range l.listing.Slots {
		p := l.journal.Peers[slot.ID]
		if len(slices.DeleteFunc(slices.Clone(p.Checkpoints), settled)) > p.Waiting {
			owing = append(owing, p)
		}
	}
	return owing, nil
}

// fetch brings a peer's objects here. Of want it takes Only, and Cut to mean
// that this is a resume.
func (l *link) fetch(ctx context.Context, from wire.Peer, want wire.Want) (_ wire.Delivery, err error) {
	if want.Only == "" {
		if want.Skip, err = l.settled(ctx); err != nil {
			return wire.Delivery{}, err
		}
	}
	want.Read, want.Supply = l.journal.Read, l.supplier(want.Cut)
	want.Cut = l.mayCut(ctx, want.Cut)
	for _, p := range l.journal.Peers {
		want.Known = append(want.Known, p.Slot.State, p.Carrier)
	}
	return l.Receive(ctx, l.repo, from, want)
}

// receive fetches all of a peer's work and merges it.
func (l *link) receive(ctx context.Context, from wire.Peer, want wire.Want) error {
	delivery, err := l.fetch(ctx, from, want)
	if err != nil {
		return err
	}
	if err := l.merge(ctx, delivery); err != nil {
		return err
	}
	if delivery.Waiting > 0 {
		l.warnf("left %d of the checkpoints of '%s' at the destination: they rest on commits that neither this clone nor origin has; "+
			"'git checkpoint resume' into an empty folder gets them", delivery.Waiting, delivery.Peer.Manifest.Machine)
	}
	if from.Slot.ID != "" {
		since := time.Now()
		if known, ok := l.journal.Peers[from.Slot.ID]; ok {
			since = known.Since
		}
		l.journal.Peers[from.Slot.ID] = peer{Peer: delivery.Peer, Waiting: delivery.Waiting, Since: since}
	}
	return nil
}

// mayCut reports whether history may be cut off at a base. It never is in a full
// clone, where that would break 'git pull' and let gc delete commits.
func (l *link) mayCut(ctx context.Context, resuming bool) bool {
	if shallow, _ := l.repo.Shallow(); len(shallow) > 0 {
		return resuming || l.flag(graftedFlag)
	}
	return resuming && l.isBlank(ctx) && setFlag(l.store, graftedFlag) == nil
}

// isBlank reports whether the repository has no history at all.
func (l *link) isBlank(ctx context.Context) bool {
	branches, err := l.repo.Refs(ctx, "refs/heads", "refs/remotes", "refs/tags")
	head, headErr := l.repo.Resolve(ctx, "HEAD")
	return err == nil && headErr == nil && len(branches) == 0 && head == ""
}

// supplier gets base commits from origin. Only a resume may move origin's
// remote-tracking branches, on which the user's own leases rest, or deepen a
// shallow clone. A failure shows later, as a checkpoint that waits.
func (l *link) supplier(resuming bool) func(context.Context, []git.ID, time.Time) {
	origin := git.Remote{URL: "origin", Silence: l.sync.Timeout, Prompt: l.opts.Ask != nil, Progress: l.opts.Progress}
	reachable := l.settings.Get("remote.origin.url") != ""
	return func(ctx context.Context, bases []git.ID, oldest time.Time) {
		shallow, _ := l.repo.Shallow()
		if !reachable || len(shallow) > 0 && l.flag(graftedFlag) {
			return
		}
		var since time.Time
		if edges, _ := l.repo.Lineages(ctx, shallow); len(edges) > 0 &&
			!slices.ContainsFunc(slices.Collect(maps.Values(edges)), func(edge git.Lineage) bool { return edge.Time.Before(oldest) }) {
			since = oldest.Add(-time.Second)
		}
		var err error
		if since.IsZero() {
			err = l.repo.Fetch(ctx, origin, bases, nil)
		}
		if resuming && (err != nil || !since.IsZero()) && !errors.Is(err, git.ErrSilent) {
			err = l.repo.FetchBranches(ctx, origin, since)
		}
		reachable = !errors.Is(err, git.ErrSilent)
	}
}

// merge gives fetched checkpoints their refs, and takes in what came with them.
func (l *link) merge(ctx context.Context, d wire.Delivery) error {
	var in workspace.Incoming
	var err error
	if in.Checkpoints, err = l.store.Read(ctx, d.Whole...); err != nil {
		return err
	}
	if len(d.Whole) > 0 && d.Notes != "" {
		if in.Notes, err = l.store.Notes(ctx, d.Notes); err != nil {
			return err
		}
	}
	if in.Ledger, err = l.readLedger(ctx, d.Ledger); err != nil {
		return err
	}
	added, dropped, err := l.w.Receive(ctx, in)
	if err != nil {
		return err
	}
	l.report.Received, l.report.Dropped = l.report.Received+len(added), l.report.Dropped+len(dropped)
	if d.Peer.Slot.ID == "" && len(added) > 0 { // pushed by hand, with no live context
		if d.Context, err = l.store.Note(ctx, refs.ContextNotes, added[0].ID); err != nil {
			return err
		}
	}
	l.taken.contexts, l.taken.ledgers = append(l.taken.contexts, d.Context), append(l.taken.ledgers, d.Ledger)
	var mergeErr error
	if len(d.Context) > 0 {
		var changed bool
		changed, mergeErr = l.w.MergeContext(ctx, d.Context)
		l.report.Merged = l.report.Merged || changed
	}
	return errors.Join(mergeErr, l.adoptRules(ctx, d.Rules))
}

// readLedger returns the records of another writer's ledger that differ from ours.
func (l *link) readLedger(ctx context.Context, revision string) (map[git.ID]memory.Record, error) {
	if revision == "" {
		return nil, nil
	}
	theirs, err := l.store.Notes(ctx, revision)
	if err != nil || len(theirs) == 0 {
		return nil, err
	}
	ours, err := l.store.Notes(ctx, refs.LedgerNotes)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(theirs, func(id, blob git.ID) bool { return ours[id] == blob })
	parsed := map[git.ID]memory.Record{}
	err = l.repo.ReadBlobs(ctx, slices.Compact(slices.Sorted(maps.Values(theirs))), func(blob git.ID, data []byte) error {
		if record, err := memory.ParseRecord(data); err == nil {
			parsed[blob] = record
		} else {
			l.warnf("passed over a record of another machine's ledger: %v", err)
		}
		return nil
	})
	records := map[git.ID]memory.Record{}
	for id, blob := range theirs {
		if record, ok := parsed[blob]; ok {
			records[id] = record
		}
	}
	return records, err
}

// adoptRules keeps out of this clone what was purged on any.
func (l *link) adoptRules(ctx context.Context, theirs []byte) error {
	ours, err := purge.Rules(l.w)
	if err != nil || len(ours) == 0 && len(theirs) == 0 {
		return err
	}
	if err := purge.Adopt(ctx, l.w, theirs); err != nil {
		return fmt.Errorf("apply what was purged: %w", err)
	}
	merged, err := purge.Rules(l.w)
	if err != nil || bytes.Equal(merged, ours) {
		return err
	}
	if l.journal.Points = nil; l.journal.Broken { // the purge has removed all that this clone stored
		return nil
	}
	return setFlag(l.store, afreshFlag)
}
