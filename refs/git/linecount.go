package git

import (
	"context"
	"strconv"
	"strings"
)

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
