package workspace

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/internal/brief"
	"github.com/git-checkpoint/git-checkpoint/context/internal/toolfile"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/hide"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// ToolFile is what happened to one of the files that AI tools read. Its State is
// "created", "updated", "unchanged", "removed", "skipped" or "refused".
type ToolFile = toolfile.File

// WriteToolFiles brings the tool files up to date with the context. One that
// cannot be written is refused, with a Warning, and does not stop the others.
func (w *Workspace) WriteToolFiles(ctx context.Context) (files []ToolFile, err error) {
	err = w.contextFile().Hold(ctx, func(c *memory.Context) error {
		files, err = w.putBlock(ctx, w.block(c).Text)
		return err
	})
	return files, err
}

// RemoveToolFiles takes our block out of every tool file, and deletes those that
// we made and that hold nothing else.
func (w *Workspace) RemoveToolFiles(ctx context.Context) ([]ToolFile, error) {
	files, err := w.putBlock(ctx, "")
	if err == nil && !w.salvaged && len(toolfile.Unseen(w.store.Git)) == 0 {
		err = hide.Remove(ctx, w.store.Git, hiddenPersonal(w.store.Git)...)
	}
	return files, err
}

// ToolFilePaths returns every path at which a tool file may be.
func ToolFilePaths() []string { return toolfile.Paths() }

// BlockIn returns the text of our block in the content of a file at path, or "". Outside
// the tool files, a mention of the markers or an example of a block is none.
func (w *Workspace) BlockIn(path string, content []byte) string {
	if slices.Contains(toolfile.Paths(), path) && toolfile.HasBlock(content) {
		return toolfile.BlockOf(content)
	}
	if lines := toolfile.EditedLines(content); lines != "" {
		return lines
	}
	return toolfile.CopiedBlock(content, func() string {
		c, err := w.contextFile().Load()
		if err != nil {
			return "" // the markers alone decide
		}
		return w.block(c).Text
	})
}

// Travels says how a file that we hide from git would still be published, as in a
// package. It is "" if it would not be, or if the context is meant to be shared.
func (w *Workspace) Travels(path string) string {
	if w.config.Tools.Shared {
		return ""
	}
	how := toolfile.Travels(w.Root(), path)
	if how == "" && path == brief.KeptFile {
		return toolfile.PackagedOnBranch(w.store.Git)
	}
	return how
}

func (w *Workspace) block(c *memory.Context) toolfile.Block {
	if w.config.Tools.Shared { // what was asked of an agent is not to be committed
		public := *c
		public.Conversations, c = nil, &public
	}
	return toolfile.Render(c, w.ActiveTask(), w.config.Context.Threshold)
}

func (w *Workspace) putBlock(ctx context.Context, body string) ([]ToolFile, error) {
	w.warn(revealAgentFiles(ctx, w.store.Git))
	if w.salvaged {
		return nil, nil // which files are wanted is not known
	}
	if body != "" && registry.OnlyProtected(w.store.Git.CommonDir) {
		return nil, nil
	}
	return toolfile.Write(ctx, w.store.Git, body, toolfile.Options(w.config.Tools))
}

// showContext writes the tool files after something else has succeeded, so it
// only warns. It reports whether any changed.
func (w *Workspace) showContext(ctx context.Context, c *memory.Context) bool {
	files, err := w.putBlock(ctx, w.block(c).Text)
	w.warn(err)
	for _, f := range files {
		w.warn(f.Warning)
	}
	return slices.ContainsFunc(files, ToolFile.Changed)
}

// showInSiblings keeps up the tool files that other worktrees already have. What
// goes wrong there is said when a command next runs there.
func (w *Workspace) showInSiblings(ctx context.Context, c *memory.Context) {
	for _, root := range toolfile.Siblings(ctx, w.store.Git) {
		if !toolfile.InUse(root) {
			continue
		}
		if sibling, err := Open(ctx, root); err == nil && sibling.store.Dir == w.store.Dir {
			sibling.showContext(ctx, c)
		}
	}
}

// writeToolFiles is showContext for the live context, after a restore. With nothing
// to say it leaves shared blocks in their places: a resume's context is yet to come.
func (w *Workspace) writeToolFiles(ctx context.Context) {
	w.warn(w.contextFile().Hold(ctx, func(c *memory.Context) error {
		if !w.config.Tools.Shared || w.block(c).Text != "" {
			w.showContext(ctx, c)
		}
		return nil
	}))
}

// RevealToolFiles lets a capture see a file of ours that the user has written in,
// and moves the block out of any file that has come to be able to travel.
func (w *Workspace) RevealToolFiles(ctx context.Context) {
	moved, err := toolfile.Withdraw(ctx, w.store.Git, toolfile.Options(w.config.Tools))
	if w.warn(err); moved {
		w.warn(w.contextFile().Hold(ctx, func(c *memory.Context) error {
			w.showContext(ctx, c)
			w.showInSiblings(ctx, c)
			return nil
		}))
	}
	w.warn(revealAgentFiles(ctx, w.store.Git))
	w.warn(w.revealBriefs(ctx))
}

// Exposed reports whether a packer would ship context that we have written into the
// worktree at root. It starts no git, and does not know of tools.shared.
func Exposed(root string) bool {
	briefs, _ := disk.ReadJSON[[]string](state.Briefs.In(state.Dir(git.DirOf(root)))) // most worktrees have none
	kept, _ := disk.ReadRegular(filepath.Join(root, brief.KeptFile), 2*int64(brief.Limit(maxBudget)))
	if bytes.HasPrefix(kept, []byte(brief.KeptMark)) && string(kept) != brief.KeptPointer {
		briefs = append(briefs, brief.KeptFile)
	}
	return toolfile.Exposed(root, briefs...)
}

// isGenerated reports whether a file is wholly ours, and can be written afresh.
func isGenerated(repo *git.Repo, path string) bool {
	if path == brief.KeptFile {
		data, _ := disk.ReadRegular(repo.Path(path), 2*int64(brief.Limit(maxBudget))) // what cannot be read is not ours
		return bytes.HasPrefix(data, []byte(brief.KeptMark))
	}
	return toolfile.Generated(repo.Root, path) || isAgentFile(repo, path)
}
