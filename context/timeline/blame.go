package timeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Line is a line of a file that HEAD does not have.
type Line struct {
	Number int
	Text   string
	Step   Step // the first that held it; zero if it has not been saved
}

// Blame returns the uncommitted lines of a file as it is now, in order. It follows renames.
func Blame(ctx context.Context, w *workspace.Workspace, path string) ([]Line, error) {
	lines, err := blame(ctx, w, path)
	if err != nil {
		return nil, fmt.Errorf("cannot blame '%s': %w", git.Quote(path), err)
	}
	return lines, nil
}

func blame(ctx context.Context, w *workspace.Workspace, path string) ([]Line, error) {
	repo := w.Store().Git
	present, err := w.Capture(ctx)
	if err != nil {
		return nil, err
	}
	reader := repo.NewReader(ctx)
	defer reader.Close()
	blob, err := blamable(repo, reader, present, path)
	if err != nil {
		return nil, err
	}
	tip, err := repo.ScratchCommit(ctx, present.Tree, "")
	if err != nil {
		return nil, err
	}
	// Two passes, since a commit may take some lines of a file and leave older ones.
	sinceHead, err := repo.Blame(ctx, slices.DeleteFunc([]git.ID{tip, present.Base}, func(id git.ID) bool { return id == "" }), path)
	if err != nil || !slices.ContainsFunc(sinceHead, func(line git.BlamedLine) bool { return line.Commit == tip }) {
		return nil, err
	}
	if slices.ContainsFunc(sinceHead, func(line git.BlamedLine) bool { return strings.Contains(line.Text, "\x00") }) {
		return nil, advice.With(errors.New("it is a binary file"), "'git checkpoint list -- <path>' shows the checkpoints that changed it")
	}
	steps, err := leadingTo(ctx, w, refs.Checkpoint{})
	if err == nil {
		steps, err = versions(reader, steps, path, blob)
	}
	if err != nil {
		return nil, err
	}
	chain, byID := []git.ID{tip}, map[git.ID]Step{}
	for _, step := range slices.Backward(steps) {
		chain, byID[step.ID] = append(chain, step.ID), step
	}
	written, err := repo.Blame(ctx, chain, path)
	if err != nil {
		return nil, err
	}
	var lines []Line
	for i, line := range written[:min(len(written), len(sinceHead))] {
		if sinceHead[i].Commit == tip {
			lines = append(lines, Line{Number: i + 1, Text: line.Text, Step: byID[line.Commit]})
		}
	}
	return lines, nil
}

// blamable returns a file's blob in the present snapshot, or why it has none.
func blamable(repo *git.Repo, reader *git.Reader, present refs.Snapshot, path string) (git.ID, error) {
	for _, skip := range present.Skipped {
		if path == skip.Path || strings.HasSuffix(skip.Path, "/") && strings.HasPrefix(path, skip.Path) {
			if skip.Reason != refs.ReasonStaged && skip.Reason != refs.ReasonLossy {
				return "", fmt.Errorf("checkpoints leave it out: %s", skip.Reason.Describe())
			}
		}
	}
	info, err := os.Lstat(repo.Path(path))
	if err != nil {
		return "", advice.With(errors.New("no such file"), "'git checkpoint list -- <path>' shows the checkpoints that held one")
	} else if info.IsDir() {
		return "", errors.New("it is a folder")
	}
	blob, err := reader.Resolve(string(present.Tree) + ":" + path)
	if err == nil && blob == "" {
		err = errors.New("git ignores it, or it lies in a nested repository")
	}
	return blob, err
}

// versions returns the steps, oldest first, that lead to a file's present blob
// without a detour. Content that went away and came back, as in a stash, a
// restore or a switch of branch, is thus credited to who wrote it first.
func versions(reader *git.Reader, steps []Step, path string, present git.ID) ([]Step, error) {
	var kept []Step
	var blobs []git.ID
	for _, step := range steps {
		blob, err := reader.Resolve(string(step.Tree) + ":" + path)
		if err != nil {
			return nil, err
		}
		switch i := slices.Index(blobs, blob); {
		case blob != "" && i >= 0:
			kept, blobs = kept[:i+1], blobs[:i+1]
		case blob != "", len(blobs) == 0, blobs[len(blobs)-1] == "": // before it first appears, it may have had another name
			kept, blobs = append(kept, step), append(blobs, blob)
		}
	}
	if i := slices.Index(blobs, present); i >= 0 {
		kept = kept[:i+1]
	}
	return kept, nil
}
