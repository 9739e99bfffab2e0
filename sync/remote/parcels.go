package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/config"
	"github.com/git-checkpoint/git-checkpoint/context/gate"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/identity"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/parcel"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/wire"
)

// AdoptedRefs keeps gc from the parcels of writers whose slots this one has taken over.
//
// It serves the other layers, and is not stable API.
const AdoptedRefs = refs.Prefix + "adopted/"

// packed is a clone's inventory, past the gate and in a parcel.
type packed struct {
	wire.Parcel
	Source   git.ID         `json:"source"`  // the id of the inventory as it is here
	Cleared  git.ID         `json:"cleared"` // and as it left
	Digest   string         `json:"digest"`  // of all that went into it
	Held     []string       `json:"held,omitempty"`
	Findings []gate.Finding `json:"findings,omitempty"`
	Gated    bool           `json:"gated,omitempty"` // the gate left something out
}

// cargo is the parcels that a slot is to hold.
type cargo struct {
	packed
	inventory []byte // as it leaves; nil if it is on file already
	adopted   []wire.Parcel
}

func (c cargo) parcels() []wire.Parcel {
	if c.ID == "" {
		return c.adopted
	}
	return append([]wire.Parcel{c.Parcel}, c.adopted...)
}

// Stored is what the destination held of this clone's inventory at the last contact.
//
// It serves the other layers, and is not stable API.
type Stored struct {
	// Inventory is zero if none is known to be there. The destination has each object that
	// it names, but for the commits that its remote-tracking branches reach: those are their remotes' to give.
	inventory.Inventory
	Current  bool           // it was made from the inventory as it is now
	Findings []gate.Finding // what it was cleared of
	Gated    bool           // the gate left something out, if only for its name
}

// StoredInventory reads only local state.
//
// It serves the other layers, and is not stable API.
func StoredInventory(ctx context.Context, w *workspace.Workspace) (Stored, error) {
	s, dest := w.Store(), w.Config().Destination()
	cache := readCache(s, dest.Spec)
	data, _ := os.ReadFile(s.Path(state.StoredInventory)) // without it, nothing is known
	if !dest.Connected() || cache.Gone || cache.Broken || cache.Packed.Cleared != s.Git.Hash("blob", data) {
		return Stored{}, nil
	}
	now, err := inventory.Read(ctx, s.Git)
	if err != nil {
		return Stored{}, err
	}
	stored := Stored{Current: cache.Packed.Source == s.Git.Hash("blob", now.WithoutIgnored().Encode()), Findings: cache.Packed.Findings, Gated: cache.Packed.Gated}
	stored.Inventory, err = inventory.Decode(data)
	return stored, err
}

// load returns the parcels to publish, and reports what stays here.
func (l *link) load(ctx context.Context, takenOver []wire.Peer) (c cargo, err error) {
	if c, err = l.pack(ctx); err != nil {
		return c, fmt.Errorf("cannot gather the branches and stashes: %w", err)
	}
	l.report.Findings = append([]gate.Finding{}, l.gate.Remaining(slices.Concat(l.report.Findings, c.Findings))...)
	if len(c.Held) > 0 {
		l.warnf("these stay on this machine: %s", text.Shorten(text.Line(strings.Join(c.Held, ", ")), 300))
	}
	for _, name := range l.gate.Unused() {
		l.warnf("there is no finding to allow in '%s'", text.Line(git.Quote(name)))
	}
	c.adopted, err = l.adopted(ctx, takenOver)
	return c, err
}

func (l *link) pack(ctx context.Context) (cargo, error) {
	inv, err := inventory.Read(ctx, l.repo)
	if err != nil {
		return cargo{}, err
	}
	last, source, local := l.cache.Packed, l.repo.Hash("blob", inv.WithoutIgnored().Encode()), l.privateFiles(ctx, inv)
	setup, global := l.setup(inv, local), l.addGlobalExcludes(&inv, local)
	digest := func() (string, error) {
		stamp, err := l.gate.Stamp(nil)
		rules, _ := os.ReadFile(l.store.Path(state.Purged)) // most clones have none
		return short(fmt.Sprint(source, setup, global, stamp, string(rules), l.writer)), err
	}
	if now, err := digest(); err != nil {
		return cargo{}, err
	} else if now == last.Digest && len(l.opts.Allow) == 0 && l.gate.Has(last.ID) && disk.Exists(l.store.Path(state.StoredInventory)) {
		return cargo{packed: last}, nil
	}
	cleared, err := l.gate.Inventory(inv, last.ID)
	if err != nil {
		return cargo{}, err
	}
	setup.Held = cleared.Held
	p := parcel.Parcel{Inventory: cleared.Inventory, Setup: setup, LFS: cleared.LFS}
	worth, err := p.Pack(ctx, l.store, last.ID)
	if setup.Held = nil; err != nil {
		return cargo{}, err
	}
	host, _ := os.Hostname()
	c := cargo{inventory: p.Encode()}
	c.packed = packed{
		Parcel: wire.Parcel{ID: p.ID, Writer: l.writer, Machine: host, Person: l.user.Person, Holds: worth},
		Source: source, Cleared: l.repo.Hash("blob", c.inventory), Held: p.Held, Findings: cleared.Findings[:min(len(cleared.Findings), mostFindings)],
		Gated: len(cleared.Held) > 0,
	}
	c.Digest, err = digest()
	return c, err
}

func short(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// privateFiles returns those of each worktree, by its name.
func (l *link) privateFiles(ctx context.Context, inv inventory.Inventory) map[string]private.Set {
	sets := map[string]private.Set{}
	for _, w := range inv.Worktrees {
		if w.Name == l.store.Worktree() {
			sets[w.Name] = private.Last(l.store)
		} else if repo, err := git.Open(ctx, w.Root); err == nil { // it may have gone meanwhile
			sets[w.Name] = private.Last(refs.NewStore(repo))
		}
	}
	return sets
}

// addGlobalExcludes gives each repository of an inventory the patterns of the
// user's global excludes file that keep a file in it private, and returns them all.
func (l *link) addGlobalExcludes(inv *inventory.Inventory, local map[string]private.Set) (all []string) {
	var outer []string
	for _, w := range inv.Worktrees {
		paths := lists.Map(local[w.Name].Files, func(f private.File) string { return f.Path })
		paths = append(paths, lists.Map(local[w.Name].Passed, func(p private.Passed) string { return p.Path })...)
		for i, n := range slices.Backward(w.Nested) {
			var inner []string
			paths = slices.DeleteFunc(paths, func(path string) bool {
				name, within := strings.CutPrefix(path, n.Path+"/")
				if within {
					inner = append(inner, name)
				}
				return within
			})
			w.Nested[i].GlobalExcludes = inventory.GlobalExcludes(l.repo, l.settings, inner)
			all = append(all, w.Nested[i].GlobalExcludes...)
		}
		outer = append(outer, paths...)
	}
	inv.GlobalExcludes = inventory.GlobalExcludes(l.repo, l.settings, outer)
	return append(all, inv.GlobalExcludes...)
}

// setup describes this machine to one that resumes from it.
func (l *link) setup(inv inventory.Inventory, local map[string]private.Set) parcel.Setup {
	setup := parcel.Setup{Large: l.repo.IsPartial() || packedSize(l.repo) >= hugeHistory, Private: map[string][]string{}}
	emails := l.settings["user.email"]
	for _, s := range inv.Settings {
		if s.Key == "user.email" && len(emails) > 0 { // git lists the repository's own last
			emails = emails[:len(emails)-1]
		}
	}
	setup.Account = accountOf(emails)
	for _, w := range inv.Worktrees {
		paths := lists.Map(local[w.Name].Files, func(f private.File) string { return f.Path })
		if names := l.gate.PrivateNames(w, paths); len(names) > 0 {
			setup.Private[w.Name] = names
		}
	}
	for _, dir := range []string{l.store.Dir, config.GlobalDir()} {
		if dir != "" {
			added, _ := disk.ReadJSON[parcel.Setup](state.Agents.In(dir)) // only its list of agents is of use
			setup.Agents = append(setup.Agents, added.Agents...)
		}
	}
	return setup
}

// accountOf returns the person whom the values of user.email name, if any.
func accountOf(emails []string) identity.Person {
	if len(emails) == 0 {
		return ""
	}
	return identity.PersonOf("<" + emails[len(emails)-1] + ">")
}

// noteStored records that the destination holds the cargo.
func (l *link) noteStored(c cargo) error {
	if l.cache.Packed, l.cache.Parcels = c.packed, c.parcels(); c.inventory == nil {
		return nil
	}
	return disk.WriteCache(l.store.Path(state.StoredInventory), c.inventory)
}

// adoption is a parcel that this clone carries for a writer whose slot is gone.
type adoption struct {
	wire.Parcel
	Place string `json:"place"` // where its writer let it go unencrypted, if anywhere
}

func (l *link) fetchParcel(ctx context.Context, from wire.Peer, p wire.Parcel, resuming bool) error {
	want := wire.Want{Read: l.cache.Read, Supply: l.supplier(resuming), Cut: l.mayCut(ctx, resuming)}
	return l.ReceiveParcel(ctx, l.repo, from, p, want)
}

// adoptParcels takes in a peer's parcels, and reports whether its slot can go without loss.
func (l *link) adoptParcels(ctx context.Context, from wire.Peer) bool {
	file := stateFile(l.store, adoptedFile)
	all, err := disk.ReadJSON[[]adoption](file)
	for _, p := range from.Manifest.Parcels {
		if p.Holds == wire.Nothing || p.Writer == l.writer || p.Writer == from.Slot.Writer && from.Slot.ID == l.cache.Retired || err != nil {
			continue
		}
		if err = l.fetchParcel(ctx, from, p, false); err == nil {
			err = l.repo.UpdateRefs(ctx, git.RefUpdate{Name: AdoptedRefs + p.Writer, New: p.ID, Force: true})
		}
		adopted := adoption{Parcel: p}
		if adopted.Pack = ""; l.Key == nil {
			adopted.Place = l.cache.Address
		}
		if all = slices.DeleteFunc(all, func(a adoption) bool { return a.Writer == p.Writer }); err == nil {
			all = append(all, adopted)
			err = disk.WriteJSON(file, all)
		}
	}
	if err != nil {
		l.warnf("cannot take over the branches and stashes of '%s': %v", text.Line(from.Manifest.Machine), err)
	}
	return err == nil
}

// adopted returns the parcels that this slot carries for others. It lets go of those whose writers are back.
func (l *link) adopted(ctx context.Context, takenOver []wire.Peer) (parcels []wire.Parcel, err error) {
	file := stateFile(l.store, adoptedFile)
	all, err := disk.ReadJSON[[]adoption](file)
	if err != nil {
		return nil, err
	}
	var kept []adoption
	var back []git.RefUpdate
	for _, a := range all {
		if slices.ContainsFunc(l.listing.Slots, func(s wire.Slot) bool {
			return s.Writer == a.Writer && !slices.ContainsFunc(takenOver, func(p wire.Peer) bool { return p.Slot.ID == s.ID })
		}) {
			back = append(back, git.RefUpdate{Name: AdoptedRefs + a.Writer, Force: true})
			continue
		}
		if kept = append(kept, a); l.Key == nil && a.Place != l.cache.Address || !l.gate.Has(a.ID) {
			continue
		}
		if tainted, err := l.gate.HoldsPurged(a.ID); err != nil {
			return nil, err
		} else if tainted {
			l.warnf("the branches and stashes of '%s' hold what was purged, so they are only here, under %s", text.Line(a.Machine), AdoptedRefs+a.Writer)
		} else {
			parcels = append(parcels, a.Parcel)
		}
	}
	if len(back) > 0 {
		err = errors.Join(disk.WriteJSON(file, kept), l.repo.UpdateRefs(ctx, back...))
	}
	return parcels, err
}

// packedSize returns the bytes in the repository's packs.
func packedSize(repo *git.Repo) (size int64) {
	packs, _ := os.ReadDir(filepath.Join(repo.ObjectDir, "pack"))
	for _, pack := range packs {
		if info, err := pack.Info(); err == nil && strings.HasSuffix(pack.Name(), ".pack") {
			size += info.Size()
		}
	}
	return size
}
