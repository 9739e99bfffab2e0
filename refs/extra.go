package refs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
)

// A submodule or nested repository is a gitlink in a checkpoint's tree. Its files
// that differ from its HEAD are at nested/<path> in the Extra tree, beside a
// manifest of the repositories that are covered.
const (
	nestedFolder   = "nested"
	nestedManifest = "nested.json"
)

// manifestEntry is one repository in the manifest. Paths are quoted as git
// quotes them, and start at the top of the outermost worktree.
type manifestEntry struct {
	Path    string   `json:"path"`
	Head    git.ID   `json:"head"`
	Deleted []string `json:"deleted,omitempty"`
}

// writeExtra returns the Extra tree of LFS content and nested repositories.
func (x *session) writeExtra(entries []git.Entry, repos map[string]*nestedRepo) (git.ID, error) {
	var manifest []manifestEntry
	for _, n := range slices.SortedFunc(maps.Values(repos), func(a, b *nestedRepo) int { return cmp.Compare(a.path, b.path) }) {
		listed := manifestEntry{Path: git.Quote(n.path), Head: n.head}
		for _, e := range n.files {
			if e.Mode == 0 {
				listed.Deleted = append(listed.Deleted, git.Quote(e.Path))
			} else {
				entries = append(entries, git.Entry{Path: nestedFolder + "/" + e.Path, Mode: e.Mode, ID: e.ID})
			}
		}
		manifest = append(manifest, listed)
	}
	if manifest != nil {
		data, err := json.MarshalIndent(manifest, "", "  ")
		if err != nil {
			return "", err
		}
		blob, err := x.batch.Put("blob", append(data, '\n'))
		if err != nil {
			return "", err
		}
		entries = append(entries, git.Entry{Path: nestedManifest, Mode: git.ModeFile, ID: blob})
	}
	if len(entries) == 0 {
		return "", nil
	}
	return x.rewrite("", entries...)
}

// readNested returns the repositories that a snapshot covers, by path.
func (x *session) readNested(extra git.ID) (map[string]*nestedRepo, error) {
	repos := map[string]*nestedRepo{}
	if extra == "" {
		return repos, nil
	}
	data, err := x.reader.Read(string(extra) + ":" + nestedManifest)
	if errors.Is(err, git.ErrMissing) {
		return repos, nil
	}
	var manifest []manifestEntry
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the list of nested repositories: %w", err)
	}
	for _, listed := range manifest {
		path, err := git.Unquote(listed.Path)
		if _, badID := git.ParseID(string(listed.Head)); err != nil || badID != nil {
			return nil, fmt.Errorf("cannot read the list of nested repositories: %w", errors.Join(err, badID))
		}
		repos[path] = &nestedRepo{path: path, head: listed.Head}
		for _, quoted := range listed.Deleted {
			if name, err := git.Unquote(quoted); err == nil && strings.HasPrefix(name, path+"/") {
				repos[path].files = append(repos[path].files, git.Entry{Path: name})
			}
		}
	}
	files, err := x.Git.ListTree(x.ctx, extra, nestedFolder)
	for _, e := range files {
		e.Path = strings.TrimPrefix(e.Path, nestedFolder+"/")
		for owner := e.Path; owner != ""; {
			if owner, _ = statcache.Split(owner); repos[owner] != nil {
				repos[owner].files = append(repos[owner].files, e)
				break
			}
		}
	}
	return repos, err
}
