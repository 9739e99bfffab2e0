package runner

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lazy"
)

// filesBefore is how the files stood when a command started.
type filesBefore struct {
	saved   refs.Snapshot
	stamps  capture.Stamps       // nil if they are not known
	index   time.Time            // when git's was last written
	emptied map[string]time.Time // the same of the folders that lack a committed file
}

func lookBefore(ctx context.Context, w *workspace.Workspace, saved refs.Snapshot) filesBefore {
	repo := w.Repo()
	taken, err := w.Look(ctx)
	if err != nil {
		return filesBefore{}
	}
	uncommitted, err := repo.DiffTrees(ctx, saved.Base, saved.Tree)
	if err != nil {
		return filesBefore{}
	}
	then := filesBefore{saved: saved, stamps: taken.Stamps(), index: capture.Touched(repo.IndexPath()), emptied: map[string]time.Time{}}
	for _, change := range uncommitted {
		if folder := path.Dir(change.Path); change.Status == 'D' {
			for folder != "." && !disk.Exists(repo.Path(folder)) {
				folder = path.Dir(folder)
			}
			then.emptied[folder] = capture.Touched(repo.Path(folder))
		}
	}
	return then
}

// editedSince reports whether a file has been changed or deleted, or whether that cannot be
// told. One that holds the same bytes again counts only if git or the script may have put it
// back, since installers and generators rewrite files too. A command's own output does not
// count: a new file, or an untracked one that is named as reports and programs are.
func (then filesBefore) editedSince(ctx context.Context, w *workspace.Workspace, script string) bool {
	repo := w.Repo()
	now, err := w.Look(ctx)
	if err != nil || then.stamps == nil || then.deletionUndone(repo) {
		return true
	}
	var touched []string
	if !capture.Touched(repo.IndexPath()).Equal(then.index) || swapsFiles().MatchString(script) {
		stamps := now.Stamps()
		for file, stamp := range then.stamps {
			if stamps[file] != stamp {
				touched = append(touched, file)
			}
		}
	}
	if now.Tree != then.saved.Tree {
		changes, err := repo.DiffTrees(ctx, then.saved.Tree, now.Tree)
		if err != nil {
			return true
		}
		touched = append(touched, git.Paths(slices.DeleteFunc(changes, func(c git.Change) bool { return c.Status == 'A' }))...)
	}
	if len(touched) == 0 {
		return false
	}
	added, err := repo.DiffTrees(ctx, then.saved.Staged(), then.saved.Tree)
	untracked := map[string]bool{}
	for _, change := range added {
		untracked[change.Path] = change.Status == 'A'
	}
	return err != nil || slices.ContainsFunc(touched, func(file string) bool { return !untracked[file] || !looksLikeOutput(file) })
}

func looksLikeOutput(file string) bool {
	endings := []string{"", ".log", ".out", ".xml", ".lcov", ".prof", ".test", ".exe", ".o", ".pyc", ".tsbuildinfo", ".eslintcache"}
	return slices.Contains(endings, path.Ext(file)) || strings.Contains(file, "coverage") || strings.Contains(file, "report")
}

// swapsFiles matches the commands by which a script sets a file aside for a while.
var swapsFiles = lazy.Regexp(`(?:^|[\s;&|(])(?:mv|cp|patch)\s`)

// deletionUndone reports whether git may have brought a deleted file back for a while, as a stash does.
func (then filesBefore) deletionUndone(repo *git.Repo) bool {
	for folder, touched := range then.emptied {
		if !capture.Touched(repo.Path(folder)).Equal(touched) {
			return !capture.Touched(repo.IndexPath()).Equal(then.index)
		}
	}
	return false
}

// scriptOf returns the line that a command hands to a shell, or "".
func scriptOf(args []string) string {
	for i := 1; i+1 < len(args); i++ {
		if flags := args[i]; slices.Contains([]string{"sh", "bash", "zsh", "dash"}, path.Base(args[0])) &&
			strings.HasPrefix(flags, "-") && !strings.HasPrefix(flags, "--") && strings.Contains(flags, "c") {
			return "set " + strings.Join(args[1:i+1], " ") + " && " + args[i+1]
		}
	}
	return ""
}
