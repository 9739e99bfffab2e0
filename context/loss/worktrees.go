package loss

import (
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// This file judges what takes more than one worktree to tell.

// sharing returns the other worktrees that have the tip's ref too.
func (s *step) sharing(tip Tip) []inventory.Worktree {
	if tip.Repo != "" || tip.Name == "HEAD" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.now[""].Worktrees), func(w inventory.Worktree) bool {
		return w.Name == s.Worktree() || w.Root == "" || refs.Removed(s.Git, w.Name)
	})
}

// takeInOtherWorktrees takes out the work that another worktree's files have, as after a pop
// there. It reads them as they are now, since that worktree may not have saved yet. For a
// stash it reads this one's too, since that can hold files which no checkpoint does.
func (s *step) takeInOtherWorktrees(suspects []suspect, tip Tip) {
	roots := lists.Map(s.sharing(tip), func(w inventory.Worktree) string { return w.Root })
	if own, ok := s.now[""].Worktree(s.Worktree()); ok && own.Root != "" && tip.Repo == "" && tip.Name == git.StashRef {
		roots = append(roots, own.Root)
	}
	for _, root := range roots {
		there := git.Known(root, git.DirOf(root), s.Git.CommonDir, "", s.Git.SHA256)
		for i, f := range suspects {
			if f.work > 0 && !f.lost() {
				continue
			}
			now := private.Present(there, f.Path)
			if now.Blob == f.Old {
				suspects[i].work, suspects[i].gone = 1, nil // nothing of it is gone, even if it is a deletion
			} else if data, err := private.Content(there, f.Path); err == nil {
				suspects[i].gone = f.gone.without(linesOf(string(data)))
			}
		}
	}
}

// ownShare returns a loss without the tips that another worktree has judged, and without its
// calls if only a branch was rewound that git lets no call here move.
func (s *step) ownShare(l Loss) Loss {
	if len(l.Files) == 0 && !slices.ContainsFunc(l.Tips, func(tip Tip) bool { return !s.inUseElsewhere(tip) }) {
		l.Calls = nil
	}
	l.Tips = slices.DeleteFunc(l.Tips, func(tip Tip) bool { return s.judgedElsewhere(tip, l.Calls) })
	return l
}

// inUseElsewhere reports whether another worktree was on the tip's branch at both ends of the step.
func (s *step) inUseElsewhere(tip Tip) bool {
	return slices.ContainsFunc(s.sharing(tip), func(now inventory.Worktree) bool {
		was, _ := s.was[""].Worktree(now.Name)
		return now.Head.Branch == was.Head.Branch && "refs/heads/"+now.Head.Branch == string(tip.Name)
	})
}

// judgedElsewhere reports whether another worktree saw a shared tip go before this one did, so that
// the verdict is its own. A step with calls keeps the tip, unless that worktree saw the same call end.
func (s *step) judgedElsewhere(tip Tip, calls []Call) bool {
	return slices.ContainsFunc(s.sharing(tip), func(w inventory.Worktree) bool {
		first, saw := s.firstWithout(tip, w.Name)
		return saw && (len(calls) == 0 || first.Label.Call.After && first.Label.Call == s.after.Call && first.Label.Session == s.after.Session)
	})
}

// firstWithout returns the state with which a worktree saw a tip go, if that was during this step.
func (s *step) firstWithout(tip Tip, worktree string) (first spare.State, saw bool) {
	sp, err := spare.Open(s.Git)
	if err != nil {
		return first, false
	}
	states, _ := sp.Recent(worktree, mostSteps) // without them, the loss is this worktree's too
	for _, state := range states {
		if !state.Time.Before(s.after.Time) {
			continue
		}
		if state.Inventory != first.Inventory {
			all, _ := s.reposAt(Save{Checkpoint: refs.Checkpoint{ID: state.Checkpoint}, Beside: besideOf(state)})
			if all == nil || s.historyOf(all).named[tip.ID] {
				return first, all != nil && saw
			}
		}
		if state.Time.Before(s.before.Time) {
			break
		}
		first, saw = state, true
	}
	return first, false
}

// WentWithWorktree reports whether a deleted worktree's private files had work that those of
// another lack. Each is judged as if the other's had overwritten it, but a variable that has
// another value there and an editor's settings are work only if a secret is gone.
func WentWithWorktree(spare *git.Reader, had, kept private.Set) bool {
	return slices.ContainsFunc(had.Files, func(f private.File) bool {
		if f.Link || slices.ContainsFunc(kept.Files, func(other private.File) bool { return other.Blob == f.Blob }) {
			return false
		}
		other, _ := kept.Find(f.Path)
		old, _ := readContent(spare, f.Blob) // status reports a spare that cannot be read
		fresh, _ := readContent(spare, other.Blob)
		return hadMore(f.Path, old, fresh)
	})
}

func hadMore(file string, had, kept content) bool {
	gone := had.lines.without(kept.lines)
	if !had.whole && losesSecret(file, gone, kept.lines) {
		return true
	}
	return !isEditorSettings(file) && suspect{work: had.lines.count(), gone: withoutVariablesOf(gone, kept.lines)}.lost()
}

// withoutVariablesOf leaves out the lines that set a variable which the others set too.
func withoutVariablesOf(some, others lines) lines {
	set, rest := map[string]bool{}, lines{}
	for line := range others {
		for _, v := range redact.ParseEnv(line) {
			set[v.Name] = true
		}
	}
	for line, times := range some {
		if !slices.ContainsFunc(redact.ParseEnv(line), func(v redact.Variable) bool { return set[v.Name] }) {
			rest[line] = times
		}
	}
	return rest
}

func isEditorSettings(file string) bool {
	folders := []string{".idea", ".vscode", ".vs", ".zed", ".fleet", ".settings"}
	endings := []string{".iml", ".code-workspace", ".sublime-workspace", ".sublime-project", ".project", ".classpath", ".xcuserstate"}
	return slices.Contains(endings, path.Ext(file)) ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(name string) bool { return slices.Contains(folders, name) })
}
