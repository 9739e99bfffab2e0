package purge

import (
	"cmp"
	"context"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// privateSearch judges versions of private files, and reads each once.
type privateSearch struct {
	*job
	reader *git.Reader
	holds  map[git.ID]bool
	err    error
}

// drops reports whether a version is purged or holds a purged text. With a blank in it, a
// key or a database would be of no use.
func (p *privateSearch) drops(f private.File) bool {
	if _, read := p.holds[f.Blob]; !read && p.rules.HasTexts() {
		data, err := p.reader.Read(string(f.Blob))
		_, p.holds[f.Blob] = p.rules.Scrub(data)
		p.err = cmp.Or(p.err, err)
	}
	return p.holds[f.Blob] || p.rules.Covering(f.Path) != "" || p.rules.ScrubText(f.Path) != f.Path
}

// privateFound names the private files of which a version is to be dropped. It only serves
// the report, so what cannot be read is left for the purge itself to fail on.
func (j *job) privateFound(ctx context.Context) (paths []string) {
	sp, err := spare.Open(j.store.Git)
	if err != nil {
		return nil
	}
	states, _ := sp.States()
	search := privateSearch{job: j, reader: sp.Git.NewReader(ctx), holds: map[git.ID]bool{}}
	defer search.reader.Close()
	for _, tree := range lists.Sorted(lists.Map(states, func(s spare.State) git.ID { return s.Private })) {
		set, _ := private.ReadWith(search.reader, tree)
		for _, f := range append(set.Files, set.Replaced...) {
			if search.drops(f) {
				paths = append(paths, j.rules.ScrubText(f.Path))
			}
		}
	}
	return lists.Sorted(paths)
}

// cleanPrivate works in the spare.
func (j *job) cleanPrivate(ctx context.Context, states []spare.State) error {
	search, trees := privateSearch{job: j, reader: j.store.Git.NewReader(ctx), holds: map[git.ID]bool{}}, map[git.ID]git.ID{"": ""}
	defer search.reader.Close()
	for i, s := range states {
		if _, known := trees[s.Private]; !known {
			clean, err := private.Without(ctx, j.store.Git, search.reader, s.Private, search.drops)
			if err := cmp.Or(search.err, err); err != nil {
				return err
			}
			trees[s.Private] = clean
		}
		states[i].Private = trees[s.Private]
	}
	return nil
}
