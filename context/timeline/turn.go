package timeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/steps"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
)

// ErrDoubt reports changes that may be a turn's, and may be somebody else's.
var ErrDoubt = errors.New("nothing says who changed some files")

// TakesTurnBack reports whether a restore is one for RestoreTurn. Into a folder, or for
// the context alone, "turn" is just the checkpoint from before the turn.
func TakesTurnBack(name string, opts workspace.RestoreOptions) bool {
	return workspace.IsTurn(name) && opts.To == "" && !opts.ContextOnly
}

// RestoreTurn takes back the turn that "turn" or "turn~N" names and the later ones of
// its conversation, with the context. What others did stays.
func RestoreTurn(ctx context.Context, w *workspace.Workspace, name string, opts workspace.RestoreOptions) (Reverted, error) {
	named, err := w.Turn(ctx, name, "")
	if err != nil {
		return Reverted{}, err
	}
	done := Reverted{command: "restore " + name}
	turns := slices.DeleteFunc(append(named.Later, named.Turn), func(t *steps.Turn) bool { return t.Session != named.Session })
	edits, err := done.gather(ctx, w, named, turns, opts.Paths)
	if err == nil {
		err = done.takeBack(ctx, w, named.Before, edits, opts, false)
	}
	done.Action, done.Checkpoint = "restore", named.Before
	if errors.Is(err, ErrConflict) {
		err = advice.With(fmt.Errorf("cannot take the turn back: later %w in %s, so nothing was changed", ErrConflict, some(done.Conflicts)),
			"'git checkpoint revert %s --merge' writes conflict markers; %s", text.Line(name), restoreAllHint(named))
	}
	return done, err
}

// gather returns what turns, which are newest first, changed; oldest first. It fails
// with ErrDoubt unless each wanted file that may be theirs is named by itself.
func (r *Reverted) gather(ctx context.Context, w *workspace.Workspace, named workspace.NamedTurn, turns []*steps.Turn, paths []string) (edits []steps.Edit, err error) {
	wanted := pathspec.Match(paths)
	r.Passed = append(r.Passed, lists.Map(named.Idle, (*steps.Turn).Author)...)
	var doubted []string
	var privateEdits []steps.PrivateEdit
	beside := steps.NewBeside(ctx, w.Store())
	for _, turn := range slices.Backward(turns) {
		work, err := turn.Work(ctx, w.Store(), beside, paths)
		if err != nil {
			return nil, err
		}
		edits, privateEdits = append(edits, work.Edits...), append(privateEdits, work.Private...)
		for _, doubt := range work.Doubts {
			if wanted(doubt.Path) && !slices.Contains(doubted, doubt.Path) {
				r.Doubts, doubted = append(r.Doubts, doubt), append(doubted, doubt.Path)
			}
		}
	}
	if r.notePrivate(w.Repo(), privateEdits, paths); named.LeftOut && len(turns) == 1 && len(paths) == 0 && len(r.Private) > 0 {
		return nil, advice.With(fmt.Errorf("the turn '%s' changed only files that checkpoints leave out (%s), so nothing was changed",
			text.Shorten(text.Line(named.Message), 50), some(r.Private)), "%s", r.privateHint())
	}
	if len(doubted) == 0 {
		return edits, nil
	}
	for _, edit := range edits {
		r.Certain = append(r.Certain, slices.DeleteFunc(slices.Clone(edit.Paths), func(path string) bool { return !wanted(path) || slices.Contains(doubted, path) })...)
	}
	r.Certain = lists.Sorted(r.Certain)
	return nil, advice.With(fmt.Errorf("cannot take the turn back: %w (%s), so nothing was changed", ErrDoubt, some(doubted)),
		"name each file that is the agent's, after '--'; %s", restoreAllHint(named))
}

func restoreAllHint(named workspace.NamedTurn) string {
	return fmt.Sprintf("'git checkpoint restore %s' takes back all that anyone has changed since the turn began", named.Before.ID.Short())
}

// some names the first of several paths.
func some(paths []string) string {
	if len(paths) > 1 {
		return fmt.Sprintf("'%s' and %d more", git.Quote(paths[0]), len(paths)-1)
	}
	return "'" + git.Quote(paths[0]) + "'"
}
