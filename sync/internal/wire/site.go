// Package wire moves one writer's work to and from a destination, as refs or as
// packs. docs/format-sync.md specifies both forms.
package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/store"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/vault"
)

var errDamaged = errors.New("damaged")

// IsLost reports whether err is of a stored file that is missing, or is not as it was written.
func IsLost(err error) bool { return errors.Is(err, errDamaged) || errors.Is(err, store.ErrMissing) }

const (
	statePrefix    = "refs/notes/checkpoints-sync/"
	manifestSuffix = ".json"
)

// Site is a destination, with the key that opens it.
type Site struct {
	Store    store.Store
	Key      *vault.Key // nil when it is not encrypted
	Scratch  string     // a folder for temporary files
	Progress io.Writer  // may be nil
}

// Git returns the destination as a git remote, or nil if it is none.
func (s *Site) Git() *store.Git {
	g, _ := s.Store.(*store.Git)
	return g
}

// Slot is where one writer's work on one project stands.
type Slot struct {
	ID     string // changes whenever its content does
	Folder string
	Writer string // empty for refs that were pushed by hand
	File   string // as packs: the manifest
	State  git.ID // as refs: the state commit
}

// Listing is what a destination held at one moment.
type Listing struct {
	Slots []Slot
	Files map[string]string // their stamps
}

// Has reports whether the slot is there, with the same content.
func (l Listing) Has(slot string) bool {
	return slices.ContainsFunc(l.Slots, func(s Slot) bool { return s.ID == slot })
}

// List reads what is there of one project, or of all for "", in one round trip.
func (s *Site) List(ctx context.Context, project string) (Listing, error) {
	folder := ""
	if project != "" {
		folder = s.Key.Folder(project)
	}
	files, err := s.Store.List(ctx, folder)
	if err != nil {
		return Listing{}, err
	}
	return s.Narrow(Listing{Files: files}, project), nil
}

// Narrow returns what a listing shows, under the site's present key, of one
// project, or of all for "".
func (s *Site) Narrow(all Listing, project string) Listing {
	l := Listing{Files: map[string]string{}}
	within := func(folder string) bool { return project == "" || folder == s.Key.Folder(project) }
	for name, stamp := range all.Files {
		folder, file := path.Split(name)
		if folder = strings.TrimSuffix(folder, "/"); !within(folder) {
			continue
		}
		l.Files[name] = stamp
		if stem, ok := strings.CutSuffix(file, manifestSuffix+s.Key.Suffix()); ok && IsName(folder) && IsName(stem) {
			l.Slots = append(l.Slots, Slot{ID: name, Folder: folder, Writer: writerOf(name), File: name})
		}
	}
	if g := s.Git(); g != nil && s.Key == nil {
		for ref, id := range g.Refs {
			rest, ours := strings.CutPrefix(ref, statePrefix)
			if folder, writer, _ := strings.Cut(rest, "/"); ours && within(folder) && IsName(folder) && IsName(writer) {
				l.Slots = append(l.Slots, refSlot(folder, writer, id))
			}
		}
	}
	slices.SortFunc(l.Slots, func(a, b Slot) int { return cmp.Compare(a.ID, b.ID) })
	return l
}

func refSlot(folder, writer string, state git.ID) Slot {
	return Slot{ID: folder + "/" + writer + "@" + string(state), Folder: folder, Writer: writer, State: state}
}

// writerOf returns the writer whose id starts a file's name.
func writerOf(file string) string {
	writer, _, _ := strings.Cut(path.Base(file), "-")
	return writer
}

// Peer is a slot that has been read.
type Peer struct {
	Slot     Slot     `json:"slot"`
	Manifest Manifest `json:"manifest"`
	// These are known once its work has been received.
	Checkpoints []git.ID `json:"checkpoints,omitempty"`
	Carrier     git.ID   `json:"carrier,omitempty"`
}

// Read returns the manifests of slots, and fetches nothing else into any
// repository of the user's. It tells unreadable of each that it passes over.
func (s *Site) Read(ctx context.Context, slots []Slot, unreadable func(Slot, error)) ([]Peer, error) {
	var peers []Peer
	keep := func(slot Slot, r io.Reader, err error) {
		var m Manifest
		if err == nil {
			m, err = parseManifest(r)
		} else {
			err = fmt.Errorf("is %w: %w", errDamaged, err)
		}
		if err == nil && (s.Key.Folder(m.Project) != slot.Folder || m.Writer != slot.Writer) {
			err = fmt.Errorf("is %w: it belongs elsewhere", errDamaged)
		}
		if err != nil {
			unreadable(slot, fmt.Errorf("the manifest '%s' %w", slot.ID, err))
			return
		}
		peers = append(peers, Peer{Slot: slot, Manifest: m})
	}
	var files []string
	var states []git.ID
	byFile := map[string]Slot{}
	for _, slot := range slots {
		if slot.File != "" {
			files, byFile[slot.File] = append(files, slot.File), slot
		} else {
			states = append(states, slot.State)
		}
	}
	err := s.Store.Download(ctx, files, func(name string, content io.Reader) error {
		opened, err := s.Key.Open(content)
		keep(byFile[name], opened, err)
		return nil
	})
	if err != nil || len(states) == 0 {
		return peers, err
	}
	scratch, err := s.Git().Scratch(ctx)
	if err == nil {
		err = scratch.Fetch(ctx, s.Git().Remote, states, nil)
	}
	if err != nil {
		return peers, err
	}
	objects := scratch.NewReader(ctx)
	defer objects.Close()
	for _, slot := range slots {
		if slot.File == "" {
			data, err := objects.Read(string(slot.State) + ":" + manifestFile)
			keep(slot, bytes.NewReader(data), err)
		}
	}
	return peers, nil
}

// ByHand is the project of checkpoints that were pushed with plain git.
const ByHand = "by-hand"

// HandPushed describes the checkpoints that were pushed with plain git, from
// their names alone. It has no points if there are none.
func (s *Site) HandPushed() Peer {
	peer := Peer{Manifest: Manifest{Project: ByHand}}
	g := s.Git()
	if g == nil {
		return peer
	}
	peer.Manifest.Format = g.Format()
	for ref, id := range g.Refs {
		name, below := strings.CutPrefix(ref, refs.Prefix)
		if when, ours := refs.ParseName(name); ours && below {
			peer.Manifest.Points = append(peer.Manifest.Points, Point{ID: id, Time: when})
		}
	}
	slices.SortFunc(peer.Manifest.Points, func(a, b Point) int { return b.Time.Compare(a.Time) })
	return peer
}

func (s *Site) progressf(format string, args ...any) {
	if s.Progress != nil {
		_, _ = fmt.Fprintf(s.Progress, format+"\r", args...)
	}
}
