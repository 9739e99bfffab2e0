package timeline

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
