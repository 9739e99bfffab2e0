package conversation

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/internal/brief"
	"github.com/git-checkpoint/git-checkpoint/context/internal/toolfile"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/hide"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// ResumeFile holds the brief for agents without hooks.
const ResumeFile = brief.KeptFile

// HoldsBrief reports whether a file's content is a brief that we wrote.
func HoldsBrief(data []byte) bool {
	content := strings.ReplaceAll(text.Decode(data), "\r\n", "\n")
	return strings.HasPrefix(content, brief.KeptMark) && content != brief.KeptPointer || brief.Is(content)
}

// UpdateResumeFile keeps the brief in RESUME.md, hidden from git, for an agent
// that has no hooks. With handoff.resume_file off, it removes that file. A
// RESUME.md that is not ours is never touched.
func UpdateResumeFile(ctx context.Context, w *workspace.Workspace) error {
	if !w.Config().Handoff.ResumeFile {
		return RemoveResumeFile(ctx, w)
	}
	if registry.OnlyProtected(w.Repo().CommonDir) {
		return nil
	}
	// Of two writers at once, the one with the older brief must not come last.
	unlock, err := disk.Lock(ctx, w.Store().Path(state.ResumeFileLock))
	if err != nil {
		return err
	}
	defer unlock()
	repo := w.Repo()
	old, ours := readResumeFile(repo)
	tracked, err := repo.Tracked(ctx, ResumeFile)
	if err != nil {
		return err
	}
	if !ours || len(tracked) > 0 {
		return errors.Join(hide.Remove(ctx, repo, ResumeFile), advice.With(errors.New("left 'RESUME.md' alone: it is tracked, or your own"),
			"move it away, or run 'git checkpoint config handoff.resume_file false'"))
	}
	content := brief.KeptPointer
	if w.Travels(ResumeFile) == "" {
		b, err := w.Handoff(ctx, workspace.HandoffOptions{For: "agent"})
		if err != nil {
			return err
		}
		content = brief.KeptMark + "\n" + toolfile.Verbatim(b.Markdown)
	}
	if err := hide.Add(ctx, repo, ResumeFile); err != nil || content == old {
		return err
	}
	return disk.WriteCache(repo.Path(ResumeFile), []byte(content))
}

// RemoveResumeFile deletes RESUME.md if it is ours.
func RemoveResumeFile(ctx context.Context, w *workspace.Workspace) error {
	repo := w.Repo()
	if old, ours := readResumeFile(repo); brief.Is(old) {
		return nil // 'handoff -o' wrote it, and it stays hidden
	} else if !ours || old == "" {
		return hide.Remove(ctx, repo, ResumeFile)
	}
	if tracked, err := repo.Tracked(ctx, ResumeFile); err != nil || len(tracked) > 0 {
		return err
	}
	return errors.Join(os.Remove(repo.Path(ResumeFile)), hide.Remove(ctx, repo, ResumeFile))
}

// readResumeFile also calls the file ours when there is none.
func readResumeFile(repo *git.Repo) (content string, ours bool) {
	path := repo.Path(ResumeFile)
	info, err := os.Lstat(path)
	if err != nil || !disk.IsFile(info) || info.Size() > 8<<20 {
		return "", errors.Is(err, fs.ErrNotExist)
	}
	data, _ := os.ReadFile(path)
	content = text.Decode(data)
	return content, strings.HasPrefix(content, brief.KeptMark)
}
