package remote

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/purge"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/wire"
)

// localState is all of this clone that travels.
type localState struct {
	refs           []git.Ref // newest first
	live           map[git.ID]bool
	notes, ledger  git.ID
	context, rules []byte
	contextErr     error // why there is no context
	lineage        lineage
	digest         string // changes when any of the above does
}

func readLocal(ctx context.Context, w *workspace.Workspace) (localState, error) {
	s := w.Store()
	local := localState{live: map[git.ID]bool{}, lineage: readLineage(s)}
	var err error
	// Checkpoints first: a save in between then adds a note, never a checkpoint without one.
	if local.refs, err = s.Refs(ctx); err != nil {
		return local, err
	}
	notes, err := s.Git.Refs(ctx, refs.ContextNotes, refs.LedgerNotes)
	if err != nil {
		return local, err
	}
	for _, ref := range notes {
		switch ref.Name {
		case refs.ContextNotes:
			local.notes = ref.ID
		case refs.LedgerNotes:
			local.ledger = ref.ID
		}
	}
	if local.rules, err = purge.Rules(w); err != nil {
		return local, err
	}
	known, err := w.Context(ctx)
	if local.contextErr = err; err == nil {
		local.context = travelling(known)
	}
	sum := sha256.New()
	for _, ref := range local.refs {
		local.live[ref.ID] = true
		sum.Write([]byte(ref.ID))
	}
	_, _ = fmt.Fprintf(sum, "%s %s %q %q %v", local.notes, local.ledger, local.context, local.rules, stepIDs(local.lineage.all()))
	local.digest = hex.EncodeToString(sum.Sum(nil))
	return local, nil
}

// travelling returns a context as it is published: an empty one is left out.
func travelling(c *memory.Context) []byte {
	if data := c.Marshal(); !slices.Equal(data, new(memory.Context).Marshal()) {
		return data
	}
	return nil
}

func (s localState) isEmpty() bool {
	return len(s.refs) == 0 && s.ledger == "" && len(s.context) == 0 && len(s.rules) == 0
}

// recentPoints is how many checkpoints a manifest describes, beside each worktree's last.
const recentPoints = 10

// describe gathers what is published with the checkpoints.
func (l *link) describe(ctx context.Context, local localState, sending []git.Ref, peers []peer) (wire.Outgoing, error) {
	host, _ := os.Hostname()
	out := wire.Outgoing{
		Manifest: wire.Manifest{
			Version: wire.Version, Project: l.project, Name: folderName(l.repo), Origin: originOf(l.repo, l.settings),
			Format: wire.ObjectFormat(l.repo), Writer: l.writer, Machine: host, Time: time.Now().UTC().Truncate(time.Second),
			Points: []wire.Point{}, Steps: local.lineage.steps(l.writer),
		},
		Checkpoints: sending, Sides: map[git.ID][]git.ID{}, Notes: local.notes, Ledger: local.ledger,
		Context: local.context, Rules: local.rules, Identity: l.settings.Identity(),
	}
	checkpoints, err := l.store.Read(ctx, l.worthReading(sending)...)
	if err != nil {
		return out, err
	}
	var withExtra []git.ID
	tipped := map[line]bool{}
	for _, cp := range checkpoints {
		at := line{cp.Writer, cp.Worktree}
		tip := !tipped[at]
		if cp.Kind == refs.KindSafety || !tip && len(out.Manifest.Points) >= recentPoints {
			continue
		}
		tipped[at] = true
		point, err := l.point(ctx, cp)
		if err != nil {
			return out, err
		}
		if steps := l.journal.Inherited[at.String()]; tip && cp.Writer != l.writer && len(steps) > 0 {
			out.Manifest.Steps[at.String()] = steps
		}
		point.Tip = tip
		out.Manifest.Points = append(out.Manifest.Points, point)
		if cp.Extra != "" {
			withExtra = append(withExtra, cp.ID)
		}
	}
	if len(withExtra) > 0 {
		for _, p := range peers {
			withExtra = append(withExtra, p.Checkpoints[:min(len(p.Checkpoints), 2)]...)
		}
	}
	lineages, err := l.repo.Lineages(ctx, withExtra)
	for id, lineage := range lineages {
		if n := len(lineage.Parents); n > 0 {
			out.Sides[id] = lineage.Parents[n-1:]
		}
	}
	return out, err
}

// worthReading returns those of the checkpoints that can be among the points,
// so that a push does not read a long history each time.
func (l *link) worthReading(sending []git.Ref) []git.ID {
	known := map[git.ID]bool{}
	for _, id := range l.journal.Own.Checkpoints {
		known[id] = true
	}
	for _, point := range l.journal.Points {
		if point.Tip && !slices.ContainsFunc(sending, func(ref git.Ref) bool { return ref.ID == point.ID }) {
			clear(known) // its worktree's last may now be any of them
		}
		delete(known, point.ID)
	}
	var ids []git.ID
	for i, ref := range sending {
		if i == 0 || !known[ref.ID] || l.journal.Points == nil {
			ids = append(ids, ref.ID)
		}
	}
	return ids
}

func (l *link) point(ctx context.Context, cp refs.Checkpoint) (wire.Point, error) {
	if i := slices.IndexFunc(l.journal.Points, func(p wire.Point) bool { return p.ID == cp.ID }); i >= 0 {
		return l.journal.Points[i], nil
	}
	point := pointOf(cp)
	if known, err := l.w.ContextAt(ctx, cp); err == nil {
		point.Goal = text.Shorten(text.Line(known.Intent), 120)
	}
	if l.settings.Get("branch."+cp.Branch+".remote") == "origin" {
		point.Upstream = l.settings.Get("branch." + cp.Branch + ".merge")
		if tracked, _ := l.repo.Resolve(ctx, trackingRef(point.Upstream)); tracked == cp.Base {
			point.Pushed = tracked
		} else {
			point.Pushed, _ = l.repo.MergeBase(ctx, tracked, cp.Base) // it only spares a fetch
		}
	}
	if cp.Base == "" || cp.Index != "" || cp.Extra != "" {
		return point, nil
	}
	tree, err := l.repo.Resolve(ctx, string(cp.Base)+"^{tree}")
	if err != nil || tree != cp.Tree {
		return point, err
	}
	unpushed, _, err := l.repo.Commits(ctx, git.Span{Tips: []git.ID{cp.Base}}, "origin", 1)
	point.Idle = len(unpushed) == 0
	return point, err
}

func trackingRef(upstream string) string {
	return "refs/remotes/origin/" + strings.TrimPrefix(upstream, "refs/heads/")
}

func pointOf(cp refs.Checkpoint) wire.Point {
	return wire.Point{
		ID: cp.ID, Time: cp.Time, Kind: string(cp.Kind), Message: text.Shorten(text.Line(cp.Message), 120), Branch: cp.Branch,
		Writer: cp.Writer, Worktree: cp.Worktree, Machine: cp.Machine, Work: workOf(cp.Snapshot),
	}
}

// workOf is equal for snapshots of the same files, staging and HEAD.
func workOf(s refs.Snapshot) string {
	sum := sha256.Sum256([]byte(strings.Join([]string{string(s.Tree), string(s.Index), string(s.Extra), string(s.Base), s.Branch}, " ")))
	return hex.EncodeToString(sum[:8])
}
