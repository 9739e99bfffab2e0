package refs

import (
	"maps"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// extra merges Extra trees: it keeps the LFS content of both sides, and merges
// each nested repository's files.
func (m *merger) extra(base, ours, theirs git.ID) (extra git.ID, conflicts []string, err error) {
	if base == theirs {
		return ours, nil, nil
	}
	var sides [3]map[string]*nestedRepo
	for i, tree := range []git.ID{base, ours, theirs} {
		if sides[i], err = m.readNested(tree); err != nil {
			return "", nil, err
		}
	}
	merged := maps.Clone(sides[1])
	for _, path := range slices.Sorted(maps.Keys(sides[2])) {
		switch was, mine, other := sides[0][path], sides[1][path], sides[2][path]; {
		case sameNested(was, other):
		case sameNested(was, mine):
			merged[path] = other
		default:
			repo, clashes, err := m.nested(path, was, mine, other)
			if err != nil {
				return "", nil, err
			}
			if repo == nil {
				m.passedOver = append(m.passedOver, Skip{Path: path + "/", Reason: ReasonRepository})
				continue
			}
			merged[path], conflicts = repo, append(conflicts, clashes...)
		}
	}
	var entries []git.Entry
	for _, tree := range []git.ID{ours, theirs} {
		content, err := m.Git.ListTree(m.ctx, tree, lfsFolder)
		if err != nil {
			return "", nil, err
		}
		entries = append(entries, content...)
	}
	extra, err = m.writeExtra(entries, merged)
	return extra, conflicts, err
}

func sameNested(a, b *nestedRepo) bool {
	return a == b || a != nil && b != nil && a.head == b.head && slices.Equal(a.files, b.files)
}

// nested merges three states of a nested repository. It returns nil unless they
// all stand on one commit, and the repository is here with that commit.
func (m *merger) nested(path string, sides ...*nestedRepo) (*nestedRepo, []string, error) {
	if slices.ContainsFunc(sides, func(side *nestedRepo) bool { return side == nil || side.head != sides[0].head }) {
		return nil, nil, nil
	}
	repo, _ := m.openNested(m.ctx, path)
	if repo == nil {
		return nil, nil, nil
	}
	if head, err := repo.Resolve(m.ctx, string(sides[0].head)+"^{commit}"); head == "" {
		return nil, nil, err
	}
	all, err := repo.ListTree(m.ctx, sides[0].head)
	if err != nil {
		return nil, nil, err
	}
	changed := map[string]bool{}
	for _, e := range slices.Concat(sides[0].files, sides[1].files, sides[2].files) {
		changed[e.Path] = true
	}
	var committed []git.Entry
	for _, e := range all {
		if e.Path = path + "/" + e.Path; changed[e.Path] && e.Mode != git.ModeGitlink {
			committed = append(committed, e)
		}
	}
	if err := m.copyBlobs(repo, committed); err != nil {
		return nil, nil, err
	}

	// Trees of just the files that any side changed are enough to merge.
	var trees [4]git.ID
	for i, files := range [][]git.Entry{nil, sides[0].files, sides[1].files, sides[2].files} {
		if trees[i], err = m.rewrite("", slices.Concat(committed, files)...); err != nil {
			return nil, nil, err
		}
	}
	tree, conflicts, err := m.trees(trees[1], trees[2], trees[3])
	if err != nil {
		return nil, nil, err
	}
	m.batch.Wait()
	changes, err := m.Git.DiffTrees(m.ctx, trees[0], tree)
	merged := &nestedRepo{path: path, head: sides[0].head}
	for _, change := range changes {
		merged.files = append(merged.files, change.After())
	}
	return merged, conflicts, err
}
