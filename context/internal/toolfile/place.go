package toolfile

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/agents"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// place writes the block at name, or at the first file that can stand in for it.
func (w *writer) place(ctx context.Context, name string) {
	t := w.targets[name]
	if w.settled[t.real] {
		return
	}
	skip := File{Path: name, State: Skipped, Reason: w.unfit(ctx, t)}
	if skip.Reason == "" {
		w.put(ctx, t)
		return
	}
	others := toolAt(name).Instead
	skip.Instead = lists.First(others, func(other string) bool { return w.unfit(ctx, w.targets[other]) == "" })
	w.files = append(w.files, skip)
	if skip.Instead != "" {
		w.place(ctx, skip.Instead)
	} else if len(others) > 0 {
		w.place(ctx, others[0]) // to say why not
	}
}

// unfit says why a file is not to carry the block, or "".
func (w *writer) unfit(ctx context.Context, t *target) string {
	switch {
	case t.foreign != nil:
		return t.foreign.Error()
	case t.tracked && !w.opts.Shared && HasBlock(t.data):
		return "it is tracked, and holds an old block that is no longer kept up to date"
	case t.tracked && !w.opts.Shared:
		return "it is tracked"
	case t.tracked && !t.exists():
		return "it is tracked, but not in the worktree"
	case t.tracked, t.own() && w.opts.Shared:
		return ""
	case t.own():
		return "it holds your own text"
	case t.real != t.path && !w.opts.Shared:
		return "its folder is a link"
	case w.wantedElsewhere(ctx, t) && !w.opts.Shared:
		return "another worktree has a file of yours by that name"
	}
	harm := w.harm(t)
	if w.opts.Shared || w.project == nil || toolAt(t.path).InFolder {
		return harm
	}
	return cmp.Or(harm, w.packagedElsewhere(ctx, t))
}

// packagedElsewhere says why a file stays unused while there is a branch on which a packer
// would ship it, or "". No hook of ours runs at the merge that would bring that packer here.
func (w *writer) packagedElsewhere(ctx context.Context, t *target) string {
	file := state.Packaged.In(w.repo.StateDir())
	recorded, _ := os.ReadFile(file) // most projects have none
	packed := len(w.project.packers) > 0
	if packed == (len(recorded) > 0) || packed && w.project.travels(t.path) == "" {
		return ""
	}
	here, _ := w.repo.Branch(ctx) // without a branch there is nothing to record
	if packed {
		_ = disk.WriteFile(file, []byte(here), 0o644) // the next save moves the block in any case
		return ""
	}
	if tip, _ := w.repo.Resolve(ctx, "refs/heads/"+string(recorded)); tip == "" || here == string(recorded) {
		_ = os.Remove(file) // if it stays, it is looked at again
		return ""
	}
	return PackagedOnBranch(w.repo)
}

// PackagedOnBranch says which other branch would ship the top folder's files, as the last
// Write found it, or "".
func PackagedOnBranch(repo *git.Repo) string {
	branch, _ := os.ReadFile(state.Packaged.In(repo.StateDir())) // most projects have none
	if len(branch) == 0 || len(survey(repo.Root).packers) > 0 {
		return ""
	}
	return "the branch '" + text.Line(string(branch)) + "' would package it"
}

// harm says what a file of ours would do at this place, or "".
func (w *writer) harm(t *target) string {
	// CLAUDE.md imports AGENTS.md, and a file that none can stand in for names what it hides.
	if hidden := w.hides(t.path); hidden != "" && len(toolAt(t.path).Instead) > 0 {
		return "it would hide '" + hidden + "' from Zed"
	}
	if w.opts.Shared {
		return ""
	}
	if w.project == nil {
		w.project = survey(w.repo.Root)
	}
	return w.project.travels(t.path)
}

// hides returns the user's rules that would go unread beside a file of ours.
func (w *writer) hides(name string) string {
	at := slices.Index(firstOnly, name)
	if at < 0 {
		return ""
	}
	first := slices.IndexFunc(firstOnly, func(other string) bool {
		if t := w.targets[other]; t != nil && t.foreign == nil {
			return t.own()
		}
		info, err := os.Stat(w.repo.Path(other))
		return err == nil && !info.IsDir()
	})
	if first > at {
		return firstOnly[first]
	}
	return ""
}

// pointer leads a tool from a file that we made to the user's rules which that hides.
func (w *writer) pointer(name string) string {
	if w.firstToHideCommon(name) && w.targets[agents.CommonFile].own() {
		return importAgents
	}
	if hidden := w.hides(name); hidden != "" {
		return seeAlso + hidden + ".\n\n"
	}
	return ""
}

// firstToHideCommon reports whether a file hides AGENTS.md from its agent, and none before it does.
func (w *writer) firstToHideCommon(name string) bool {
	return slices.ContainsFunc(agents.All(), func(a *agents.Adapter) bool {
		first := lists.First(a.ToolFiles, func(f agents.ToolFile) bool { return f.HidesCommon && (f.Path == name || w.targets[f.Path].exists()) })
		return first.Path == name
	})
}

// wantedElsewhere reports whether hiding a file would hide another worktree's own
// file of that name: they all share info/exclude.
func (w *writer) wantedElsewhere(ctx context.Context, t *target) bool {
	return slices.ContainsFunc(w.siblings, func(root string) bool {
		return inspect(root, t.path).own() && untracked(ctx, root, t.path)
	})
}

func untracked(ctx context.Context, root, name string) bool {
	tracked, err := git.At(root).Tracked(ctx, name)
	return err == nil && len(tracked) == 0
}
