package gate

import (
	"maps"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/internal/blank"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/scrub"
)

// removal is what must be taken out of one version of a file.
type removal struct {
	spans []blank.Span
	whole bool
	why   refs.Reason // of a whole file; "" if even its name must stay here
}

// review gathers the findings in one commit or checkpoint.
type review struct {
	*Gate
	commit     git.ID // that is being read; "" for a checkpoint's own files
	checkpoint git.ID // if it is one that is being read
	findings   []Finding
	removals   map[scrub.Version]removal
	raised     bool // there was a finding, if only one that is allowed
}

// raise reports whether a finding stands, and if so notes it.
func (r *review) raise(f Finding) bool {
	if f.Commit, r.raised = r.commit, true; f.Path != "" {
		f.Path = r.prefix + f.Path
	}
	if r.allowances.cover(f, r.checkpoint) {
		return false
	}
	r.findings = append(r.findings, f)
	return true
}

func (r *review) remove(file scrub.Version, what removal) {
	r.removals = lists.Writable(r.removals)
	if old := r.removals[file]; !old.whole || what.whole && what.why == "" {
		r.removals[file] = what
	}
}

// against is what some changes are told against. All that it holds leaves in any
// case, or is judged by itself.
type against struct {
	commits []git.ID
	changes []git.Change
}

// files reads the changes that lead from the commits to a tree.
func (r *review) files(from against) error {
	r.names(from.changes)
	for _, change := range from.changes {
		if change.New == "" || change.New == change.Old || change.NewMode == git.ModeGitlink {
			continue
		}
		file := scrub.Version{Path: change.Path, ID: change.New}
		err := r.file(change.Path, file, from)
		if err == nil && change.NewMode.IsFile() {
			err = r.secretFile(change.Path, file, from)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// file reads one version of the file that the user knows as path.
func (r *review) file(path string, file scrub.Version, from against) error {
	v, err := r.scan(path, file.ID, r.commit != "")
	if err != nil || len(v.Secrets) == 0 {
		return err
	}
	named := r.secretName(path) || r.settingsName(path)
	strict := named
	if !named && r.commit == "" && slices.ContainsFunc(v.Secrets, func(s spot) bool { return !s.Certain }) {
		local, err := r.keptLocal()
		if err != nil {
			return err
		}
		strict = local[path]
	}
	if !strict && !slices.ContainsFunc(v.Secrets, func(s spot) bool { return s.Certain }) {
		return nil
	}
	if has, err := r.hasBlob(from.commits, file.ID); has || err != nil {
		return err
	}
	public, err := r.public(path, from)
	if err != nil {
		return err
	}
	var spans []blank.Span
	for i, s := range v.Secrets {
		if !s.Certain && !strict || public[s.Fingerprint] {
			continue
		}
		if !s.Certain && !named { // it stays a finding when the file's mark is taken off
			v.Secrets[i].Certain, r.cache.dirty = true, true
		}
		if r.raise(Finding{Kind: Secret, Path: path, Line: s.Line, Rule: s.Rule, fingerprint: s.Fingerprint}) {
			spans = append(spans, s.Span)
		}
	}
	if len(spans) > 0 {
		r.remove(file, removal{spans: spans, whole: v.Binary, why: refs.ReasonSecret})
	}
	return nil
}

// publicVersions returns the versions of a file that are known elsewhere: in the
// commits, on one of origin's branches, or under a name that it has lost.
func (r *review) publicVersions(path string, from against) ([]scrub.Version, error) {
	tips, err := r.origin()
	if err != nil {
		return nil, err
	}
	commits := slices.Concat(from.commits, git.IDs(tips))
	versions := map[scrub.Version]bool{}
	for _, commit := range commits {
		if blob, err := r.reader.Info(string(commit) + ":" + path); err == nil && blob.Type == "blob" {
			versions[scrub.Version{Path: path, ID: blob.ID}] = true
		}
	}
	for _, change := range from.changes {
		if change.Status == 'D' && change.OldMode.IsFile() {
			versions[scrub.Version{Path: change.Path, ID: change.Old}] = true
		}
	}
	return slices.Collect(maps.Keys(versions)), nil
}

// public returns the fingerprints of the secrets that stand in those versions.
func (r *review) public(path string, from against) (map[string]bool, error) {
	versions, err := r.publicVersions(path, from)
	public := map[string]bool{}
	for _, version := range versions {
		v, _ := r.scan(version.Path, version.ID, false) // one that cannot be read excuses nothing
		for _, s := range v.Secrets {
			public[s.Fingerprint] = true
		}
	}
	return public, err
}

// hasBlob reports whether one of the commits has the blob, at any path.
func (g *Gate) hasBlob(commits []git.ID, blob git.ID) (bool, error) {
	for _, commit := range commits {
		if g.listings[commit] == nil {
			entries, err := g.repo.ListTree(g.ctx, commit)
			if err != nil {
				return false, err
			}
			if len(g.listings) >= mostBases {
				clear(g.listings)
			}
			g.listings[commit] = lists.Set(lists.Map(entries, func(e git.Entry) git.ID { return e.ID }))
		}
		if g.listings[commit][blob] {
			return true, nil
		}
	}
	return false, nil
}

// readKeptLocal lists the files whose edits git was told to overlook, in any worktree.
func (g *Gate) readKeptLocal() (map[string]bool, error) {
	roots, err := g.repo.WorktreeRoots(g.ctx)
	if err != nil {
		return nil, err
	}
	repos := []*git.Repo{g.repo}
	for _, root := range roots {
		if root == g.repo.Root {
			continue
		}
		if repo, err := git.Open(g.ctx, root); err == nil {
			repos = append(repos, repo)
		}
	}
	local := map[string]bool{}
	for _, repo := range repos {
		entries, err := repo.Index().Entries(g.ctx)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.SkipWorktree || entry.AssumeUnchanged {
				local[entry.Path] = true
			}
		}
	}
	return local, nil
}
