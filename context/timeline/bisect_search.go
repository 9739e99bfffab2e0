package timeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

const bringAlong = "the scratch worktree has no ignored files; '--with <path>' brings one along, such as node_modules"

// search returns the first bad state and the good one before it, both proven by a
// trial. Recorded results only say where to look: they may rest on ignored files,
// or on tools that have changed since.
func (b *bisection) search(ctx context.Context) (good, bad int, err error) {
	prove := func(i int) (_ Verdict, err error) {
		if b.proven[i] == "" {
			b.proven[i], err = b.try(ctx, i)
		}
		return b.proven[i], err
	}
	for last := len(b.states) - 1; ; {
		if b.verdicts[last] != Bad {
			if b.verdicts[last], err = prove(last); err != nil {
				return 0, 0, err
			} else if b.verdicts[last] != Bad {
				return 0, 0, advice.With(fmt.Errorf("nothing to find: the command does not fail at %s, where the search ends", b.name(last)),
					"'--bad <checkpoint>' names an earlier one at which it does")
			}
		}
		if good, bad, err = halve(b.verdicts, prove); err != nil {
			return 0, 0, err
		}
		// With no good state, the oldest stands for all that were recalled as bad.
		believed := true
		for _, end := range []int{max(good, 0), bad} {
			verdict, err := prove(end)
			if err != nil {
				return 0, 0, err
			}
			believed = believed && verdict == b.verdicts[end]
		}
		if believed || b.Good.ID != "" && good == 0 && b.proven[0] != Good {
			return good, bad, b.doubt(good, bad)
		}
		if copy(b.verdicts, b.proven); b.Good.ID != "" {
			b.verdicts[0] = Good
		}
	}
}

// confirm tries both ends again beside copies of the files that checkpoints lack, since the
// bad one may only be the first to need one of those. If it is, the search starts over with them.
func (b *bisection) confirm(ctx context.Context, good, bad int) (_, _ int, err error) {
	unsure := func(why error) error {
		return fmt.Errorf("cannot name a culprit: the command first fails at %s, which may only need the ignored files, and %w", b.name(bad), why)
	}
	if b.scratch.copies, err = b.scratch.leftOut(ctx, b.w); err != nil {
		return 0, 0, unsure(err)
	} else if len(b.scratch.copies) == 0 {
		return good, bad, nil
	}
	if b.Copying != nil {
		b.Copying()
	}
	clear(b.proven)
	if b.proven[bad], err = b.try(ctx, bad); err != nil {
		return 0, 0, err
	}
	if b.proven[bad] != Bad {
		b.verdicts = slices.Clone(b.proven)
		b.verdicts[good] = Good
		return b.search(ctx)
	}
	if verdict, err := b.try(ctx, good); err != nil || verdict == Good {
		return good, bad, err
	}
	return 0, 0, advice.With(unsure(fmt.Errorf("with them it does not pass at %s either", b.name(good))),
		"they may hold output of later code; delete that, and try again")
}

// doubt says why the two ends of a search do not show a culprit, if they do not.
func (b *bisection) doubt(good, bad int) error {
	switch {
	case good < 0:
		return advice.With(fmt.Errorf("the command passes at no checkpoint that was tried, nor before the oldest, %s", b.oldest.Short()),
			"%s\nif a commit broke it, use 'git bisect'", bringAlong)
	case b.proven[good] != Good:
		return advice.With(fmt.Errorf("the command does not pass at %s, which was given as good", b.name(good)),
			"%s\nwithout '--good', the search goes further back", bringAlong)
	case b.passed[bad]:
		return advice.With(fmt.Errorf("cannot name a culprit: the command fails at %s in the scratch worktree, but passed on the same files in yours", b.name(bad)),
			"%s\nif that pass no longer counts, use '--fresh'", bringAlong)
	}
	return nil
}

func (b *bisection) name(i int) string {
	return cmp.Or(cmp.Or(b.states[i].ID, b.states[i].Base).Short(), "the empty start")
}

// Verdict is what a command made of a checkpoint.
type Verdict string

// The verdicts, as 'git bisect run' reads them from an exit status.
const (
	Good    Verdict = "good"
	Bad     Verdict = "bad"
	Skipped Verdict = "skipped"
)

// halve narrows a row of states, oldest first, down to the first bad one. The
// last must be bad. It returns that one, and the good one before it or -1;
// every state between the two was skipped. Verdicts holds what is known, and
// gains what test finds.
func halve(verdicts []Verdict, test func(i int) (Verdict, error)) (good, bad int, err error) {
	for {
		good, bad = -1, len(verdicts)-1
		// What broke and was mended before the newest good state is not our fault.
		for i := bad - 1; i >= 0 && good < 0; i-- {
			switch verdicts[i] {
			case Good:
				good = i
			case Bad:
				bad = i
			}
		}
		var open []int
		for i := good + 1; i < bad; i++ {
			if verdicts[i] == "" {
				open = append(open, i)
			}
		}
		// With no good state yet, the command may only have worked for a while, as
		// when its test was written on the way. So look back in growing strides.
		for back := 1; good < 0 && len(open) == 0 && back < len(verdicts); back += 1 + back/3 {
			if i := len(verdicts) - 1 - back; verdicts[i] == "" {
				open = append(open, i)
			}
		}
		if len(open) == 0 {
			return good, bad, nil
		}
		next := open[len(open)/2]
		if verdicts[next], err = test(next); err != nil {
			return 0, 0, err
		}
	}
}
