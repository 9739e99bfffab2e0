package spare

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/object"
	"github.com/git-checkpoint/git-checkpoint/refs/state"
)

const maxLocalFile = 64 << 20

// ownFiles returns the local state that cannot be made again.
func ownFiles() []state.File {
	return []state.File{
		state.Writer, state.Identity, state.Worktree, state.Enabled, state.Watched, state.Protected, state.Config, state.Context, state.Task,
		state.Exclude, state.Purged, state.Agents, state.AgentFiles, state.Briefs, state.Owners,
	}
}

// gitFiles returns the files of a git directory that neither refs nor objects tell.
func gitFiles() []string {
	return []string{"config", "config.worktree", "shallow", "info/exclude", "info/sparse-checkout"}
}

// A Local tree has our files at state/<name>, and each repository's gitFiles at
// git/<key of its path>/<name>.
func ownName(file state.File) string   { return "state/" + file.In("") }
func gitName(repo, file string) string { return "git/" + key(repo) + "/" + file }

// readLocal fills in what a State has besides the save itself. After a failure it is as it was.
func (a *adding) readLocal(s *State) error {
	paths := map[string]string{}
	for _, file := range ownFiles() {
		paths[ownName(file)] = a.from.Path(file)
	}
	for repo, dir := range a.now.Inventory.gitDirs(a.from.Git) {
		for _, file := range gitFiles() {
			paths[gitName(repo, file)] = filepath.Join(dir, file)
		}
	}
	var entries []git.Entry
	for name, path := range paths {
		id, err := a.unlessUnchanged(name, path, func() (git.ID, error) { return a.storeFile(name, path) })
		if err != nil {
			return err
		} else if id != "" {
			entries = append(entries, git.Entry{Path: name, Mode: git.ModeFile, ID: id})
		}
	}
	tree := object.NewTree(a.Git, nil, "")
	err := tree.Set(entries...)
	if err == nil {
		a.now.Local, err = tree.Write(a.batch)
	}
	notes, notesErr := a.noteTip(refs.ContextNotes)
	ledger, ledgerErr := a.noteTip(refs.LedgerNotes)
	if err = errors.Join(err, notesErr, ledgerErr); err == nil {
		s.Local, s.Notes, s.Ledger = a.now.Local, notes, ledger
	}
	return err
}

func (a *adding) storeFile(name, path string) (git.ID, error) {
	data, err := disk.ReadRegular(path, maxLocalFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err == nil && strings.HasPrefix(name, "git/") && strings.Contains(name, "/config") {
		var config git.Config
		if config, err = a.from.Git.With("GIT_CONFIG=" + path).Config(a.ctx); err == nil {
			markFilters(config)
			maps.DeleteFunc(config, func(key string, _ []string) bool { return !harmless(key) })
			data, err = json.Marshal(config)
		}
	}
	if err != nil {
		return "", err
	}
	return a.batch.Put("blob", data)
}

// markFilters leaves a trace of each filter that may hide content. A repository made
// again lacks its command, and would store and send that content as it is.
func markFilters(config git.Config) {
	for _, key := range slices.Collect(maps.Keys(config)) {
		driver := strings.TrimSuffix(strings.TrimSuffix(key, ".clean"), ".process")
		if driver != key && strings.HasPrefix(driver, "filter.") && driver != "filter.lfs" {
			config[driver+git.WantedFilter] = []string{"true"}
		}
	}
}

// harmless reports whether a setting of git's is known to name no command, no file
// to include and no credential. Remotes' addresses are in the inventory.
func harmless(key string) bool {
	section, rest, _ := strings.Cut(key, ".")
	name := rest[strings.LastIndexByte(rest, '.')+1:]
	among := func(names string) bool { return slices.Contains(strings.Fields(names), name) }
	switch section {
	case "user", "author", "committer", "color", "advice", "status", "index", "feature", "rerere", "log", "push", "fetch":
		return true
	case "core":
		return among("autocrlf eol safecrlf filemode symlinks ignorecase precomposeunicode quotepath whitespace commentchar " +
			"longpaths untrackedcache sparsecheckout sparsecheckoutcone sharedrepository abbrev compression")
	case "filter":
		return strings.HasSuffix(key, git.WantedFilter)
	case "extensions":
		return among("refstorage partialclone")
	case "remote":
		return among("fetch push tagopt prune promisor partialclonefilter pushdefault")
	case "branch":
		return among("rebase pushremote description autosetuprebase autosetupmerge sort")
	case "submodule":
		return among("active branch ignore recurse")
	case "pull", "rebase", "merge", "diff", "commit", "tag", "gpg":
		return name == rest && among("rebase ff autostash autosquash updaterefs conflictstyle renames algorithm verbose gpgsign format sort")
	}
	return false
}

// copyGrowing brings the copy of a log up to date, and reads only its end while it just grows.
func copyGrowing(from, to string) error {
	source, size, err := disk.OpenRegular(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	if end, at := ending(to); len(end) > 0 && at < size {
		rest, err := io.ReadAll(io.NewSectionReader(source, at, size-at))
		if rest, grown := bytes.CutPrefix(rest, end); err == nil && grown {
			return appendTo(to, rest)
		}
	}
	all, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	return disk.WriteCache(to, all)
}

// ending returns the last bytes of a file, more than any line of a log has, and where they begin.
func ending(path string) (end []byte, at int64) {
	f, err := disk.Open(path)
	if err != nil {
		return nil, 0
	}
	defer func() { _ = f.Close() }()
	size, _ := f.Seek(0, io.SeekEnd)
	at = max(0, size-16<<10)
	end = make([]byte, size-at)
	n, _ := f.ReadAt(end, at)
	return end[:n], at
}

func appendTo(path string, data []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}
