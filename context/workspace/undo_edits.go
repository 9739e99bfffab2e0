package workspace

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/lists"
	"github.com/git-checkpoint/git-checkpoint/refs/merge"
	"github.com/git-checkpoint/git-checkpoint/refs/private"
	"github.com/git-checkpoint/git-checkpoint/refs/restore"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// laterEdits keeps through an undo what was done to its files since the restore.
type laterEdits struct {
	store   *refs.Store
	journal restore.Journal
	paths   []string // the journal's own, to which derive adds the new names of files
	safety  refs.Checkpoint
	merged  map[string]bool // the paths whose edits are kept
}

// edited is a file as it was before a restore, as that wrote it, and as it is now.
type edited struct{ before, written, now git.Entry }

// editOf reports whether a file has changed since the restore, in a way that a merge may keep.
func (e *laterEdits) editOf(before, now git.Entry) (edited, bool) {
	written := git.Entry{Path: now.Path, Mode: now.Mode, ID: before.ID}
	if id, ok := e.journal.Wrote[git.Quote(now.Path)]; ok { // else only its staging changed
		written.ID = id
	}
	return edited{before, written, now}, e.journal.Wrote != nil && before.Mode.IsFile() && now.Mode.IsFile() &&
		written.ID != "" && now.ID != written.ID && now.ID != before.ID
}

// derive returns the state before the restore, with the later edits that fit it.
func (e *laterEdits) derive(ctx context.Context, present refs.Snapshot) (target refs.Snapshot, err error) {
	var files []edited
	var gone []git.Entry
	target, e.journal.Paths = e.safety.Snapshot, slices.Clip(e.paths)
	err = e.store.Within(ctx, func(x *refs.Session) error {
		was, is := x.OpenTree(e.safety.Tree), x.OpenTree(present.Tree)
		for _, quoted := range e.paths {
			path, _ := git.Unquote(quoted) // the restore reports what cannot be read
			before, _ := was.Get(path)
			now, _ := is.Get(path)
			if f, ok := e.editOf(before, now); ok {
				files = append(files, f)
			} else if before.Mode.IsFile() && f.written.ID != "" && now.ID == "" && !disk.Exists(x.Git.Path(path)) {
				gone = append(gone, before)
			}
		}
		renamed, err := e.followRenames(x, &target, present, gone)
		files = append(files, renamed...)
		return err
	})
	if err == nil && len(files) > 0 {
		target.Tree, err = e.store.Rewrite(ctx, target.Tree, e.merge(ctx, e.store, files)...)
	}
	return target, err
}

// followRenames gives those of the gone files that were renamed since the restore their
// new names in the target, and returns them under those.
func (e *laterEdits) followRenames(x *refs.Session, target *refs.Snapshot, present refs.Snapshot, gone []git.Entry) (files []edited, err error) {
	if len(gone) == 0 || e.journal.Wrote == nil {
		return nil, nil
	}
	names, _ := x.Git.Renames(x.Ctx, e.safety.Result, present.Tree) // without them, the files are named as deleted
	was, is := x.OpenTree(target.Tree), x.OpenTree(present.Tree)
	wasStaged, isStaged := x.OpenTree(target.Staged()), x.OpenTree(present.Staged())
	var moves, staging []git.Entry
	modes := refs.Modes{}
	maps.Copy(modes, target.Modes)
	for _, before := range gone {
		from, to := before.Path, names[before.Path]
		if to == "" || !hasRoom(was.Get, to) {
			continue
		}
		now, _ := is.Get(to)
		f, _ := e.editOf(before, git.Entry{Path: from, Mode: before.Mode})
		f.before.Path, f.written.Path, f.now = to, to, now
		files, moves = append(files, f), append(moves, git.Entry{Path: from}, f.before)
		staged, _ := isStaged.Get(to)
		if left, _ := isStaged.Get(from); left.ID == "" && staged.ID != "" { // the rename is staged
			staged, _ = wasStaged.Get(from)
			staged.Path, staging = to, append(staging, left)
		}
		staging, e.journal.Paths = append(staging, staged), append(e.journal.Paths, git.Quote(to))
		modes[to] = present.Modes.Withheld(to)
		if lists.Has(present.Raw, to) {
			target.Raw = lists.Sorted(append(slices.Clone(target.Raw), to))
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	target.Modes = modes
	if target.Index, err = x.EditTree(target.Staged(), staging...); err == nil {
		target.Tree, err = x.EditTree(target.Tree, moves...)
	}
	return files, err
}

// hasRoom reports whether a tree has nothing at a path, and no file in the place of its folders.
func hasRoom(get func(string) (git.Entry, error), name string) bool {
	for at := name; at != "."; at = path.Dir(at) {
		if entry, _ := get(at); entry.ID != "" {
			return at != name && entry.Mode == git.ModeTree
		}
	}
	return true
}

// mergePrivate puts the later edits that fit in the private files that the journal has.
// They are merged within the spare.
func (e *laterEdits) mergePrivate(ctx context.Context) error {
	var files []edited
	var present []private.File
	for _, was := range e.journal.Private {
		path, _ := git.Unquote(was.Path) // the restore passes over such a name
		if was.Blob == "" || was.Link || was.Size > private.MaxSmall || !git.ValidPath(path, was.Mode()) {
			continue
		}
		now := private.Present(e.store.Git, path)
		f, ok := e.editOf(git.Entry{Path: path, Mode: was.Mode(), ID: was.Blob}, git.Entry{Path: path, Mode: now.Mode(), ID: now.Blob})
		if ok && now.Blob != "" && !now.Link && now.Size <= private.MaxSmall {
			files, present = append(files, f), append(present, now)
		}
	}
	if len(files) == 0 {
		return nil
	}
	sp, err := spare.Open(e.store.Git)
	if err != nil {
		return nil // the restore says that it needs one
	}
	err = sp.Store().Within(ctx, func(x *refs.Session) error {
		for _, f := range present {
			if data, err := private.Content(e.store.Git, f.Path); err != nil {
				return err
			} else if _, err := x.Batch.Put("blob", data); err != nil {
				return err
			}
		}
		return nil
	})
	for _, entry := range e.merge(ctx, sp.Store(), files) {
		i := slices.IndexFunc(e.journal.Private, func(f private.File) bool { return f.Path == git.Quote(entry.Path) })
		e.journal.Private[i].Blob = entry.ID
	}
	return err
}

// merge takes the restore out of each file, and returns those in which that meets no later edit.
// What cannot be merged, as after a gc, is replaced and named like a conflict.
func (e *laterEdits) merge(ctx context.Context, store *refs.Store, files []edited) []git.Entry {
	var sides [3][]git.Entry
	for _, f := range files {
		sides[0], sides[1], sides[2] = append(sides[0], f.written), append(sides[1], f.now), append(sides[2], f.before)
		delete(e.merged, f.now.Path)
	}
	var trees [3]refs.Snapshot
	for i, entries := range sides {
		var err error
		if trees[i].Tree, err = store.Rewrite(ctx, "", entries...); err != nil {
			return nil
		}
	}
	merged, conflicts, err := merge.Snapshots(ctx, store, trees[0], trees[1], trees[2], merge.Labels{})
	if err != nil {
		return nil
	}
	clean, _ := store.Git.ListTree(ctx, merged.Tree)
	clashes := lists.Set(conflicts)
	clean = slices.DeleteFunc(clean, func(entry git.Entry) bool { return clashes[entry.Path] })
	for _, entry := range clean {
		e.merged[entry.Path] = true
	}
	return clean
}

// replaced returns those of an undo's files whose later edits or deletion it did not keep.
func (e *laterEdits) replaced(changes []git.Change) (paths []string) {
	for _, c := range changes {
		written, wrote := e.journal.Wrote[git.Quote(c.Path)]
		if e.journal.Wrote != nil && c.Old != c.New && (!wrote || c.Old != written) && !e.merged[c.Path] {
			paths = append(paths, c.Path)
		}
	}
	return lists.Sorted(paths)
}
