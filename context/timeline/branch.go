package timeline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/gate"
	"github.com/git-checkpoint/git-checkpoint/context/internal/toolfile"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
)

// Branch makes a new branch that holds a checkpoint's files, in one ordinary
// commit on its base, and returns that commit: the base itself if the files are
// the same. HEAD and the worktree stay as they are. The message defaults to the
// checkpoint's, but never to a prompt, since a branch is there to be published.
// So it leaves out what git ignores, and is refused if the gate has a finding that
// allow does not name.
func Branch(ctx context.Context, w *workspace.Workspace, name string, cp refs.Checkpoint, message string, allow []string) (git.ID, error) {
	store := w.Store()
	repo := store.Git
	if err := cp.Supported(); err != nil {
		return "", err
	}
	if !validBranch(ctx, repo, name) {
		return "", advice.With(fmt.Errorf("'%s' is not a valid branch name", text.Line(name)), "'git help check-ref-format' has the rules")
	}
	head, err := repo.Head(ctx)
	if err != nil {
		return "", err
	}
	// Making the unborn branch would move HEAD under the user's index.
	if taken, err := repo.Resolve(ctx, "refs/heads/"+name); err != nil {
		return "", err
	} else if taken != "" || name == head.Branch {
		return "", advice.With(fmt.Errorf("a branch named '%s' already exists", name), "choose another name")
	}
	if !cp.Kind.Automatic() {
		message = cmp.Or(strings.TrimSpace(message), cp.Message)
	}
	var commit git.ID
	saving, err := w.CaptureOptions()
	if err == nil {
		cp.Tree, err = publishable(ctx, store, saving, cp)
	}
	if err == nil {
		err = passGate(ctx, w, cp, allow)
	}
	if err == nil {
		commit, err = commitOf(ctx, store, cp, cmp.Or(strings.TrimSpace(w.Redact(text.Printable(message))), "Work in progress"))
	}
	if err == nil {
		err = repo.MoveBranch(ctx, name, "", commit, "branch: Created from "+cp.ID.Short())
	}
	if err != nil {
		return "", fmt.Errorf("cannot make the branch '%s': %w", name, err)
	}
	return commit, nil
}

// passGate judges what a branch holds of a checkpoint: its files, their LFS
// content and its history.
func passGate(ctx context.Context, w *workspace.Workspace, cp refs.Checkpoint, allow []string) (err error) {
	store := w.Store()
	cp.Index, cp.Label, cp.Writer = "", refs.Label{}, "" // with no writer, the present ignore rules are not asked again
	if cp.Extra != "" {
		if cp.Extra, err = store.Rewrite(ctx, cp.Extra, extra.NestedEntries()...); err != nil {
			return err
		}
	}
	findings, err := gate.Check(ctx, w, gate.Exit{Allow: allow, Present: cp}, gate.Leaving{Checkpoints: []refs.Checkpoint{cp}})
	return cmp.Or(err, gate.Refusal(store.Git, findings))
}

// ignoredFiles returns those of a checkpoint's new files that git ignores, or that
// the user has excluded since. One that was staged all the same is meant to be committed.
func ignoredFiles(ctx context.Context, store *refs.Store, saving capture.Options, cp refs.Checkpoint) (map[string]bool, error) {
	unstaged, err := store.Git.DiffTrees(ctx, cp.Staged(), cp.Tree)
	if err != nil {
		return nil, err
	}
	var untracked []string
	for _, change := range unstaged {
		if change.Status == 'A' && !slices.Contains(cp.IntentToAdd, change.Path) {
			untracked = append(untracked, change.Path)
		}
	}
	ignored, err := store.Git.Ignored(ctx, untracked)
	if err != nil {
		return nil, err
	}
	excluded, err := capture.LeftOut(ctx, store, saving, untracked)
	for _, skip := range excluded {
		ignored[skip.Path] = true
	}
	return ignored, err
}

func commitOf(ctx context.Context, store *refs.Store, cp refs.Checkpoint, message string) (git.ID, error) {
	var parents []git.ID
	if cp.Base != "" {
		if committed, err := store.Git.Resolve(ctx, string(cp.Base)+"^{tree}"); err != nil || committed == cp.Tree {
			return cp.Base, err
		}
		parents = append(parents, cp.Base)
	}
	settings, err := store.Git.Config(ctx)
	if err != nil {
		return "", err
	}
	return store.Git.MakeCommit(ctx, cp.Tree, parents, settings.Identity(), clock.Now(), message)
}

// publishable returns a checkpoint's tree as 'git add' would have made it, and
// with our block only in tool files that were committed with one.
func publishable(ctx context.Context, store *refs.Store, saving capture.Options, cp refs.Checkpoint) (git.ID, error) {
	ignored, err := ignoredFiles(ctx, store, saving, cp)
	if err != nil {
		return "", err
	}
	changes, err := store.Git.DiffTrees(ctx, cp.Base, cp.Tree)
	if err != nil {
		return "", err
	}
	var edits []git.Entry
	for _, change := range changes {
		entry := change.After()
		if ignored[entry.Path] {
			edits = append(edits, git.Entry{Path: entry.Path})
			continue
		}
		raw := lists.Has(cp.Raw, entry.Path)
		tool := slices.Contains(toolfile.Paths(), entry.Path)
		if !entry.Mode.IsFile() || !raw && !tool {
			continue
		}
		data, err := store.Git.ReadObject(ctx, string(entry.ID))
		if err != nil {
			return "", err
		}
		if tool && toolfile.HasBlock(data) && !committedWithBlock(ctx, store.Git, change) {
			if data = toolfile.Strip(data); toolfile.HasBlock(data) {
				return "", fmt.Errorf("the context cannot be taken out of '%s', whose markers do not pair up", entry.Path)
			}
		}
		if raw {
			var id []byte // as 'git add' would store it
			id, err = store.Git.Output(ctx, data, "hash-object", "-w", "--stdin", "--path="+entry.Path)
			entry.ID = git.ID(bytes.TrimSpace(id))
		} else {
			entry.ID, err = store.Git.WriteObject(ctx, "blob", strings.NewReader(string(data)))
		}
		if err != nil {
			return "", err
		}
		edits = append(edits, entry)
	}
	return store.Rewrite(ctx, cp.Tree, edits...)
}

func committedWithBlock(ctx context.Context, repo *git.Repo, change git.Change) bool {
	if !change.OldMode.IsFile() {
		return false
	}
	data, err := repo.ReadObject(ctx, string(change.Old))
	return err == nil && toolfile.HasBlock(data)
}

// validBranch reports whether git would make a branch of that very name.
func validBranch(ctx context.Context, repo *git.Repo, name string) bool {
	out, err := repo.Output(ctx, nil, "check-ref-format", "--branch", name)
	return err == nil && name != "@" && strings.TrimSuffix(string(out), "\n") == name
}
