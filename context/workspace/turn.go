package workspace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

// IsTurn reports whether a checkpoint's name is "turn" or "turn~N".
func IsTurn(name string) bool {
	word, _ := splitName(strings.TrimSpace(name))
	return word == nameTurn
}

// NamedTurn is a turn with those that came after it, newest first.
type NamedTurn struct {
	*steps.Turn
	Later []*steps.Turn // that changed files
	Idle  []*steps.Turn // that changed none, and so were not counted
	// LeftOut says that it changed only private files, which checkpoints do not hold.
	LeftOut bool
}

// Turn returns the turn that "turn" or "turn~N" names, among those of this worktree, and of the work
// that it has resumed, that changed files or may have. A conversation's id, or its start, confines the
// count to that one. A turn that is under way ends with the present files.
func (w *Workspace) Turn(ctx context.Context, name, conversation string) (NamedTurn, error) {
	turns, err := steps.TurnsHere(ctx, w.store, w.Capture)
	resumed := false
	if err == nil {
		turns, resumed, err = withResumed(ctx, w.store, turns)
	}
	if err == nil && conversation != "" {
		turns, err = turnsOf(turns, conversation)
	}
	if err != nil {
		return NamedTurn{}, err
	}
	_, back := splitName(strings.TrimSpace(name))
	beside := steps.NewBeside(ctx, w.store)
	var named NamedTurn
	for _, named.Turn = range turns {
		work, err := named.Work(ctx, w.store, beside, nil)
		switch named.LeftOut = work.Idle() && len(work.Private) > 0; {
		case err != nil:
			return NamedTurn{}, err
		case work.Idle() && !named.LeftOut:
			named.Idle = append(named.Idle, named.Turn)
		case len(named.Later) < back:
			named.Later = append(named.Later, named.Turn)
		default:
			return named, nil
		}
	}
	return NamedTurn{}, noSuchTurn(name, len(turns), len(named.Later), resumed)
}

// noSuchTurn explains a name that counts past the turns, of which so many changed files.
func noSuchTurn(name string, turns, changed int, resumed bool) error {
	const earlier = "'git checkpoint pull' gets any earlier checkpoints, and 'git checkpoint list --all' shows their ids"
	switch {
	case changed > 0 && resumed:
		return notFound(name, "the earliest turn here that changed files is turn~%d; %s", changed-1, earlier)
	case changed > 0:
		return notFound(name, "the earliest turn that changed files is turn~%d", changed-1)
	case resumed:
		return notFound(name, "no agent turn that changed files is here from its prompt on, in the resumed work or since; %s", earlier)
	case turns > 0:
		return notFound(name, "no agent turn has changed files that checkpoints hold; 'git checkpoint rescue' also brings back ignored ones")
	}
	return notFound(name, "no agent turn has changed files here; 'git checkpoint agent add <name>' has each turn saved")
}

func turnsOf(turns []*steps.Turn, conversation string) ([]*steps.Turn, error) {
	var all, matching []string
	for _, t := range turns {
		if !slices.Contains(all, t.Session) && t.Session != "" {
			if all = append(all, t.Session); strings.HasPrefix(t.Session, conversation) {
				matching = append(matching, t.Session)
			}
		}
	}
	shown := text.Shorten(text.Line(conversation), 80)
	newest := func(ids []string) string { return text.Line(strings.Join(ids[:min(len(ids), 5)], ", ")) }
	switch {
	case slices.Contains(matching, conversation):
	case len(matching) == 1:
		conversation = matching[0]
	case len(matching) > 1:
		return nil, advice.With(fmt.Errorf("the conversation '%s' is ambiguous", shown), "it could be %s", newest(matching))
	case len(all) > 0:
		return nil, advice.With(fmt.Errorf("no conversation '%s' has a turn in this worktree", shown), "the newest are %s", newest(all))
	}
	return slices.DeleteFunc(turns, func(t *steps.Turn) bool { return t.Session != conversation }), nil
}
