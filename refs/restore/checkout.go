package restore

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
)

// CheckOut brings a scratch folder from one snapshot's files to another's, for
// the paths that specs match. From may be zero. It saves nothing first.
func CheckOut(ctx context.Context, s *refs.Store, dir string, from, to refs.Snapshot, specs ...string) (done Restored, err error) {
	scratch, remove, err := s.TempDir()
	if err != nil {
		return done, err
	}
	defer remove()
	p := &plan{scratch: scratch, target: to, left: map[string]refs.Reason{}, wanted: pathspec.Match(specs)}
	if p.Session, err = s.Begin(ctx); err != nil {
		return done, err
	}
	defer p.close()
	p.sites = []*site{{Session: p.Session, from: from.Tree, to: to.Tree}}
	before, err := extra.Read(p.Session, from.Extra)
	if err != nil {
		return done, err
	}
	after, err := extra.Read(p.Session, to.Extra)
	if err != nil {
		return done, err
	}
	either := map[string]*extra.Repo{}
	maps.Copy(either, before)
	maps.Copy(either, after)
	for _, path := range slices.Sorted(maps.Keys(either)) {
		was, now := cmp.Or(before[path], &extra.Repo{}), cmp.Or(after[path], &extra.Repo{Path: path})
		site, err := p.nestedSite(was, now)
		if err != nil {
			if site, err = p.uncommittedSite(was, now); err != nil {
				return done, err
			}
			if after[path] != nil && p.wanted(path) {
				p.left[path+"/"] = refs.ReasonPartly
			}
		}
		if after[path] == nil { // it goes first, since other files may take its place
			p.sites = slices.Insert(p.sites, 0, site)
		} else {
			p.sites = append(p.sites, site)
		}
	}
	for _, site := range p.sites {
		if err := site.checkOut(p, dir, from.Raw); err != nil {
			return done, err
		}
	}
	return p.report(), nil
}

// uncommittedSite holds what checkpoints have of a nested repository that is not here.
func (p *plan) uncommittedSite(from, to *extra.Repo) (s *site, err error) {
	s = &site{Session: p.Session}
	if s.from, err = p.EditTree("", from.Files...); err == nil {
		s.to, err = p.EditTree("", to.Files...)
	}
	return s, cmp.Or(err, p.Batch.Flush())
}

func (s *site) checkOut(p *plan, dir string, fromRaw []string) error {
	all, err := s.differences(fromRaw, p.target.Raw)
	if err != nil {
		return err
	}
	for _, change := range all {
		switch full := s.prefix + change.Path; {
		case !p.wanted(full), change.OldMode == git.ModeGitlink, change.NewMode == git.ModeGitlink:
		case !holdable(full, change.NewMode):
			p.left[full] = refs.ReasonBadName
		default:
			s.changes = append(s.changes, change)
		}
	}
	if err := s.refuseCollisions(p); err != nil {
		return err
	}
	if err := s.prepareFiles(p); err != nil {
		return err
	}
	if top, err := os.Stat(p.Git.Root); err == nil && len(s.changes) > 0 { // as private as the project
		if err := disk.MkdirAll(dir, 0o777&^statcache.Withheld(top.Mode(), true)); err != nil {
			return fmt.Errorf("cannot write '%s': %w", git.Quote(dir), disk.Cause(err))
		}
	}
	for _, change := range s.removalsFirst() {
		full := s.prefix + change.Path
		switch there := statcache.Lstat(filepath.Join(dir, full)).Kind; {
		case s.from == "" && there == statcache.File: // dir may tell fewer names apart than the worktree does
			p.left[full] = refs.ReasonBadName
		case change.NewMode != 0:
			err = placeFile(filepath.Join(s.prepared, change.Path), dir, full, p.rightsOf)
		case worktree.BlockedAbove(dir, full) == "":
			err = removeFile(dir, full, "")
		}
		if err != nil {
			return fmt.Errorf("cannot write '%s': %w", git.Quote(filepath.Join(dir, full)), disk.Cause(err))
		}
	}
	return nil
}
