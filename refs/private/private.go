// Package private keeps the files that checkpoints leave out and a person would
// miss: small ignored or secret ones, those left out for their size or by
// .checkpointignore, those of which a filter drops a part, and the uncommitted ones
// of ignored repositories. It writes them only to the repository that it is given, the
// spare, so that no ref or object of the project can carry them away.
package private

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/object"
)

// File is one version of a private file.
type File struct {
	Path   string      `json:"path"`
	Blob   git.ID      `json:"blob"` // in the spare
	Size   int64       `json:"size"`
	Perm   fs.FileMode `json:"perm"`
	Link   bool        `json:"link,omitempty"` // the blob is a symbolic link's target
	Reason refs.Reason `json:"reason"`         // why checkpoints lack it
	// Folders is what the folders above it withhold, as a umask each, outermost first.
	Folders []fs.FileMode `json:"folders,omitempty"`
	// Owners has, by depth, those of the folders and of the file that are not the usual ones.
	Owners map[int]disk.Owner `json:"owners,omitempty"`
}

// Mode returns the mode that the file would have in a tree.
func (f File) Mode() git.Mode {
	switch {
	case f.Blob == "":
		return 0
	case f.Link:
		return git.ModeSymlink
	case f.Perm&0o100 != 0:
		return git.ModeExecutable
	}
	return git.ModeFile
}

// Same reports whether both have the same content and permissions.
func (f File) Same(other File) bool {
	return f.Blob == other.Blob && f.Perm == other.Perm && f.Link == other.Link
}

// Passed is a file, a folder (with a slash) or a pattern that is not kept as it is now.
type Passed struct {
	Path  string `json:"path"`
	Limit Limit  `json:"limit"`
}

// Set is a worktree's private files at one moment. Files, Passed and Repos are sorted by path.
type Set struct {
	Files  []File   `json:"files"`
	Passed []Passed `json:"passed,omitempty"`
	Repos  []Repo   `json:"repos,omitempty"`
	// Replaced is what a restore was about to overwrite, held for its undo.
	Replaced []File `json:"replaced,omitempty"`
}

// Find returns the file at a path.
func (s Set) Find(path string) (File, bool) {
	i, ok := slices.BinarySearchFunc(s.Files, path, func(f File, path string) int { return strings.Compare(f.Path, path) })
	if !ok {
		return File{Path: path}, false
	}
	return s.Files[i], true
}

func (s *Set) sort() {
	slices.SortFunc(s.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	slices.SortFunc(s.Passed, func(a, b Passed) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Limit, b.Limit)) })
	s.Passed = slices.Compact(s.Passed)
	slices.SortFunc(s.Repos, func(a, b Repo) int { return strings.Compare(a.Path, b.Path) })
}

// versions points at each file whose blob the set holds.
func (s Set) versions() (all []*File) {
	for _, files := range [][]File{s.Files, s.Replaced} {
		for i := range files {
			all = append(all, &files[i])
		}
	}
	return all
}

// listName is the entry of a stored set that describes it. Each other entry is a
// blob under its own id, so that any path can be held.
const listName = "list.json"

// Read returns the set that Keep stored as tree. The empty ID is the empty set.
func Read(ctx context.Context, spare *git.Repo, tree git.ID) (Set, error) {
	if tree == "" {
		return Set{}, nil
	}
	reader := spare.NewReader(ctx)
	defer reader.Close()
	return ReadWith(reader, tree)
}

// ReadWith is Read through an open reader of the spare.
func ReadWith(reader *git.Reader, tree git.ID) (Set, error) {
	if tree == "" {
		return Set{}, nil
	}
	data, err := reader.Read(string(tree) + ":" + listName)
	if err != nil {
		return Set{}, fmt.Errorf("cannot read the spare's private files: %w", err)
	}
	return decode(data)
}

func decode(data []byte) (s Set, err error) {
	if err := json.Unmarshal(data, &s); err != nil {
		return Set{}, fmt.Errorf("the spare's list of private files is damaged: %w", err)
	}
	for _, f := range s.versions() {
		f.Perm &= fs.ModePerm
		if f.Path, err = git.Unquote(f.Path); err != nil || !git.ValidPath(f.Path, f.Mode()) {
			return Set{}, fmt.Errorf("the spare's list of private files is damaged: it names %q", f.Path)
		}
		if id, err := git.ParseID(string(f.Blob)); err != nil || id == "" {
			return Set{}, fmt.Errorf("the spare's list of private files is damaged at %q", f.Path)
		}
	}
	for i, passed := range s.Passed {
		s.Passed[i].Path, _ = git.Unquote(passed.Path) // it is only shown
	}
	s.Repos = withPaths(s.Repos, func(quoted string) string {
		path, _ := git.Unquote(quoted) // it is only compared
		return path
	})
	if slices.ContainsFunc(s.Repos, func(r Repo) bool { return r.Head != "" && !git.ValidID(r.Head) }) {
		return Set{}, errors.New("the spare's list of private files is damaged at a repository")
	}
	return s, nil
}

// encode quotes the paths, since JSON holds only UTF-8.
func (s Set) encode() ([]byte, error) {
	s.Files, s.Replaced, s.Passed = slices.Clone(s.Files), slices.Clone(s.Replaced), slices.Clone(s.Passed)
	for _, f := range s.versions() {
		f.Path = git.Quote(f.Path)
	}
	for i, passed := range s.Passed {
		s.Passed[i].Path = git.Quote(passed.Path)
	}
	s.Repos = withPaths(s.Repos, git.Quote)
	return json.Marshal(s)
}

// withPaths returns a copy of repos with change applied to each path.
func withPaths(repos []Repo, change func(string) string) (changed []Repo) {
	for _, r := range repos {
		next := Repo{Path: change(r.Path), Head: r.Head}
		for _, name := range r.Deleted {
			next.Deleted = append(next.Deleted, change(name))
		}
		changed = append(changed, next)
	}
	return changed
}

// write stores a set whose blobs the batch's repository has.
func (s Set) write(spare *git.Repo, batch *object.Batch) (git.ID, error) {
	if len(s.Files)+len(s.Replaced)+len(s.Passed)+len(s.Repos) == 0 {
		return "", nil
	}
	data, err := s.encode()
	if err != nil {
		return "", err
	}
	list, err := batch.Put("blob", data)
	if err != nil {
		return "", err
	}
	entries := []git.Entry{{Path: listName, Mode: git.ModeFile, ID: list}}
	for _, f := range s.versions() {
		entries = append(entries, git.Entry{Path: string(f.Blob), Mode: git.ModeFile, ID: f.Blob})
	}
	tree := object.NewTree(spare, nil, "")
	err = tree.Set(entries...)
	if err != nil {
		return "", err
	}
	id, err := tree.Write(batch)
	if err != nil {
		return "", err
	}
	return id, batch.Flush()
}

// Without returns a stored set less the files that drop names, for a purge or a
// budget. It is the same tree if drop names none.
func Without(ctx context.Context, spare *git.Repo, reader *git.Reader, tree git.ID, drop func(File) bool) (git.ID, error) {
	s, err := ReadWith(reader, tree)
	if err != nil {
		return "", err
	}
	held := len(s.versions())
	if s.Files, s.Replaced = slices.DeleteFunc(s.Files, drop), slices.DeleteFunc(s.Replaced, drop); len(s.versions()) == held {
		return tree, nil
	}
	return s.write(spare, object.NewBatch(ctx, spare, nil))
}
