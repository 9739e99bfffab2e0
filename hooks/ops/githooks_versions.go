package ops

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// mostCommitsRead bounds the time that the first push of a long history waits.
const mostCommitsRead = 1000

// newObjects returns a path for each tree and each blob under 16 MiB that a span adds to what
// the remotes are known to have. Unless whole, it has only those of the newest commits' trees.
func newObjects(ctx context.Context, repo *git.Repo, span git.Span) (paths map[git.ID]string, whole bool, err error) {
	out, err := repo.RevList(ctx, span, "--ignore-missing", "--objects", "--missing=allow-any", "--filter=blob:limit=16m",
		"--max-count="+strconv.Itoa(mostCommitsRead), "--not", "--remotes")
	paths, commits := map[git.ID]string{}, 0
	for line := range strings.Lines(string(out)) {
		if id, path, named := strings.Cut(strings.TrimSuffix(line, "\n"), " "); !named {
			commits++
		} else if path != "" {
			paths[git.ID(id)] = path
		}
	}
	return paths, commits < mostCommitsRead, err
}

// newVersion is a file as a commit has it and none of its parents does.
type newVersion struct {
	Commit git.ID
	Path   string
	Blob   git.ID
	Before []git.ID // the parents' versions
}

// newVersions returns what the commits of a span do to some files, or with no paths to all, newest first.
// It passes over the commits that a remote is known to have.
func newVersions(ctx context.Context, repo *git.Repo, span git.Span, paths []string) ([]newVersion, error) {
	commits, err := repo.RevList(ctx, span, append([]string{"--ignore-missing", "--full-history", "--not", "--remotes", "--"}, paths...)...)
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	args := []string{"diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-renames", "--no-abbrev", "--"}
	fields, err := repo.NoIndex().Fields(ctx, commits, append(args, paths...)...)
	var versions []newVersion
	var commit git.ID
	for i := 0; i < len(fields); i++ {
		// An entry has a colon for each parent, all the modes, all the ids and a status.
		entry := strings.TrimLeft(fields[i], ":")
		parents, f := len(fields[i])-len(entry), strings.Fields(entry)
		if parents == 0 {
			commit = git.ID(strings.TrimSpace(entry))
			continue
		}
		if i++; i == len(fields) || len(f) != 2*parents+3 {
			return nil, fmt.Errorf("git diff-tree: unexpected output %q", entry)
		}
		v := newVersion{Commit: commit, Path: fields[i], Blob: git.ID(f[2*parents+1])}
		for p := range parents {
			if strings.HasPrefix(f[p], "100") {
				v.Before = append(v.Before, git.ID(f[parents+1+p]))
			}
		}
		if strings.HasPrefix(f[parents], "100") {
			versions = append(versions, v)
		}
	}
	return versions, err
}
