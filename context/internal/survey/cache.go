package survey

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// maxCompared is how many edited files are compared before a tree is surveyed afresh.
const maxCompared = 50

// surveyed is a survey and the tree that it was made of.
type surveyed struct {
	Tree   git.ID  `json:"tree"`
	Survey *Survey `json:"survey"`
}

// unaffected reports whether another tree gives the same survey, which spares
// listing it. Most edits change no import, declaration or file name.
func unaffected(ctx context.Context, repo *git.Repo, from, to git.ID, known map[string]*source) bool {
	changes, err := repo.DiffTrees(ctx, from, to)
	if err != nil || len(changes) > maxCompared {
		return false
	}
	var edited []git.Entry
	was := map[string]*source{}
	for _, c := range changes {
		if c.OldMode != c.NewMode {
			return false
		}
		if kind, parse := parserFor(c.Path); parse != nil {
			edited, was[c.Path] = append(edited, c.After()), known[sourceKey(kind, c.Old)]
		}
	}
	r := reader{repo: repo, project: newProject(nil), known: known, parsed: map[string]*source{}}
	if r.read(ctx, edited) != nil {
		return false
	}
	for path, before := range was {
		if before == nil || !bytes.Equal(stored(before), stored(r.project.sources[path])) {
			return false
		}
	}
	return true
}

// stored returns a source as the cache holds it, where empty and absent are one.
func stored(s *source) []byte {
	data, _ := json.Marshal(s)
	return data
}

func sourceKey(kind string, blob git.ID) string { return kind + " " + blob.String() }

type cache[T any] struct {
	Key   string `json:"key"`
	Value T      `json:"value"`
}

// loadCache returns the zero value for a cache that is missing, torn or of something else.
func loadCache[T any](path, key string) (value T) {
	if c, err := disk.ReadJSON[cache[T]](path); err == nil && c.Key == key {
		return c.Value
	}
	return value
}
