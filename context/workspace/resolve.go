package workspace

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// The words that name a checkpoint.
const (
	nameLatest    = "latest"
	nameLastGreen = "last-green"
	nameTurn      = "turn"
)

// Resolve returns the checkpoint that a name stands for: an id or its prefix, a
// name given with Keep, "latest", "latest~N", "last-green", "turn", "turn~N", or
// a time such as "@10 minutes ago". If there is none, the error is refs.ErrNotFound.
func (w *Workspace) Resolve(ctx context.Context, name string) (refs.Checkpoint, error) {
	name = strings.TrimSpace(name)
	word, back := splitSteps(name)
	switch {
	case name == "" || word == nameLatest:
		return w.nthLatest(ctx, name, back, func(refs.Checkpoint) bool { return true })
	case word == nameTurn:
		turn, err := w.Turn(ctx, name)
		return turn.Before, err
	case strings.EqualFold(name, nameLastGreen):
		return w.lastGreen(ctx)
	case strings.HasPrefix(name, "@"):
		when, err := parseWhen(name[1:], time.Now())
		if err != nil {
			return refs.Checkpoint{}, err
		}
		return w.nthLatest(ctx, name, 0, func(cp refs.Checkpoint) bool { return !cp.Time.After(when) })
	}
	return w.lookUp(ctx, name)
}

// splitSteps reads "word", "word~" and "word~N". Any other name gives no word.
func splitSteps(name string) (word string, back int) {
	word, digits, stepped := strings.Cut(strings.ToLower(name), "~")
	if stepped && digits == "" {
		return word, 1
	}
	steps, err := strconv.ParseUint(digits, 10, 30)
	if stepped && err != nil {
		return "", 0
	}
	return word, int(steps)
}

func notFound(name, hint string, args ...any) error {
	return advice.With(fmt.Errorf("%w: '%s'", refs.ErrNotFound, text.Shorten(text.Line(name), 80)), hint, args...)
}

func (w *Workspace) nthLatest(ctx context.Context, name string, back int, match func(refs.Checkpoint) bool) (refs.Checkpoint, error) {
	here, seen := w.store.Here(), 0
	found, err := w.store.List(ctx, refs.Filter{Limit: back + 1, Match: func(cp refs.Checkpoint) bool {
		if !here(cp) || cp.Kind == refs.KindSafety {
			return false
		}
		seen++
		return match(cp)
	}})
	switch {
	case err != nil:
		return refs.Checkpoint{}, err
	case len(found) > back:
		return found[back], nil
	case seen == 0:
		return refs.Checkpoint{}, advice.With(fmt.Errorf("%w: nothing has been saved in this worktree", refs.ErrNotFound),
			"'git checkpoint save' makes one, and 'git checkpoint list --all' shows those from elsewhere")
	}
	return refs.Checkpoint{}, notFound(name, "this worktree's checkpoints do not go back that far; 'git checkpoint list' shows them")
}

func (w *Workspace) lastGreen(ctx context.Context) (refs.Checkpoint, error) {
	ledger, err := w.Ledger(ctx)
	if err != nil {
		return refs.Checkpoint{}, err
	}
	sibling := w.store.Sibling()
	found, err := w.store.List(ctx, refs.Filter{Limit: 1, Match: func(cp refs.Checkpoint) bool { return !sibling(cp) && ledger[cp.ID].Green() }})
	if err != nil {
		return refs.Checkpoint{}, err
	}
	if len(found) == 0 {
		return refs.Checkpoint{}, notFound(nameLastGreen, "no passing run is recorded; 'git checkpoint run -- <command>' records one")
	}
	return found[0], nil
}

func looksLikeID(name string) bool {
	return len(name) >= 4 && strings.Trim(name, "0123456789abcdefABCDEF") == ""
}

// lookUp finds a checkpoint by its id, its ref or a name given with Keep.
func (w *Workspace) lookUp(ctx context.Context, name string) (refs.Checkpoint, error) {
	all, err := w.store.Refs(ctx)
	if err != nil {
		return refs.Checkpoint{}, err
	}
	prefix := strings.ToLower(name)
	ids := matchingIDs(all, func(ref git.Ref) bool {
		return looksLikeID(name) && strings.HasPrefix(string(ref.ID), prefix) || ref.Name == name || ref.Name == refs.Prefix+name
	})
	hint := "'git checkpoint list' shows what is saved"
	if len(ids) == 0 {
		ledger, err := w.Ledger(ctx)
		if err != nil {
			return refs.Checkpoint{}, err
		}
		ids = matchingIDs(all, func(ref git.Ref) bool { return slices.Contains(ledger[ref.ID].Names, name) })
		words := []string{nameLatest, nameLastGreen, nameTurn}
		for id, record := range ledger {
			words = append(words, record.Names...)
			if looksLikeID(name) && strings.HasPrefix(string(id), prefix) && record.ReplacedBy != "" {
				hint = "a purge replaced it with " + record.ReplacedBy.Short()
			}
		}
		if near := text.Nearest(name, words); near != "" && near != name {
			hint = fmt.Sprintf("did you mean '%s'? %s", text.Line(near), hint)
		}
	}
	if len(ids) == 0 {
		return refs.Checkpoint{}, notFound(name, "%s", hint)
	}
	if len(ids) > 1 {
		var short []string
		for _, id := range ids[:min(len(ids), 8)] {
			short = append(short, id.Short())
		}
		return refs.Checkpoint{}, advice.With(fmt.Errorf("'%s' is ambiguous", text.Line(name)), "it could be %s", strings.Join(short, ", "))
	}
	found, err := w.store.Read(ctx, ids[0])
	if err != nil {
		return refs.Checkpoint{}, advice.With(err, "'git checkpoint verify' finds damaged checkpoints")
	}
	return found[0], nil
}

func matchingIDs(all []git.Ref, match func(git.Ref) bool) (ids []git.ID) {
	for _, ref := range all {
		if match(ref) && !slices.Contains(ids, ref.ID) {
			ids = append(ids, ref.ID)
		}
	}
	return ids
}
