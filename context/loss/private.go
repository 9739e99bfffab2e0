package loss

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
)

// privateFiles reads a tree of the spare's. One that is gone has none.
func (j *judge) privateFiles(tree git.ID) (private.Set, error) {
	set, err := private.ReadWith(j.Reader, tree)
	if errors.Is(err, git.ErrMissing) {
		return private.Set{}, nil
	}
	return set, err
}

// addPrivate adds the changes of private files.
func (s *step) addPrivate() error {
	if s.after.ID != "" && s.before.Private == s.after.Private {
		return nil
	}
	before, err := s.privateFiles(s.before.Private)
	if err != nil {
		return err
	}
	after, err := s.privateFiles(s.after.Private)
	if err != nil {
		return err
	}
	if s.after.ID == "" {
		after = private.Now(s.Store)
	}
	files := s.lookIn(s.after.Tree)
	for _, was := range before.Files {
		now, kept := after.Find(was.Path)
		if !kept { // it may only have stopped being private
			if now = private.Present(s.Git, was.Path); now.Blob != was.Blob && s.after.ID != "" {
				now = private.File{Path: was.Path}
			}
		}
		if now.Blob != was.Blob && (kept || files.at(was.Path).ID == "" || now.Blob != "") {
			s.addPrivateChange(was, now, before, after)
		}
	}
	for _, now := range after.Files {
		if was, known := before.Find(now.Path); !known {
			s.addPrivateChange(was, now, before, after)
		}
	}
	return nil
}

// takeUncommitted takes out the work that an ignored repository's files have after the
// step. The suspects' paths are from that repository's top.
func (s *step) takeUncommitted(suspects []suspect, repo Path) error {
	if repo == "" {
		return nil
	}
	set, err := s.privateFiles(s.after.Private)
	if s.after.ID == "" {
		set = private.Last(s.Store)
	}
	had := set.RepoOf(string(repo))
	if err != nil || had.Path != string(repo) {
		return err
	}
	for i, f := range suspects {
		now, _ := set.Find(had.Path + "/" + f.Path)
		gone := slices.Contains(had.Deleted, f.Path)
		if s.after.ID == "" {
			if now = private.Present(s.Git, now.Path); now.Blob != "" {
				s.unsaved[now.Blob] = now
			}
			gone = now.Blob == ""
		}
		held, err := s.read(now.Blob)
		if err != nil {
			return err
		}
		if suspects[i].gone = f.gone.without(held.lines); f.Old == "" && gone {
			suspects[i].work = 1 // a deletion, of which nothing is gone
		}
	}
	return nil
}

func (s *step) addPrivateChange(was, now private.File, before, after private.Set) {
	if s.after.ID == "" && now.Blob != "" {
		s.unsaved[now.Blob] = now
	}
	c := change{Change: git.Change{Path: was.Path, Old: was.Blob, OldMode: was.Mode(), New: now.Blob, NewMode: now.Mode()}, place: Private}
	repo := before.RepoOf(c.Path)
	c.repo = cmp.Or(repo.Path, after.RepoOf(c.Path).Path)
	switch {
	case was.Reason == refs.ReasonLossy:
		c.tracked, c.committed = true, s.lookIn(s.before.Base).at(c.Path).ID
	case repo.Head != "":
		c.tracked, c.committed = was.Reason == refs.ReasonRepository, s.lookIn(repo.Head).at(strings.TrimPrefix(c.Path, repo.Path+"/")).ID
	}
	c.output = cmp.Or(was.Reason, now.Reason) == refs.ReasonIgnored && private.InOutput(strings.TrimPrefix(c.Path, c.repo+"/"))
	c.putBack = c.New != "" && c.New == c.committed
	s.changes = append(s.changes, c)
}

// excuseHeldInIgnored is excuseHeld for the files of ignored repositories.
func (s *step) excuseHeldInIgnored(suspects []suspect) error {
	holders := map[string][]git.ID{}
	for i, f := range suspects {
		inv, stays := s.now[f.repo]
		if f.repo == "" || !stays {
			continue
		}
		if holders[f.repo] == nil {
			var err error
			if holders[f.repo], err = s.holdersFor(Path(f.repo)); err != nil {
				return err
			}
			if len(inv.Stashes) > 0 {
				untracked, _ := s.Reader.Resolve(string(inv.Stashes[0].ID) + "^3") // most have none
				holders[f.repo] = append(holders[f.repo], untracked)
			}
		}
		inner := []suspect{f}
		inner[0].Path = strings.TrimPrefix(f.Path, f.repo+"/")
		if err := s.takeHeld(inner, holders[f.repo]); err != nil {
			return err
		}
		suspects[i].gone = inner[0].gone
	}
	return nil
}

// read returns a version of a file. One that is gone reads as no file.
func (j *judge) read(blob git.ID) (content, error) {
	f, unsaved := j.unsaved[blob]
	if !unsaved {
		return readContent(j.Reader, blob)
	}
	if data, err := private.Content(j.Git, f.Path); err == nil && int64(len(data)) == f.Size {
		return contentOf(blob, data), nil
	}
	return wholeContent(blob, f.Size), nil
}
