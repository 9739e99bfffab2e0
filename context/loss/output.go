package loss

import (
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lazy"
)

// This file tells a build's files from hand-written ones, in ignored folders such as
// dist/ and out/. The spare keeps both, but only the second are work.

// author is what wrote a file in an output folder. It is empty if no call did.
type author string

const (
	byProgram author = "program"
	byHand    author = "hand" // an agent's call gave its text, or moved it here
)

var (
	// givesText matches a command that holds a file's text itself.
	givesText = lazy.Regexp(`<<|\b(?:echo|printf)\s`)
	// bringsFiles matches one that puts files in place which it did not make.
	bringsFiles = lazy.Regexp(`(?:^|[\s;&|(])(?:git|mv|cp|rsync|tar|unzip)\s`)
)

// isReport reports whether a file is of a kind that programs write far more often than
// people do. Notes, scripts and sources are never taken for output.
func isReport(file string) bool {
	return path.Base(file) == "CHANGELOG.md" || slices.Contains([]string{
		".txt", ".csv", ".tsv", ".json", ".jsonl", ".yaml", ".yml", ".xml", ".html", ".pdf", ".png", ".jpg", ".svg", ".gz", ".zip", ".sha256", ".sig",
	}, path.Ext(file))
}

// authorOf says what wrote the new version of a file.
func (s *step) authorOf(c change) author {
	// A call that is still open at a later hook may have been refused.
	if len(s.calls) == 0 || !s.after.Call.After && !refs.ByWatcher(s.after.Label) {
		return ""
	}
	typed := slices.ContainsFunc(s.calls, func(call Call) bool {
		mayName := strings.Contains(call.Text, path.Base(c.Path)) || strings.HasSuffix(call.Text, "…")
		return call.File && call.Text == c.Path || call.Text == call.Tool || strings.Contains(call.Tool, "patch") || mayName && givesText().MatchString(call.Text)
	})
	moved := slices.ContainsFunc(s.changes, func(from change) bool { return from.Old == c.New })
	switch {
	case typed, moved:
		return byHand
	case slices.ContainsFunc(s.calls, func(call Call) bool { return !call.File && !bringsFiles().MatchString(call.Text) }):
		return byProgram
	}
	return ""
}

// noteAuthors takes in the files that a step wrote in output folders. A program that
// only edits a file does not become its author.
func (r *record) noteAuthors(s *step) {
	for _, c := range s.changes {
		if !c.output || !isReport(c.Path) {
			continue
		}
		name, now := Path(c.Path), author("")
		if c.New != "" {
			now = s.authorOf(c)
		}
		switch {
		case now == byHand, now == byProgram && (c.Old == "" || s.rebuilt[c.Path]):
			if r.Authors == nil {
				r.Authors = map[Path]author{}
			}
			r.Authors[name] = now
		case now == "" && r.Authors[name] == byProgram:
			delete(r.Authors, name)
		}
	}
}

// isBuilt reports whether the version that a step destroyed is a program's output.
func (s *step) isBuilt(f suspect) bool {
	if known := s.authors[Path(f.Path)]; known != "" || !isReport(f.Path) {
		return known == byProgram
	}
	return f.New != "" && !f.cut && f.OldMode == git.ModeFile && s.authorOf(f.change) != byHand
}

// excuseOutput passes over the files in output folders that were built, or copied from the project.
func (s *step) excuseOutput(suspects []suspect) error {
	rest := map[git.ID][]int{}
	s.rebuilt = map[string]bool{}
	for i, f := range suspects {
		if !f.output {
			continue
		}
		if s.isBuilt(f) && (f.whole || !losesSecret(f.Path, f.gone, nil)) {
			suspects[i].work, s.rebuilt[f.Path] = 0, true
		} else {
			rest[f.Old] = append(rest[f.Old], i)
		}
	}
	if len(rest) == 0 {
		return nil
	}
	files, err := s.Git.ListTree(s.Ctx, s.after.Tree)
	for _, file := range files {
		for _, i := range rest[file.ID] {
			suspects[i].work = 0
		}
	}
	return err
}
