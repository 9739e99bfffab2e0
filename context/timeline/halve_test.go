package timeline

import (
	"math/bits"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestHalveBracketsTheBreak(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 300).Draw(t, "states")
		broke := rapid.IntRange(0, n-1).Draw(t, "first bad")
		truth := slices.Concat(slices.Repeat([]Verdict{Good}, broke), slices.Repeat([]Verdict{Bad}, n-broke))
		skips := rapid.SliceOfN(rapid.IntRange(0, n-1), 0, 4).Draw(t, "skipped")
		for _, i := range skips {
			truth[i] = Skipped
		}
		truth[n-1] = Bad
		verdicts := make([]Verdict, n)
		for _, i := range append(rapid.SliceOfN(rapid.IntRange(0, n-1), 0, 3).Draw(t, "recorded"), n-1) {
			verdicts[i] = truth[i]
		}
		runs := 0
		good, bad, _ := halve(verdicts, func(i int) (Verdict, error) {
			if runs++; verdicts[i] != "" {
				t.Fatalf("ran %d again", i)
			}
			return truth[i], nil
		})
		if bad != slices.Index(truth, Bad) || good >= 0 && truth[good] != Good || slices.Contains(truth[good+1:], Good) {
			t.Fatalf("found %d..%d in %v", good, bad, truth)
		}
		if most := bits.Len(uint(n)) + len(skips); runs > most {
			t.Fatalf("%d runs, want at most %d", runs, most)
		}
	})
}
