package agenthook

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/loss"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/hooks/ops"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
	"github.com/git-checkpoint/git-checkpoint/refs/spare"
)

// toldFile, in a project's folder of data, gives for each audience the time of the last
// state before the wreck of which it was told, and which missing worktrees it knows of.
const toldFile = "told.json"

type told map[string]time.Time

func readTold(sp *spare.Spare) told {
	if t, _ := disk.ReadJSON[told](filepath.Join(sp.Project.Dir, toldFile)); t != nil {
		return t
	}
	return told{}
}

func (t told) write(sp *spare.Spare) {
	_ = disk.CacheJSON(filepath.Join(sp.Project.Dir, toldFile), t) // better told twice than never
}

// handleWrecks looks where the agent works and no project could be opened.
func (h *handling) handleWrecks(ctx context.Context, opened map[string]bool) {
	dirs := slices.Clone(h.Dirs)
	if project := os.Getenv(h.Agent.Hooks.ProjectVariable); project != "" || len(dirs) == 0 {
		dirs = append(dirs, project)
	}
	for _, dir := range dirs[:min(len(dirs), maxFolders)] {
		if opened[dir] {
			continue
		}
		p, _ := registry.At(dir)
		if sp, err := spare.Of(p); err == nil && sp.Wrecked() && !opened[p.Root] {
			opened[p.Root] = true
			h.handleWreck(ctx, sp)
		} else if filepath.IsAbs(dir) && !disk.Exists(dir) && h.audience() != "" {
			if w := ops.FindWreck(ctx, dir); w != nil {
				h.tellOfWorktrees(ctx, w.Spare)
			}
		}
	}
}

// handleWreck goes on saving a project that has lost its .git, and says once that the spare has that.
func (h *handling) handleWreck(ctx context.Context, sp *spare.Spare) {
	saving, lost := ops.SaveWithoutGit(ctx, sp, h.Event, h.setting())
	whom := string(h.audience())
	if whom == "" {
		return
	} else if !disk.Exists(sp.Project.Root) { // it may go after .git
		whom += ":folder"
	}
	last, _ := sp.Search(1, func(s spare.State) bool { return !s.WithoutGit })
	t := readTold(sp)
	if len(last) == 0 || t[whom].Equal(last[0].Time) {
		if !lost.Empty() {
			h.tell(loss.Notice([]loss.Loss{lost}))
		}
		return
	}
	t[whom] = last[0].Time
	t.write(sp)
	what, way := "the project's .git is gone, and nothing is being saved", "git checkpoint rescue"
	if !disk.Exists(sp.Project.Root) {
		what, way = "the project's folder is gone", rescueCommand(sp.Project.Root)
	} else if saving {
		what = "the project's .git is gone, so files are saved only in the spare and nothing syncs"
	}
	h.tell(wreckNotice(what, way))
}

// tellOfWorktrees tells once of each linked worktree that was deleted with uncommitted work.
func (h *handling) tellOfWorktrees(ctx context.Context, sp *spare.Spare) {
	t, missing, prefix := readTold(sp), sp.Absent(), string(h.audience())+" "
	before := len(t)
	maps.DeleteFunc(t, func(key string, _ time.Time) bool {
		name, is := strings.CutPrefix(key, prefix)
		return is && !slices.Contains(missing, name)
	})
	missing = slices.DeleteFunc(missing, func(name string) bool { _, known := t[prefix+name]; return known })
	if len(missing) == 0 && len(t) == before {
		return
	}
	deleted, err := sp.Deleted(ctx, missing)
	if err != nil { // status reports a spare that cannot be read, and the next hook tries again
		return
	}
	for _, name := range missing {
		t[prefix+name] = time.Time{}
	}
	t.write(sp)
	for _, d := range slices.Backward(deleted) {
		const what = "a worktree with uncommitted work is gone"
		switch way := rescueCommand(d.Root); {
		case !ops.HadWork(ctx, sp, d):
		case h.audience() == loss.Agent && !h.reaches(d.Root):
			h.tell("git-checkpoint: " + what + ". Someone else may have removed it, so leave it to the user whether `" + way + "` brings it back.")
		default:
			h.tell(wreckNotice(what, way))
		}
	}
}

func rescueCommand(root string) string {
	return "git checkpoint rescue --project " + text.Argument(text.Line(root))
}

func wreckNotice(what, way string) string {
	return "git-checkpoint: " + what + ". If that was not meant, `" + way + "` brings it back."
}
