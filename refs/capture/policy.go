package capture

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/exclude"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/rules"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/worktree"
	"github.com/git-checkpoint/git-checkpoint/refs/recognise"
	"github.com/git-checkpoint/git-checkpoint/refs/skips"
)

// Options say what a capture leaves out, and how it finds what changed.
type Options struct {
	Ignore    []string // the lines of .checkpointignore
	Generated []string // patterns of untracked dependencies and build output; nil for the built-in ones
	Secrets   []string // patterns of untracked secret files; nil for the built-in ones
	Own       []string // paths of our own settings, keys and data, which no rule brings in
	MaxFile   int64    // larger changed files are left out; 0 for no limit
	MaxTotal  int64    // the largest changed files are left out until the rest fit; 0 for no limit
	NoCache   bool     // let git look at every file, instead of the stat cache
	Monitor   Monitor  // nil without a watcher
	// Screen, if set, is asked once the files are captured. It may return nil.
	Screen func() (Screen, error)
	// Ours and Purged, if set, name files that are not to be kept as private ones: by path
	// in the worktree those that we wrote, and by full name those that hold a purged text.
	Ours, Purged func(string) bool
	// Saved, if set, is told of each save while the worktree is still locked, with
	// the checkpoint that holds it, which may be an earlier one.
	Saved func(*refs.Session, Taken, refs.Label, refs.Checkpoint)
}

// Screen returns what is to be saved in place of a snapshot.
type Screen func(context.Context, refs.Snapshot) (refs.Snapshot, error)

// policy holds our own rules on what is left out. Git's are asked of git.
type policy struct {
	chosen, generated, secrets rules.List
	excluded                   skips.Set
	own                        []string
	prefix                     string // of a nested repository, with a slash
}

func newPolicy(x *refs.Session, opts Options) (policy, error) {
	if opts.Generated == nil {
		opts.Generated = recognise.Generated()
	}
	if opts.Secrets == nil {
		opts.Secrets = recognise.Secrets()
	}
	fold := x.Config.Bool("core.ignorecase", false)
	p := policy{
		chosen: rules.Parse(opts.Ignore, fold), generated: rules.Parse(opts.Generated, fold),
		secrets: rules.Parse(opts.Secrets, true), excluded: skips.Set{}, own: opts.Own,
	}
	paths, err := exclude.Paths(x.Store)
	for _, name := range paths {
		p.excluded[name] = refs.ReasonExcluded
	}
	return p, err
}

// excludes reports whether a path is ruled out, tracked or not.
func (p policy) excludes(name string, isDir bool) bool {
	return p.barred(p.prefix+name) || p.chosen.Match(p.prefix+name, isDir) == rules.Exclude
}

// barred reports whether a path is purged or our own. On some disks, another
// case leads to the same file.
func (p policy) barred(full string) bool {
	return p.excluded.Reason(full) != "" ||
		slices.ContainsFunc(p.own, func(own string) bool { return worktree.Within(strings.ToLower(full), strings.ToLower(own)) })
}

// untracked says why an untracked path is left out by its name, or "" if it is
// not. Spared names the folders whose own names make nothing in them a secret.
func (p policy) untracked(name string, isDir, ignored bool, spared func(string) bool) refs.Reason {
	switch {
	case strings.HasPrefix(path.Base(name), disk.TempPrefix), ignored && !p.bringsIn(name, isDir):
		return refs.ReasonIgnored
	case p.excludes(name, isDir):
		return refs.ReasonExcluded
	}
	// Bringing a folder in does not bring in its secrets.
	for ; name != "." && !spared(name) && p.chosen.MatchItself(p.prefix+name, isDir) != rules.Include; name, isDir = path.Dir(name), true {
		if p.secrets.MatchItself(name, isDir) == rules.Exclude {
			return refs.ReasonSecret
		}
	}
	return ""
}

// bringsIn reports whether a ! pattern names the path, or a folder above it.
func (p policy) bringsIn(name string, isDir bool) bool {
	return p.chosen.Match(p.prefix+name, isDir) == rules.Include
}

// LeftOut returns those of the files that a save would leave out by name now, if
// they were untracked: by git's rules, .checkpointignore or a purge.
func LeftOut(ctx context.Context, s *refs.Store, opts Options, files []string) (left []refs.Skip, err error) {
	err = s.Within(ctx, func(x *refs.Session) error {
		p, err := newPolicy(x, opts)
		if err != nil {
			return err
		}
		ignored, err := worktree.Ignored(x.Ctx, x.Git, files)
		for _, name := range files {
			reason := p.untracked(name, false, ignored[name], func(string) bool { return true })
			if reason == refs.ReasonIgnored || reason == refs.ReasonExcluded {
				left = append(left, refs.Skip{Path: name, Reason: reason})
			}
		}
		return err
	})
	return left, err
}

// Excludes returns a test of whether the user has ruled a file out of
// checkpoints, tracked or not: by .checkpointignore or a purge.
func Excludes(ctx context.Context, s *refs.Store, opts Options) (excludes func(file string) bool, err error) {
	err = s.Within(ctx, func(x *refs.Session) error {
		p, err := newPolicy(x, opts)
		excludes = func(file string) bool { return p.excludes(file, false) }
		return err
	})
	return excludes, err
}
