package git

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// Entry is a file, link or gitlink at a slash-separated path. With a zero Mode
// it stands for the path's absence.
type Entry struct {
	Path string
	Mode Mode
	ID   ID
}

func parseMode(s string) Mode {
	mode, _ := strconv.ParseUint(s, 8, 32)
	return Mode(mode)
}

// ListTree lists everything in a tree or commit, or only at and below paths.
// The empty ID is the empty tree.
func (r *Repo) ListTree(ctx context.Context, tree ID, paths ...string) ([]Entry, error) {
	if len(paths) == 0 {
		if added, ok := r.fileLookup(ctx).diff(nil, "", "", tree); ok {
			return lists.Map(added, Change.After), nil
		}
	}
	return r.listTree(ctx, append([]string{"-r", r.orEmpty(tree), "--"}, paths...)...)
}

func (r *Repo) listTree(ctx context.Context, args ...string) ([]Entry, error) {
	records, err := r.command(ctx, append([]string{"ls-tree", "-z", "--full-tree"}, args...)...).fields()
	entries := make([]Entry, 0, len(records))
	for _, record := range records {
		meta, path, _ := strings.Cut(record, "\t")
		mode, rest, _ := strings.Cut(meta, " ")
		_, id, _ := strings.Cut(rest, " ")
		entries = append(entries, Entry{Path: path, Mode: parseMode(mode), ID: ID(id)})
	}
	return entries, err
}

// Change is a path that differs between two trees.
type Change struct {
	Path             string
	Status           byte // 'A'dded, 'D'eleted, 'M'odified or of another 'T'ype
	OldMode, NewMode Mode
	Old, New         ID
}

// Before returns the path's entry in the first tree.
func (c Change) Before() Entry { return Entry{Path: c.Path, Mode: c.OldMode, ID: c.Old} }

// After returns the path's entry in the second tree.
func (c Change) After() Entry { return Entry{Path: c.Path, Mode: c.NewMode, ID: c.New} }

// DiffTrees compares two trees or commits, everywhere or at and below paths,
// without looking for renames. The empty ID is the empty tree.
func (r *Repo) DiffTrees(ctx context.Context, from, to ID, paths ...string) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	if len(paths) == 0 {
		if changes, ok := r.fileLookup(ctx).diff([]Change{}, "", from, to); ok {
			return changes, nil
		}
	}
	args := []string{"diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", r.orEmpty(from), r.orEmpty(to), "--"}
	fields, err := r.withoutIndex().command(ctx, append(args, paths...)...).fields()
	if err != nil {
		return nil, err
	}
	changes := make([]Change, 0, len(fields)/2)
	for i := 0; i+1 < len(fields); i += 2 {
		f := strings.Fields(strings.TrimPrefix(fields[i], ":"))
		if len(f) != 5 {
			return nil, fmt.Errorf("git diff-tree: unexpected output %q", fields[i])
		}
		changes = append(changes, Change{
			Path: fields[i+1], Status: f[4][0],
			OldMode: parseMode(f[0]), NewMode: parseMode(f[1]), Old: orNone(f[2]), New: orNone(f[3]),
		})
	}
	return changes, nil
}

// Renames maps the files that were renamed between two trees or commits to their new
// names. As in a merge, an empty file is never taken for renamed.
func (r *Repo) Renames(ctx context.Context, from, to ID) (map[string]string, error) {
	fields, err := r.withoutIndex().command(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", "--no-rename-empty",
		"--diff-filter=R", r.orEmpty(from), r.orEmpty(to), "--").fields()
	names := map[string]string{}
	for i := 0; i+2 < len(fields); i += 3 {
		names[fields[i+1]] = fields[i+2]
	}
	return names, err
}

// Drivers is the option of Patch that lets the user's textconv and external diff
// programs run. They may decrypt, so it is only for what a person reads.
const Drivers = "--textconv"

// Patch writes the difference between two trees or commits as 'git diff' shows
// it, with the user's diff settings. Options are git's, such as "--stat". Paths
// are pathspecs, so they may hold wildcards.
func (r *Repo) Patch(ctx context.Context, w io.Writer, from, to ID, options, paths []string) error {
	args := []string{"diff", "--no-relative"}
	if !slices.Contains(options, Drivers) { // a submodule's diff would be made with its own
		args, r = append(args, "--no-ext-diff", "--no-textconv", "--submodule=short"), r.withoutIndex()
	} else if slices.Contains(options, "--color=always") { // which tells an external program to colour too
		r = r.With("GIT_PAGER_IN_USE=true")
	}
	args = slices.Concat(args, options, []string{r.orEmpty(from), r.orEmpty(to), "--"}, paths)
	return r.Wildcards().Online().Stream(ctx, nil, w, args...)
}

// Wildcards returns the repository with paths read as pathspecs, as a user types them.
func (r *Repo) Wildcards() *Repo { return r.With("GIT_LITERAL_PATHSPECS=0") }

// withoutIndex spares a command that does not need it from loading a large index.
func (r *Repo) withoutIndex() *Repo {
	return r.With("GIT_INDEX_FILE=" + state.Dir(r.GitDir) + "/no-index")
}

// Tracked returns the index's paths, all or those at and below paths.
func (r *Repo) Tracked(ctx context.Context, paths ...string) ([]string, error) {
	return r.command(ctx, append([]string{"ls-files", "-z", "--deduplicate", "--"}, paths...)...).fields()
}

// WriteObject stores content as an object of the given type, unfiltered.
func (r *Repo) WriteObject(ctx context.Context, kind string, content io.Reader) (ID, error) {
	c := r.command(ctx, "hash-object", "-w", "-t", kind, "--stdin")
	c.Stdin = content
	return c.id()
}

// LineCount is the size of a change. A binary file has no lines.
type LineCount struct{ Files, Added, Deleted int }

// CountLines measures the change between each pair of trees, with one process.
// The empty ID is the empty tree.
func (r *Repo) CountLines(ctx context.Context, pairs [][2]ID) ([]LineCount, error) {
	var input []byte
	for _, pair := range pairs {
		input = append(input, r.orEmpty(pair[0])+" "+r.orEmpty(pair[1])+"\n"...)
	}
	out, err := r.withoutIndex().command(ctx, "diff-tree", "--stdin", "-r", "-M", "--numstat").input(input).output()
	if err != nil {
		return nil, err
	}
	// Git repeats each pair, then gives a line with tabs for each of its files.
	counts := make([]LineCount, len(pairs))
	asked, i := strings.SplitAfter(string(input), "\n"), -1
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(line, "\t")
		if len(fields) == 1 {
			for i++; i < len(pairs) && asked[i] != line; { // it skips a tree that is not here
				i++
			}
		} else if i >= 0 && i < len(pairs) {
			added, _ := strconv.Atoi(fields[0])
			deleted, _ := strconv.Atoi(fields[1])
			counts[i] = LineCount{counts[i].Files + 1, counts[i].Added + added, counts[i].Deleted + deleted}
		}
	}
	return counts, nil
}

// TopEntries lists what stands directly in a tree or commit, subtrees included.
func (r *Repo) TopEntries(ctx context.Context, tree ID) ([]Entry, error) {
	if tree == "" {
		return nil, nil
	}
	return r.listTree(ctx, string(tree))
}

// Paths returns the path of each change.
func Paths(changes []Change) []string {
	return lists.Map(changes, func(c Change) string { return c.Path })
}

// MakeTree stores a tree of entries whose paths have no slash.
func (r *Repo) MakeTree(ctx context.Context, entries []Entry) (ID, error) {
	var script bytes.Buffer
	for _, e := range entries {
		kind := "blob"
		if e.Mode == ModeTree {
			kind = "tree"
		}
		fmt.Fprintf(&script, "%o %s %s\t%s\x00", e.Mode, kind, e.ID, e.Path)
	}
	return r.command(ctx, "mktree", "-z").input(script.Bytes()).id()
}
