package loss

import (
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// rename is what has become of a lost file.
type rename struct {
	to        string
	committed bool // it came from the committed version, and not from what the wreck left
}

// renamedIn returns the lost files that a tree has only under another name, as git finds
// renames. Head is the commit from before the loss, and left the files after it.
func (j *judge) renamedIn(tree git.ID, files []File, head, left git.ID) (map[Path]rename, error) {
	now, wrecked := j.lookIn(tree), j.lookIn(left)
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return f.Place != "" || f.Wrecked == "" && f.Committed == "" || now.at(string(f.Path)).ID != ""
	})
	found := map[Path]rename{}
	for i, from := range []git.ID{left, head} {
		if len(found) == len(files) || from == "" {
			continue
		}
		names, err := j.Git.Renames(j.Ctx, from, tree)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			if to := names[string(f.Path)]; to != "" && found[f.Path].to == "" && wrecked.at(to).ID == "" {
				found[f.Path] = rename{to: to, committed: i == 1}
			}
		}
	}
	return found, nil
}

// noteRenames has a loss followed in the files to which a rescue may have taken its work.
func (s *step) noteRenames(l Loss) error {
	if !slices.ContainsFunc(s.changes, func(c change) bool { return c.place == "" && c.Old != "" && c.New != "" }) ||
		!slices.ContainsFunc(l.Files, func(f File) bool { return !f.Back }) {
		return nil
	}
	src := source{Store: s.Store}
	before, _ := src.load(s.Ctx, l.Before) // no rescue can use one that is gone
	after, _ := src.load(s.Ctx, l.After)
	renames, err := s.renamedIn(s.before.Tree, l.remaining().Files, before.Base, after.Tree)
	for i, f := range l.Files {
		if !f.Back {
			l.Files[i].Renamed = Path(renames[f.Path].to)
		}
	}
	return err
}
