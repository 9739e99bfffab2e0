package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/gate"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// mostFindings is how many findings the cache holds for one copy.
const mostFindings = 100

// clearedCopy is what goes to the destination in place of a checkpoint.
type clearedCopy struct {
	ID       git.ID         `json:"id"`
	Lacks    int            `json:"lacks"`
	Findings []gate.Finding `json:"findings,omitempty"`
	Kept     bool           `json:"kept,omitempty"` // when it was judged
}

func (cache destinationCache) findings() []gate.Finding {
	findings := lists.FlatMap(slices.Collect(maps.Values(cache.Copies)), func(c clearedCopy) []gate.Finding { return c.Findings })
	return gate.Distinct(findings)
}

// leavesAs returns the id that a checkpoint has at the destination.
func (cache destinationCache) leavesAs(id git.ID) git.ID { return cmp.Or(cache.Copies[id].ID, id) }

// savedAs is the reverse of leavesAs.
func (cache destinationCache) savedAs(id git.ID) git.ID {
	for here, c := range cache.Copies {
		if c.ID == id {
			return here
		}
	}
	return id
}

// passGate puts the cleared copies in place of the checkpoints that have findings.
// A checkpoint that the destination has already is not judged again.
func (l *link) passGate(ctx context.Context, local *localState, ledger map[git.ID]memory.Record) error {
	cache, stored := &l.cache, l.cache.stored()
	maps.DeleteFunc(cache.Copies, func(id git.ID, _ clearedCopy) bool { return !local.live[id] || stored[id] })
	stamp, err := l.stamp()
	if err != nil {
		return err
	}
	var open []git.ID
	for _, ref := range local.refs {
		c, cleared := cache.Copies[ref.ID]
		settled := cleared && stamp == cache.Stamp && len(l.opts.Allow) == 0 && c.Kept == ledger[ref.ID].Kept && l.gate.Has(c.ID)
		if !stored[ref.ID] && !settled {
			open = append(open, ref.ID)
		}
	}
	fresh, err := l.judge(ctx, open, stored, ledger)
	if err != nil {
		return err
	}
	if len(open) > 0 {
		if cache.Stamp, err = l.stamp(); err != nil {
			return err
		}
	}
	if err := l.record(ctx, local, ledger); err != nil {
		return err
	}
	l.nameFindings(ctx, local.refs, fresh, ledger)
	for i, ref := range local.refs {
		local.refs[i].ID = cache.leavesAs(ref.ID)
		local.live[local.refs[i].ID] = true
	}
	return nil
}

func (l *link) stamp() (string, error) {
	if len(l.cache.Copies) == 0 {
		return "", nil
	}
	return l.gate.Stamp(l.cache.findings())
}

// judge brings the cache's copies of some checkpoints up to date, and returns
// the findings of those that it wrote.
func (l *link) judge(ctx context.Context, ids []git.ID, stored map[git.ID]bool, ledger map[git.ID]memory.Record) (fresh []gate.Finding, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	checkpoints, err := l.store.Read(ctx, ids...)
	if err != nil {
		return nil, err
	}
	verdicts, err := l.gate.Judge(checkpoints)
	if err != nil {
		return nil, err
	}
	var toClear []gate.Verdict
	for _, v := range verdicts {
		id := v.Checkpoint.ID
		c := l.cache.Copies[id]
		switch lacks := ledger[id].Lacks + v.Lacks(); {
		case v.Lacks() == 0:
			delete(l.cache.Copies, id)
		case stored[c.ID] && lacks >= c.Lacks && l.gate.Has(c.ID): // a stricter copy would take nothing back
			c.Kept = ledger[id].Kept
			l.cache.Copies[id] = c
		default:
			toClear = append(toClear, v)
		}
	}
	copies, err := l.gate.Clear(toClear)
	if err != nil {
		return nil, err
	}
	for i, cp := range copies {
		v, id := toClear[i], toClear[i].Checkpoint.ID
		l.cache.Copies[id] = clearedCopy{
			ID: cp.ID, Lacks: ledger[id].Lacks + v.Lacks(), Findings: v.Findings[:min(len(v.Findings), mostFindings)],
			Kept: ledger[id].Kept,
		}
		fresh = append(fresh, v.Findings...)
	}
	return fresh, nil
}

// record says in the ledger which checkpoint each copy stands for.
func (l *link) record(ctx context.Context, local *localState, ledger map[git.ID]memory.Record) (err error) {
	var edit refs.Edit
	for id, c := range l.cache.Copies {
		if ledger[c.ID].StandsFor == "" {
			ledger[c.ID] = memory.Record{StandsFor: cmp.Or(ledger[id].StandsFor, id), Lacks: c.Lacks}
			edit.Notes = append(edit.Notes, refs.NoteEdit{Ref: refs.LedgerNotes, ID: c.ID, Data: ledger[c.ID].Marshal()})
		}
	}
	if len(edit.Notes) == 0 {
		return nil
	}
	memory.Unite(ledger)
	if err := l.store.Apply(ctx, edit); err != nil {
		return err
	}
	local.ledger, err = l.repo.Resolve(ctx, refs.LedgerNotes)
	local.sum()
	return err
}

// nameFindings reports what stays here of the present work, and of the copies that are new.
func (l *link) nameFindings(ctx context.Context, checkpoints []git.Ref, fresh []gate.Finding, ledger map[git.ID]memory.Record) {
	l.report.Held = l.cache.held(checkpoints)
	present, _ := l.cache.present(ctx, l.store, ledger) // the push is worth more than naming them again
	l.report.Findings = append([]gate.Finding{}, gate.Distinct(slices.Concat(l.report.Findings, fresh, present))...)
}

func (cache destinationCache) held(checkpoints []git.Ref) []Held {
	held := []Held{}
	for _, ref := range checkpoints {
		if findings := cache.Copies[ref.ID].Findings; len(findings) > 0 {
			f := findings[0]
			held = append(held, Held{ID: ref.ID, Path: f.Path, Secret: !f.Kind.ByRule()})
		}
	}
	return held
}

// present returns the findings of the checkpoints that work can be expected back
// from: each worktree's last, and those that are kept.
func (cache destinationCache) present(ctx context.Context, store *refs.Store, ledger map[git.ID]memory.Record) ([]gate.Finding, error) {
	if len(cache.Copies) == 0 {
		return nil, nil
	}
	all, err := store.All(ctx)
	var findings []gate.Finding
	seen := map[line]bool{}
	for _, cp := range all {
		at := line{cp.Clone(), cp.Worktree}
		last := !seen[at] && cp.Kind != refs.KindSafety
		if seen[at] = seen[at] || last; last || ledger[cp.ID].Kept {
			findings = append(findings, cache.Copies[cp.ID].Findings...)
		}
	}
	return gate.Distinct(findings), err
}
