// Package gate decides what may leave this machine. Every way out asks it: a sync
// sends the cleared copies that it makes, and what cannot do that is refused.
//
// It reads all that origin is not known to have, and remembers its verdicts, so
// that each push reads only what is new.
//
// Of its names, only [Finding] and [Kind] with their constants are stable API.
package gate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact"
	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
)

// Exit describes a way out.
type Exit struct {
	// Destination is the address for which what is allowed is remembered. It is ""
	// for a way that is taken once.
	Destination string
	Encrypted   bool     // so only files that are or were ignored stay here
	Allow       []string // the findings to let go: by their Name, a folder above it, or as <id>:<path>
	// Present, if set, is all that leaves, and stands in for the worktree's files.
	Present refs.Checkpoint
}

// Gate judges for one way out. It is not safe for concurrent use.
type Gate struct {
	ctx      context.Context
	store    *refs.Store
	repo     *git.Repo
	reader   *git.Reader
	exit     Exit
	redactor *redact.Redactor
	rules    string // the digest of all that a verdict on content depends on
	capture  capture.Options
	prefix   string // of the paths in a nested repository that is being judged

	cache        *cache
	allowances   *allowances
	secretName   func(path string) bool
	settingsName func(path string) bool
	origin       func() ([]git.Ref, error)
	keptLocal    func() (map[string]bool, error)
	ledger       func() (map[git.ID]memory.Record, error)
	ruled        func() private.Ruled
	stillIgnored func() (map[string]bool, error) // among ruled
	listings     map[git.ID]map[git.ID]bool      // the blobs of commits
}

// Open returns a gate, which must be closed.
func Open(ctx context.Context, w *workspace.Workspace, exit Exit) (*Gate, error) {
	saving, err := w.CaptureOptions()
	if err != nil {
		return nil, err
	}
	store := w.Store()
	var roots []string // every worktree's checkpoints leave, so each one's .env files count
	if disk.Exists(filepath.Join(store.Git.CommonDir, "worktrees")) {
		if roots, err = store.Git.WorktreeRoots(ctx); err != nil {
			return nil, err
		}
	}
	g := &Gate{
		ctx: ctx, store: store, repo: store.Git, exit: exit, capture: saving, secretName: saving.SecretNames(),
		redactor: redact.ForStore(store, w.Config().Redact.Patterns, roots...), cache: readCache(store.Dir), allowances: readAllowances(store.Dir, exit),
		listings: map[git.ID]map[git.ID]bool{}, settingsName: saving.SettingsName,
	}
	// A partial clone downloads what it lacks, as it would to send it.
	g.reader = g.repo.Online().With("GIT_TERMINAL_PROMPT=0").NewReader(ctx)
	g.rules = digest(append([]string{g.redactor.Digest()}, saving.Secrets...)...)
	g.origin = sync.OnceValues(func() ([]git.Ref, error) { return g.repo.Refs(ctx, git.OriginRefs) })
	g.ledger = sync.OnceValues(func() (map[git.ID]memory.Record, error) { return w.Ledger(ctx) })
	g.ruled = sync.OnceValue(func() private.Ruled { return private.ReadRuled(store) })
	g.stillIgnored = sync.OnceValues(func() (map[string]bool, error) { return g.ruled().Ignored(ctx, store.Git) })
	g.keptLocal = sync.OnceValues(g.readKeptLocal)
	if len(exit.Allow) > 0 {
		if err := g.takeAllowed(w); err != nil {
			g.reader.Close()
			return nil, err
		}
	}
	return g, nil
}

// Close stores what the gate has learned and what was allowed.
func (g *Gate) Close() error {
	err := g.redactor.Remember()
	if err == nil { // a cached verdict would keep the values from being met again
		g.cache.write(g.reader)
	}
	g.reader.Close()
	return errors.Join(err, g.allowances.write())
}

// Leaving is what is to go out as it is.
type Leaving struct {
	Checkpoints []refs.Checkpoint
	Commits     []git.ID  // with their history
	Notes       []git.Ref // of ours
}

// Check returns the findings that are not allowed. It is for the ways out that
// cannot send a cleared copy.
func Check(ctx context.Context, w *workspace.Workspace, exit Exit, leaving Leaving) (findings []Finding, err error) {
	g, err := Open(ctx, w, exit)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, g.Close()) }()
	verdicts, err := g.Judge(leaving.Checkpoints)
	if err != nil {
		return nil, err
	}
	for _, v := range verdicts {
		findings = append(findings, v.Findings...)
		if f := (Finding{Kind: InText, Commit: v.Checkpoint.ID}); v.reworded && !g.allowances.cover(f, "") {
			findings = append(findings, f)
		}
	}
	past, err := g.readHistory(leaving.Commits)
	if err != nil {
		return nil, err
	}
	findings = append(findings, lists.FlatMap(leaving.Commits, past.findings)...)
	for _, ref := range leaving.Notes {
		_, changed, err := g.Notes(ref)
		if err != nil {
			return nil, err
		}
		if f := (Finding{Kind: InText, Path: ref.Name}); changed && !g.allowances.cover(f, "") {
			findings = append(findings, f)
		}
	}
	return g.Remaining(findings), nil
}

// Stamp changes whenever the verdict could change on checkpoints that had these
// findings.
func (g *Gate) Stamp(findings []Finding) (string, error) {
	tips, err := g.origin()
	if err != nil {
		return "", err
	}
	parts := slices.Concat([]string{g.rules}, g.allowances.given, g.capture.Ignore, lists.Map(git.IDs(tips), git.ID.String))
	var paths []string
	for _, f := range findings {
		if f.Kind.ByRule() {
			paths = append(paths, f.Path)
		}
	}
	ignored, err := g.leftOut(g.capture.Ignore, lists.Sorted(paths))
	for _, path := range paths {
		if ignored[path] {
			parts = append(parts, path)
		}
	}
	return digest(slices.Compact(parts)...), err
}
