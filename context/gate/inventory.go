package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/context/internal/purged"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/skips"
)

// Cleared is an inventory as it may leave. A ref, a stash or an operation cannot be
// changed and stay itself, so one with a finding is left out whole.
type Cleared struct {
	inventory.Inventory
	Held     []string // what was left out, in words that may leave
	Findings []Finding
	LFS      []git.Entry // the content that its commits point to, as in a checkpoint's extra tree
}

// Inventory judges all that an inventory names and origin is not known to have.
// Last, if set, is a commit whose tree has the LFS entries of an earlier answer.
func (g *Gate) Inventory(inv inventory.Inventory, last git.ID) (Cleared, error) {
	rules, err := purged.Load(g.store.Dir)
	if err != nil {
		return Cleared{}, err
	}
	var out Cleared
	c := &clearing{Gate: g, out: &out, purged: rules, last: last}
	out.Inventory, err = c.inventory(inv.WithoutIgnored())
	out.Held, out.Findings = lists.Sorted(out.Held), Distinct(out.Findings)
	return out, err
}

// clearing judges one repository's share of an inventory.
type clearing struct {
	*Gate
	out     *Cleared
	purged  *purged.Rules
	skipped func() skips.Set // what the worktree's last checkpoint leaves out
	objects map[git.ID]git.Object
	past    []history
	last    git.ID
}

func (c *clearing) inventory(inv inventory.Inventory) (_ inventory.Inventory, err error) {
	if err := c.readPast(inv); err != nil {
		return inv, err
	}
	inv.Refs = slices.DeleteFunc(slices.Clone(inv.Refs), func(ref git.NamedRef) bool {
		if inv.RemoteOf(ref.Name) != "" { // a destination in branch mode shows among them
			return !c.isSayable(ref.Name+" "+ref.Target) || strings.Contains(ref.Name, "/git-checkpoint/")
		}
		return c.hold(ref.Name, !c.isSayable(ref.Name+" "+ref.Target) || !c.mayGo(ref.Name, ref.ID))
	})
	inv.Deleted = slices.DeleteFunc(slices.Clone(inv.Deleted), func(ref git.NamedRef) bool { return !c.isSayable(ref.Name) })
	inv.Stashes = slices.DeleteFunc(slices.Clone(inv.Stashes), func(s git.Stash) bool {
		return c.hold("the stash "+s.ID.Short(), !c.mayGo(git.StashRef, s.ID) || c.holdsPrivate(s.ID))
	})
	for i, stash := range inv.Stashes {
		inv.Stashes[i].Message = c.say(stash.Message)
	}
	inv.Settings = slices.DeleteFunc(slices.Clone(inv.Settings), func(s git.Setting) bool {
		return c.hold("the setting "+s.Key, !c.isSayable(s.Key+" "+s.Value))
	})
	unsayable := func(pattern string) bool { return c.hold("a line of info/exclude", !c.isSayable(pattern)) }
	inv.Excludes = slices.DeleteFunc(slices.Clone(inv.Excludes), unsayable)
	for _, patterns := range []*[]string{&inv.GlobalExcludes, &inv.DroppedExcludes} {
		*patterns = slices.DeleteFunc(slices.Clone(*patterns), func(pattern string) bool { return !c.isSayable(pattern) })
	}
	inv.Worktrees = slices.Clone(inv.Worktrees)
	for i := range inv.Worktrees {
		if err := c.worktree(&inv.Worktrees[i]); err != nil {
			return inv, err
		}
	}
	return inv, nil
}

func (c *clearing) readPast(inv inventory.Inventory) (err error) {
	if c.objects, err = inventory.Peel(c.ctx, c.repo, inv.OwnObjects()); err != nil {
		return err
	}
	var span git.Span
	for _, object := range c.objects {
		if object.Type == "commit" {
			span.Tips = append(span.Tips, object.ID)
		}
	}
	slices.Sort(span.Tips)
	secrets, err := c.readHistory(span.Tips)
	if err != nil {
		return err
	}
	for _, w := range inv.Worktrees {
		if c.prefix == "" && w.Head.Commit != "" { // checkpoints take these along
			span.Known = append(span.Known, w.Head.Commit)
		}
	}
	unwanted, err := c.readPurged(span)
	if err != nil {
		return err
	}
	c.past = []history{secrets, unwanted}
	large, err := c.readLFS(span.Tips)
	c.past = append(c.past, large)
	return err
}

// PrivateNames returns what may be said of a worktree's private files. A folder of which
// its last checkpoint has nothing stands for all that is in it, unless that is a repository's.
func (g *Gate) PrivateNames(w inventory.Worktree, paths []string) (names []string) {
	rules, err := purged.Load(g.store.Dir)
	if err != nil || len(paths) == 0 {
		return nil
	}
	c, tree := clearing{Gate: g, purged: rules}, g.lastOf(w.Name).Tree
	for _, path := range paths {
		nested := slices.ContainsFunc(w.Nested, func(n inventory.Nested) bool { return strings.HasPrefix(path, n.Path+"/") })
		for i := range len(path) {
			if path[i] != '/' || nested {
				continue
			}
			if folder, _ := g.reader.Resolve(string(tree) + ":" + path[:i]); tree == "" || folder == "" {
				path = path[:i+1]
				break
			}
		}
		if c.isSayable(path) && rules.Covering(strings.TrimSuffix(path, "/")) == "" {
			names = append(names, path)
		}
	}
	return slices.Compact(names)
}

func (c *clearing) say(text string) string { return c.purged.ScrubText(c.Text(text)) }

func (c *clearing) isSayable(text string) bool {
	return c.purged.ScrubText(text) == text && (c.exit.Encrypted || len(c.certainIn(text)) == 0)
}

// hold notes what stays here, if it does.
func (c *clearing) hold(what string, stays bool) bool {
	if c.prefix != "" {
		what += " of " + c.prefix
	}
	if stays {
		c.out.Held = append(c.out.Held, c.say(what))
	}
	return stays
}

// mayGo judges a commit with its history, or the tags that lead to one.
func (c *clearing) mayGo(name string, id git.ID) bool {
	commit, r := c.objects[id], review{Gate: c.Gate}
	if commit.Type != "commit" {
		return false
	}
	for id != commit.ID {
		tag, err := c.reader.Read(string(id))
		if err != nil {
			return false
		}
		c.text(&r, name, string(tag))
		id = inventory.Tagged(tag)
	}
	for _, h := range c.past {
		r.findings = append(r.findings, h.findings(id)...)
	}
	c.out.Findings = append(c.out.Findings, r.findings...)
	return len(r.findings) == 0
}

// text judges what is no file of the worktree.
func (c *clearing) text(r *review, name, text string) {
	if c.purged.ScrubText(text) != text {
		r.raise(Finding{Kind: Purged, Path: name})
	}
	if c.exit.Encrypted {
		return
	}
	for _, s := range c.certainIn(text) {
		r.raise(Finding{Kind: Secret, Path: name, Line: s.Line, Rule: s.Rule, fingerprint: s.Fingerprint})
	}
}

func (c *clearing) worktree(w *inventory.Worktree) error {
	if c.prefix == "" {
		c.skipped = sync.OnceValue(func() skips.Set { return skips.Whole(c.lastOf(w.Name).Skipped) })
	}
	free := (w.Head.Commit == "" || c.mayGo("HEAD", w.Head.Commit)) && c.isSayable(w.Head.Branch)
	w.Marks = slices.DeleteFunc(slices.Clone(w.Marks), func(m inventory.Mark) bool { return c.hold(m.String(), !c.isSayable(m.Path)) })
	if c.hold("the sparse checkout", w.Sparse.On && !c.isSayable(strings.Join(w.Sparse.Patterns, "\n"))) {
		w.Sparse = inventory.Sparse{}
	}
	if w.Busy() {
		goes, err := c.work(*w)
		if err != nil {
			return err
		}
		if kind := w.Operation.Kind; !goes || !free {
			c.hold("the "+cmp.Or(kind, "staging"), true)
			w.Index, w.Operation = nil, inventory.Operation{Kind: kind, Unread: []string{"all"}}
		}
	}
	if !free {
		w.Head = git.Head{}
		if c.prefix != "" {
			return errStays
		}
	}
	return c.nested(w)
}

// work judges a worktree's operation and staging.
func (c *clearing) work(w inventory.Worktree) (goes bool, err error) {
	r, commits := review{Gate: c.Gate}, slices.Clone(w.Operation.Commits)
	for _, ref := range w.Operation.Refs {
		commits = append(commits, ref.ID)
		c.text(&r, ".git/"+c.say(ref.Name), ref.Name)
	}
	goes = !slices.ContainsFunc(commits, func(id git.ID) bool { return !c.mayGo("HEAD", id) })
	for _, file := range w.Operation.Files {
		c.text(&r, ".git/"+file.Name, file.Content)
	}
	var staged against
	if w.Head.Commit != "" {
		staged.commits = []git.ID{w.Head.Commit}
	}
	for _, e := range w.Index {
		if reason := c.skipped().Reason(c.prefix + e.Path); reason != "" && e.Stage == 0 && !reason.Expected() || reason == refs.ReasonExcluded {
			goes = false
		}
		if e.Mode != 0 && !e.Intended {
			staged.changes = append(staged.changes, git.Change{Path: e.Path, Status: 'A', NewMode: e.Mode, New: e.ID})
		}
	}
	if err = c.purgedIn(&r, staged.changes); err == nil && !c.exit.Encrypted {
		err = r.files(staged)
	}
	c.out.Findings = append(c.out.Findings, r.findings...)
	return goes && len(r.findings) == 0, err
}

// lastOf returns the last checkpoint of one of this clone's worktrees, or a zero one.
func (g *Gate) lastOf(worktree string) refs.Checkpoint {
	writer, _ := g.store.Writer() // it has been read before
	last, _ := g.store.Newest(g.ctx, func(cp refs.Checkpoint) bool { return cp.Writer == writer && cp.Worktree == worktree })
	return last
}

// errStays says that the commit on which a nested repository stands has a finding.
var errStays = errors.New("it stays here")

func (c *clearing) nested(w *inventory.Worktree) error {
	all := w.Nested
	w.Nested = nil
	for _, n := range all {
		unignored, err := c.keepsRepository(w.Name, n.Path)
		if err != nil {
			return err
		}
		repo := n.Open(c.ctx, w.Root)
		if repo == nil || c.hold(n.Path+"/", unignored || !c.isSayable(n.Path+" "+n.Module) || c.purged.Covering(n.Path) != "") {
			continue
		}
		g := *c.Gate
		g.repo, g.reader, g.prefix, g.listings = repo, repo.NewReader(c.ctx), n.Path+"/", map[git.ID]map[git.ID]bool{}
		g.origin = sync.OnceValues(func() ([]git.Ref, error) { return repo.Refs(c.ctx, git.OriginRefs) })
		g.keptLocal = sync.OnceValues(g.readKeptLocal)
		n.Inventory, err = (&clearing{Gate: &g, out: c.out, purged: c.purged, skipped: c.skipped}).inventory(n.Inventory)
		g.reader.Close()
		if err == nil {
			w.Nested = append(w.Nested, n)
		} else if !c.hold(n.Path+"/", errors.Is(err, errStays)) {
			return fmt.Errorf("cannot read '%s': %w", git.Quote(n.Path), err)
		}
	}
	return nil
}
