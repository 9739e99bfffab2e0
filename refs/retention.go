package refs

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Retention says how many checkpoints stay.
type Retention struct {
	Max    int             // of those that are not protected
	Budget int64           // bytes on disk that only checkpoints use; 0 for no limit
	Spare  map[git.ID]bool // protected for reasons that this layer does not know
	Now    time.Time
}

const (
	day         = 24 * time.Hour
	safetyLasts = 7 * day
)

// Surplus returns those of all, which is newest first, that retention drops.
func (s *Store) Surplus(ctx context.Context, all []Checkpoint, r Retention) ([]Checkpoint, error) {
	ranked, must := r.rank(all)
	var err error
	over := func(dropped int) bool {
		gone := map[git.ID]bool{}
		for _, cp := range ranked[:dropped] {
			gone[cp.ID] = true
		}
		var size int64
		if err == nil {
			size, err = s.DiskUsed(ctx, slices.DeleteFunc(slices.Clone(all), func(cp Checkpoint) bool { return gone[cp.ID] }))
		}
		return size > r.Budget
	}
	// When the protected ones alone exceed the budget, dropping the rest cannot meet it.
	if r.Budget > 0 && must < len(ranked) && over(must) && !over(len(ranked)) {
		must += sort.Search(len(ranked)-must, func(more int) bool { return !over(must + more) })
	}
	return ranked[:must], err
}

// rank returns the checkpoints that may be dropped, least wanted first, and how
// many of them their age and number call for dropping.
func (r Retention) rank(all []Checkpoint) (ranked []Checkpoint, must int) {
	type place struct{ writer, worktree string }
	type period struct {
		place
		start time.Time
	}
	newest, taken, room := map[place]bool{}, map[period]bool{}, r.Max
	var stale, crowded, spaced []Checkpoint
	for _, cp := range all {
		at, age := place{cp.Writer, cp.Worktree}, r.Now.Sub(cp.Time)
		first := cp.Kind != KindSafety && !newest[at]
		newest[at] = newest[at] || first
		slot := period{at, cp.Time.Truncate(spacing(age))}
		switch {
		case r.Spare[cp.ID], cp.Supported() != nil, cp.Message != "" && !cp.Kind.Automatic(), cp.Kind == KindSafety && age < safetyLasts:
		case first:
			taken[slot], room = true, room-1
		case cp.Kind == KindSafety:
			stale = append(stale, cp)
		case !taken[slot]:
			spaced, taken[slot] = append(spaced, cp), true
		case cp.Kind.Automatic() && cp.Kind != KindPrompt && cp.Kind != KindTurn:
			stale = append(stale, cp)
		default: // a person's, or one that blame and revert need: kept while there is room
			crowded = append(crowded, cp)
		}
	}
	ranked = slices.Concat(thinRecent(spaced, r.Now), crowded, stale)
	must = len(stale) + max(0, len(spaced)+len(crowded)-max(room, 0))
	slices.Reverse(ranked)
	return ranked, must
}

// spacing returns the time for which one checkpoint of that age is enough.
func spacing(age time.Duration) time.Duration {
	switch {
	case age < time.Hour:
		return 0
	case age < day:
		return time.Hour
	case age < 30*day:
		return day
	}
	return 7 * day
}

// thinRecent orders checkpoints from most to least wanted. That is newest first,
// except that a busy hour must not push out all earlier days.
func thinRecent(spaced []Checkpoint, now time.Time) []Checkpoint {
	const always = 50
	hour := sort.Search(len(spaced), func(i int) bool { return now.Sub(spaced[i].Time) >= time.Hour })
	if hour <= always {
		return spaced
	}
	return slices.Concat(spaced[:always], spaced[hour:], spaced[always:hour])
}
