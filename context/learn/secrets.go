package learn

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/internal/redact"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Secret is a file that no commit holds, with a secret in it.
type Secret struct {
	Path string `json:"path"`
	redact.Finding
}

func (s Secret) String() string {
	return fmt.Sprintf("untracked file '%s' seems to hold a secret (%s, line %d)", git.Quote(s.Path), s.Rule, s.Line)
}

// maxScanned is how much of a file is searched for secrets.
const maxScanned = 1 << 20

// Secrets returns the untracked files in the checkpoints that hold a secret and
// that MarkNamed has not been told of, sorted by path.
func Secrets(ctx context.Context, w *workspace.Workspace, checkpoints []refs.Checkpoint) ([]Secret, error) {
	paths, err := untrackedBlobs(ctx, w.Store().Git, checkpoints)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	// Untracked files stay in every checkpoint, so what was found clean is remembered.
	cachePath := filepath.Join(w.Store().Dir, "secrets-clean.json")
	cached, _ := disk.ReadJSON[map[git.ID]bool](cachePath)
	named, clean, found := readNamed(w), map[git.ID]bool{}, map[string]Secret{}
	redactor := redact.New(w.Root(), w.Config().Redact.Patterns)
	reader := w.Store().Git.NewReader(ctx)
	defer reader.Close()
	for _, id := range slices.Sorted(maps.Keys(paths)) {
		if clean[id] = cached[id]; clean[id] {
			continue
		}
		head, err := readHead(reader, id)
		if err != nil {
			return nil, err
		}
		findings := redactor.Finds(paths[id][0], head)
		if clean[id] = len(findings) == 0; clean[id] {
			continue
		}
		first := findings[max(0, slices.IndexFunc(findings, func(f redact.Finding) bool { return f.Certain }))]
		for _, path := range paths[id] {
			// A file that was named for a guess is named again for a real key.
			if certain, ok := named[path]; (!ok || first.Certain && !certain) && !found[path].Certain {
				found[path] = Secret{path, first}
			}
		}
	}
	if !maps.Equal(clean, cached) {
		_ = disk.WriteJSON(cachePath, clean) // without it, the next call only takes longer
	}
	return slices.SortedFunc(maps.Values(found), func(a, b Secret) int { return strings.Compare(a.Path, b.Path) }), nil
}

func readHead(reader *git.Reader, id git.ID) (head []byte, err error) {
	err = reader.Stream(id.String(), func(_ git.Object, content io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(content, maxScanned))
		return err
	})
	return head, err
}

// untrackedBlobs returns the contents of the files that the checkpoints' bases
// lack, each with its paths.
func untrackedBlobs(ctx context.Context, repo *git.Repo, checkpoints []refs.Checkpoint) (map[git.ID][]string, error) {
	paths := map[git.ID][]string{}
	compared := map[[2]git.ID]bool{}
	for _, cp := range checkpoints {
		for _, pair := range [][2]git.ID{{cp.Base, cp.Tree}, {cp.Base, cp.Index}, {"", cp.Extra}} {
			if pair[1] == "" || compared[pair] {
				continue
			}
			compared[pair] = true
			changes, err := repo.DiffTrees(ctx, pair[0], pair[1])
			if err != nil {
				return nil, err
			}
			for _, c := range changes {
				if c.Status == 'A' && c.NewMode.IsFile() && !slices.Contains(paths[c.New], c.Path) {
					paths[c.New] = append(paths[c.New], c.Path)
				}
			}
		}
	}
	return paths, nil
}

func namedPath(w *workspace.Workspace) string {
	return filepath.Join(w.Store().Dir, "secrets-named.json")
}

// readNamed returns the paths that were named, each with whether its secret was certain.
func readNamed(w *workspace.Workspace) map[string]bool {
	named, _ := disk.ReadJSON[map[string]bool](namedPath(w)) // if it is lost, they are named again
	return named
}

// MarkNamed records that a person has been told of these files.
func MarkNamed(w *workspace.Workspace, secrets []Secret) error {
	if len(secrets) == 0 {
		return nil
	}
	named := map[string]bool{}
	maps.Copy(named, readNamed(w))
	for _, s := range secrets {
		named[s.Path] = s.Certain
	}
	return disk.WriteJSON(namedPath(w), named)
}
