package gate

import (
	"errors"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/treediff"
)

// Verdict is what keeps a checkpoint from leaving as it is.
type Verdict struct {
	Checkpoint refs.Checkpoint
	Findings   []Finding

	review
	cleared   refs.Checkpoint // with the base and the texts that may leave
	reworded  bool
	untracked []git.Change
}

// Lacks counts what a cleared copy lacks. It is zero if the checkpoint may leave as it is.
func (v Verdict) Lacks() int {
	if v.reworded {
		return len(v.findings) + 1
	}
	return len(v.findings)
}

// Judge returns a verdict on each checkpoint, in order.
func (g *Gate) Judge(checkpoints []refs.Checkpoint) ([]Verdict, error) {
	past, err := g.readHistory(lists.Map(checkpoints, func(cp refs.Checkpoint) git.ID { return cp.Base }))
	if err != nil {
		return nil, err
	}
	self := g.store.Self()
	verdicts, untracked := make([]Verdict, len(checkpoints)), map[string]bool{}
	for i, cp := range checkpoints {
		if verdicts[i], err = g.judge(cp, past); err != nil {
			return nil, err
		}
		if !self.Was(cp.Writer) { // this clone's rules say nothing of another's files
			continue
		}
		for _, change := range verdicts[i].untracked {
			untracked[change.Path] = true
		}
	}
	kinds, err := g.ruledOut(untracked)
	if err != nil {
		return nil, err
	}
	for i := range verdicts {
		switch v := &verdicts[i]; {
		case self.Was(v.Checkpoint.Writer):
			err = errors.Join(g.ignoredIn(v, kinds), g.unignoredIn(v, kinds))
		case v.Checkpoint.Writer == "":
			err = g.unignoredIn(v, nil)
		}
		if err != nil {
			return nil, err
		}
		verdicts[i].Findings, verdicts[i].untracked = Distinct(verdicts[i].findings), nil
	}
	return verdicts, nil
}

func (g *Gate) judge(cp refs.Checkpoint, past history) (Verdict, error) {
	v := Verdict{Checkpoint: cp, cleared: cp, review: review{Gate: g, checkpoint: cp.ID, findings: past.findings(cp.Base)}}
	s := &v.cleared
	if past.holds(cp.Base) { // what the commits held is now staged
		staged, err := g.reader.Info(string(cp.Staged()) + "^{tree}")
		if err != nil {
			return v, err
		}
		s.Base, s.Index, s.OriginalBase = past.newestSendable(cp.Base), staged.ID, cp.Base
	}
	changes, err := treediff.Changes(g.repo, g.reader, s.Base, s.Tree)
	for _, change := range changes {
		if change.Status == 'A' {
			v.untracked = append(v.untracked, change)
		}
	}
	if err != nil || g.exit.Encrypted {
		return v, err
	}
	s.Message, s.Session = g.Text(cp.Message), g.Text(cp.Session)
	v.reworded = g.unname(&s.Snapshot) || s.Label != cp.Label
	var base []git.ID
	if s.Base != "" {
		base = append(base, s.Base)
	}
	if err := v.files(against{base, changes}); err != nil {
		return v, err
	}
	if s.Index != "" && s.Index != s.Tree {
		staged, err := treediff.Changes(g.repo, g.reader, s.Base, s.Index)
		if err == nil {
			err = v.files(against{base, staged})
		}
		if err != nil {
			return v, err
		}
		changes = append(staged, changes...)
	}
	return v, v.extra(s.Extra, changes)
}
