package remote

import (
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/wire"
)

// marksOf returns what a ledger has decided about the points of the manifests.
func marksOf(ledger map[git.ID]memory.Record, manifests []wire.Manifest) map[git.ID]wire.Mark {
	marks := map[git.ID]wire.Mark{}
	for _, m := range manifests {
		for _, p := range m.Points {
			if record := ledger[p.ID]; record.Clock > 0 {
				marks[p.ID] = wire.Mark{Clock: record.Clock, Dropped: record.Dropped}
			}
		}
	}
	return marks
}

// withoutDropped returns the manifests as they will be once their writers have
// learned of the drops in one another's marks and in the ledger, which may be nil.
func withoutDropped(manifests []wire.Manifest, ledger map[git.ID]memory.Record) []wire.Manifest {
	dropped := func(id git.ID) bool {
		record := memory.Record{Clock: ledger[id].Clock, Kept: ledger[id].Kept, Dropped: ledger[id].Dropped}
		for _, m := range manifests {
			if mark, ok := m.Marks[id]; ok {
				record = record.Merge(memory.Record{Clock: mark.Clock, Kept: !mark.Dropped, Dropped: mark.Dropped})
			}
		}
		return record.Dropped
	}
	standing := slices.Clone(manifests)
	for i, m := range manifests {
		standing[i].Points = nil
		tipless := map[line]bool{}
		for _, p := range m.Points {
			p.Tip = p.Tip || tipless[lineOfPoint(p)]
			gone := dropped(p.ID)
			if tipless[lineOfPoint(p)] = gone && p.Tip; !gone {
				standing[i].Points = append(standing[i].Points, p)
			}
		}
	}
	return standing
}
