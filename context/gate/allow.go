package gate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/inventory"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

// scope says which secrets in a file its path lets go, among those that are being met.
type scope int

const (
	noSecrets scope = iota // they may be ones that the file has lost, and that nobody was shown
	ownFiles               // those of a checkpoint's own files, which are the present ones
	otherWork              // those in the files that have no present one
)

// allowances are the findings that the user has let go to one destination.
type allowances struct {
	file  string
	exit  Exit
	given []string // digests, sorted
	grown bool

	scope   scope
	present map[string]bool    // the paths that hold a secret now
	used    map[string]bool    // those of exit.Allow that named a finding
	passed  map[string]Finding // by digest, those in a named path that it did not let go
}

func readAllowances(stateDir string, exit Exit) *allowances {
	a := &allowances{exit: exit, present: map[string]bool{}, used: map[string]bool{}, passed: map[string]Finding{}}
	if exit.Destination != "" {
		a.file = filepath.Join(state.Allowed.In(stateDir), digest(exit.Destination)+".json")
		a.given, _ = disk.ReadJSON[[]string](a.file) // if it is lost, they are findings again
	}
	return a
}

// cover reports whether a finding may go, and remembers one that is allowed now.
// It was met in that checkpoint, if in any.
func (a *allowances) cover(f Finding, checkpoint git.ID) bool {
	key, version := digest(string(f.Kind), f.Name(), f.fingerprint), cmp.Or(f.Commit, checkpoint)
	at, given := slices.BinarySearch(a.given, key)
	for _, name := range a.exit.Allow {
		id, path, _ := strings.Cut(name, ":")
		exact := path == f.Path && abbreviates(id, version)
		if !exact && !isUnder(f.Path, name) {
			continue
		}
		if a.used[name] = true; exact || a.pathLets(name, f) {
			if delete(a.passed, key); !given {
				a.given, a.grown, given = slices.Insert(a.given, at, key), true, true
			}
		} else if !given && a.scope == noSecrets && a.passed[key].version == "" {
			f.version = version
			a.passed[key] = f
		}
	}
	return given
}

// pathLets reports whether the name of a finding's file, or of a folder above it, is a yes for it.
func (a *allowances) pathLets(name string, f Finding) bool {
	switch {
	case f.Kind != Secret && f.Kind != SecretFile && (f.Kind != SecretName || name == f.Path):
		return true // it is about the path, whatever that holds
	case a.scope == ownFiles && f.Commit == "":
		a.present[f.Path] = true
		return true
	}
	return a.scope == otherWork && !a.present[f.Path]
}

func abbreviates(short string, id git.ID) bool {
	return len(short) >= 4 && strings.HasPrefix(string(id), short)
}

func isUnder(path, name string) bool {
	return name == "." || name == path || strings.HasPrefix(path, name+"/")
}

// takeAllowed meets the findings that exit.Allow stands for before any other, so that a
// key which is allowed goes in every version that holds it. A path stands for the file's
// present secrets. If it has none, it stands for those in the other work that status
// counts: staging, branches, stashes, other worktrees and kept checkpoints.
func (g *Gate) takeAllowed(w *workspace.Workspace) (err error) {
	a, now := g.allowances, g.exit.Present
	if now.Tree == "" {
		if now.Snapshot, err = w.Capture(g.ctx); err != nil {
			return err
		}
	}
	other, named, err := g.otherCheckpoints()
	if err != nil {
		return err
	}
	judge := func(s scope, checkpoints ...refs.Checkpoint) error {
		a.scope = s
		_, err := g.Judge(checkpoints)
		return err
	}
	files := now
	files.Index = files.Tree // staging may hold a key that the file has lost
	err = errors.Join(judge(ownFiles, files), judge(otherWork, append(other, now)...))
	if err == nil && g.exit.Destination != "" { // no other way out takes branches and stashes
		var inv inventory.Inventory
		if inv, err = inventory.Read(g.ctx, g.repo); err == nil {
			_, err = g.Inventory(inv, "")
		}
	}
	return errors.Join(err, judge(noSecrets, named...))
}

// otherCheckpoints returns those that are kept or another worktree's last, and those that exit.Allow names by id.
func (g *Gate) otherCheckpoints() (other, named []refs.Checkpoint, err error) {
	all, err := g.store.All(g.ctx)
	if err != nil || g.exit.Present.Tree != "" {
		return nil, nil, err
	}
	ledger, err := g.ledger()
	here, seen := g.store.Here(), map[[2]string]bool{}
	for _, cp := range all {
		line := [2]string{cp.Clone(), cp.Worktree}
		last := !seen[line] && cp.Kind != refs.KindSafety
		if seen[line] = seen[line] || last; last && !here(cp) || ledger[cp.ID].Kept {
			other = append(other, cp)
		}
		if slices.ContainsFunc(g.exit.Allow, func(name string) bool { id, _, _ := strings.Cut(name, ":"); return abbreviates(id, cp.ID) }) {
			named = append(named, cp)
		}
	}
	return other, named, err
}

// Remaining returns findings as they are to be shown. In a path that was allowed,
// each one that stays names the commit or checkpoint by which it can go.
func (g *Gate) Remaining(findings []Finding) []Finding {
	passed := slices.Collect(maps.Values(g.allowances.passed))
	findings = slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return slices.ContainsFunc(passed, func(p Finding) bool { return p.Name() == f.Name() })
	})
	return Distinct(append(findings, passed...))
}

func (a *allowances) write() error {
	if !a.grown || a.file == "" {
		return nil
	}
	if err := disk.WriteJSON(a.file, a.given); err != nil {
		return fmt.Errorf("cannot record what was allowed: %w", err)
	}
	return nil
}

// Unused returns those of the names to allow that have led to no finding.
func (g *Gate) Unused() []string {
	return slices.DeleteFunc(slices.Clone(g.exit.Allow), func(name string) bool { return g.allowances.used[name] })
}
