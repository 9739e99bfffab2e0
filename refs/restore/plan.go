package restore

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/extra"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/owners"
	"github.com/git-checkpoint/git-checkpoint/refs/pathspec"
	"github.com/git-checkpoint/git-checkpoint/refs/skips"
)

// plan is the steps of one restore.
type plan struct {
	*refs.Session
	Options
	scratch string
	last    Journal
	owners  *owners.Record // read at the first use, which is after the safety checkpoint

	done    Restored
	target  refs.Snapshot
	present capture.Taken
	wanted  func(path string) bool
	skipped skips.Set
	sites   []*site
	swaps   []swap   // of private files
	settled []string // the private files that were asked for, changed or not
	staging stagingPlan
	left    map[string]refs.Reason
	alike   map[string]bool // those of left that are not known to differ
	unsaved map[string]bool // those of left that the target never held
	kept    []string        // databases' sidecars that were set aside from the target
	doubts  []string        // paths that are not as the capture has them
}

func (p *plan) close() {
	if p != nil && p.Session != nil {
		p.closeSites()
		p.Close()
	}
}

func (p *plan) closeSites() {
	for _, site := range p.sites {
		if site.Session != p.Session {
			site.Close()
		}
	}
	p.sites = nil
}

// make captures the present state, and works out the way from it to the target.
func (p *plan) make(recheck []string) (err error) {
	if p.present, err = capture.Take(p.Session, capture.Request{Options: p.Capture, Recheck: recheck, Plain: p.wasPlain}); err != nil {
		return fmt.Errorf("cannot save the present state, so nothing was changed: %w", err)
	}
	if err := p.Batch.Flush(); err != nil {
		return fmt.Errorf("cannot save the present state, so nothing was changed: %w", err)
	}
	present := p.present.Snapshot
	if p.target, err = p.Target(p.Ctx, present); err != nil {
		return err
	}
	p.done.Present, p.wanted, p.skipped = present, pathspec.Match(p.Paths), skips.Whole(present.Skipped, p.target.Skipped)
	if p.Undo != nil {
		paths := p.Undo.paths()
		p.wanted = func(path string) bool { return paths[path] }
	}
	p.left, p.doubts = map[string]refs.Reason{}, nil
	p.alike, p.unsaved, p.done.SetAside, p.done.PutBack = map[string]bool{}, map[string]bool{}, nil, nil
	p.wanted = withSidecars(p.Git.Root, p.wanted)
	if err := p.planPrivate(); err != nil {
		return err
	}
	if err := p.planRefs(); err != nil {
		return err
	}
	p.kept = p.findKept()
	p.leaveSkipped(present.Skipped)
	if err := p.findSites(present); err != nil {
		return err
	}
	if p.staging, err = p.planStaging(present); err != nil {
		return err
	}
	for _, site := range p.sites {
		if err := site.plan(p); err != nil {
			return err
		}
	}
	return p.checkPaths()
}

// findSites lists the worktree, and each nested repository that both sides cover.
func (p *plan) findSites(present refs.Snapshot) error {
	p.closeSites()
	p.sites = []*site{{Session: p.Session, from: present.Tree, to: p.target.Tree, fromBase: present.Base, toBase: p.target.Base}}
	before, err := extra.Read(p.Session, present.Extra)
	if err != nil {
		return err
	}
	after, err := extra.Read(p.Session, p.target.Extra)
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		from, to := before[path], after[path]
		if from != nil && from.Head == to.Head && slices.Equal(from.Files, to.Files) && slices.Equal(present.Raw, p.target.Raw) {
			continue
		}
		if from != nil {
			if site, err := p.nestedSite(from, to); err == nil {
				p.sites = append(p.sites, site)
				continue
			}
		}
		if (from != nil || len(to.Files) > 0) && (p.wanted(path) || slices.ContainsFunc(to.Files, func(e git.Entry) bool { return p.wanted(e.Path) })) {
			p.leave(path+"/", cmp.Or(p.skipped.Reason(path), refs.ReasonMissing))
		}
	}
	return p.Ctx.Err()
}

// newFolder returns an empty folder that lasts as long as the restore.
func (p *plan) newFolder() (string, error) {
	dir, err := os.MkdirTemp(p.scratch, "")
	return filepath.Clean(dir), err
}

// wasPlain reports whether a nested repository was a plain folder in the state that
// is to come back.
func (p *plan) wasPlain(folder string) bool {
	tree := p.OpenTree(p.Checkpoint)
	entry, err := tree.Get(folder)
	if err == nil && entry.Mode == 0 && p.Undo != nil { // it may have held nothing but .git
		return slices.ContainsFunc(slices.Collect(maps.Keys(p.Undo.paths())), func(name string) bool { return strings.HasPrefix(name, folder+"/") })
	}
	return entry.Mode == git.ModeTree
}

// nestedSite is a nested repository's share of the restore.
func (p *plan) nestedSite(from, to *extra.Repo) (*site, error) {
	sides, err := extra.OpenSides(p.Session, from, to)
	if err != nil {
		return nil, err
	}
	return &site{Session: sides.Session, prefix: to.Path + "/", from: sides.From, to: sides.To, fromBase: from.Head, toBase: to.Head}, nil
}
