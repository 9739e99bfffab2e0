package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// A state commit is a notes commit with the checkpoints' contexts, and these beside them.
const (
	listFile     = "checkpoints"
	contextFile  = "context.yaml"
	ledgerTree   = "ledger"
	manifestFile = "manifest.json" // as refs only
	rulesFile    = "purged"
)

// Outgoing is all that a writer publishes.
type Outgoing struct {
	Manifest    Manifest
	Checkpoints []git.Ref // newest first
	// Sides has, for a checkpoint, its parents that hold files of their own.
	Sides          map[git.ID][]git.ID
	Notes, Ledger  git.ID // notes commits
	Context, Rules []byte
	Identity       string // of the commits that carry them
}

// Receipt is a writer's record of what it last published.
type Receipt struct {
	Slot        Slot     `json:"slot"`
	Checkpoints []git.ID `json:"checkpoints"`

	Refs  map[string]git.ID `json:"refs,omitempty"`  // beside the state's
	Depth int               `json:"depth,omitempty"` // how many state commits are chained

	Packs  []Pack            `json:"packs,omitempty"`
	Placed map[git.ID]string `json:"placed,omitempty"` // the last pack that each checkpoint needs
	Stamps map[string]string `json:"stamps,omitempty"` // of each file, when it was last known to be whole
}

func writeState(ctx context.Context, repo *git.Repo, out Outgoing, manifest []byte, parents ...git.ID) (git.ID, error) {
	entries, err := repo.TopEntries(ctx, out.Notes)
	if err != nil {
		return "", err
	}
	entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return strings.Trim(e.Path, "0123456789abcdef") != "" })
	if out.Ledger != "" {
		tree, err := repo.Resolve(ctx, string(out.Ledger)+"^{tree}")
		if err != nil {
			return "", err
		}
		entries = append(entries, git.Entry{Path: ledgerTree, Mode: git.ModeTree, ID: tree})
	}
	var list []byte
	for _, ref := range out.Checkpoints {
		list = fmt.Appendln(list, ref.ID, ref.Name)
	}
	for name, content := range map[string][]byte{listFile: list, contextFile: out.Context, manifestFile: manifest, rulesFile: out.Rules} {
		if len(content) == 0 && name != listFile {
			continue
		}
		blob, err := repo.WriteObject(ctx, "blob", bytes.NewReader(content))
		if err != nil {
			return "", err
		}
		entries = append(entries, git.Entry{Path: name, Mode: git.ModeFile, ID: blob})
	}
	tree, err := repo.MakeTree(ctx, entries)
	if err != nil {
		return "", err
	}
	return repo.MakeCommit(ctx, tree, parents, out.Identity, time.Now(), "git-checkpoint: one machine's state")
}

// Delivery is a peer's work, whose objects are now in the repository.
type Delivery struct {
	Peer           Peer
	Whole          []git.ID // those of the wanted checkpoints that can be given a ref
	Waiting        int      // how many others rest on history that is not here
	Notes, Ledger  string   // revisions of notes trees; may be empty
	Context, Rules []byte
}

// readState reads a state commit, and returns the manifest in it if there is one.
func readState(ctx context.Context, repo *git.Repo, state git.ID, peer Peer) (Delivery, []byte, error) {
	objects := repo.NewReader(ctx)
	defer objects.Close()
	d := Delivery{Peer: peer, Notes: string(state), Ledger: string(state) + ":" + ledgerTree}
	var list, manifest []byte
	for name, into := range map[string]*[]byte{listFile: &list, contextFile: &d.Context, manifestFile: &manifest, rulesFile: &d.Rules} {
		content, err := objects.Read(string(state) + ":" + name)
		if err != nil && (name == listFile || !errors.Is(err, git.ErrMissing)) {
			return Delivery{}, nil, fmt.Errorf("the state of '%s' is %w: %w", peer.Slot.ID, ErrDamaged, err)
		}
		*into = content
	}
	d.Peer.Checkpoints = nil
	for line := range strings.Lines(string(list)) {
		if id, _, _ := strings.Cut(line, " "); isID(git.ID(id)) {
			d.Peer.Checkpoints = append(d.Peer.Checkpoints, git.ID(id))
		}
	}
	return d, manifest, nil
}

// Want says what to receive, and what may be done to get it.
type Want struct {
	Only git.ID            // one of the peer's points; empty for all its checkpoints
	Skip func(git.ID) bool // checkpoints that are here already or were dropped

	Known []git.ID        // as refs: states and carriers received before
	Read  map[string]bool // as packs: those read before; it gains those read now
	// Supply tries to get base commits, with their history, from origin. It may be nil.
	Supply func(ctx context.Context, bases []git.ID, oldest time.Time)
	// Cut allows a base without its history to become a shallow boundary.
	Cut bool
}

// Receive brings a peer's objects into the repository, and moves no ref. Only
// a peer that is packed or was pushed by hand needs its Manifest.
func (s *Site) Receive(ctx context.Context, repo *git.Repo, peer Peer, want Want) (Delivery, error) {
	if format := peer.Manifest.Format; format != "" && format != ObjectFormat(repo) {
		return Delivery{}, fmt.Errorf("its checkpoints have %s ids, and this repository has %s ids", format, ObjectFormat(repo))
	}
	switch {
	case peer.Slot.File != "":
		return s.receivePacks(ctx, repo, peer, want)
	case peer.Slot.State != "":
		return s.receiveRefs(ctx, repo, peer, want)
	}
	return s.receiveByHand(ctx, repo, peer, want)
}

// check sorts the wanted checkpoints into whole and waiting ones.
func (d *Delivery) check(ctx context.Context, repo *git.Repo, want Want) (err error) {
	wanted := slices.DeleteFunc(slices.Clone(d.Peer.Checkpoints), func(id git.ID) bool {
		return want.Only != "" && id != want.Only || want.Skip != nil && want.Skip(id)
	})
	d.Whole, err = repo.Connected(ctx, wanted)
	d.Waiting = len(wanted) - len(d.Whole)
	return err
}
