package git

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"
)

// TopEntries lists what stands directly in a tree or commit, subtrees included.
func (r *Repo) TopEntries(ctx context.Context, tree ID) ([]Entry, error) {
	if tree == "" {
		return nil, nil
	}
	return r.listTree(ctx, string(tree))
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

// MakeCommit stores a commit with any number of parents. It is never signed.
func (r *Repo) MakeCommit(ctx context.Context, tree ID, parents []ID, identity string, when time.Time, subject string) (ID, error) {
	var commit strings.Builder
	commit.WriteString("tree " + r.orEmpty(tree) + "\n")
	for _, parent := range parents {
		commit.WriteString("parent " + string(parent) + "\n")
	}
	signature := fmt.Sprintf("%s %d +0000", identity, max(when.Unix(), 0))
	fmt.Fprintf(&commit, "author %s\ncommitter %s\n\n%s\n", signature, signature, subject)
	return r.WriteObject(ctx, "commit", strings.NewReader(commit.String()))
}
