package notify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// contents describes the entries of each folder below root.
func contents(root string) map[string]string {
	folders := map[string]string{"": ""}
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, e fs.DirEntry, err error) error {
		if err == nil && path != "." {
			data, _ := os.ReadFile(filepath.Join(root, path))
			folders[parent(path)] += fmt.Sprintf("%s %v %s\n", e.Name(), e.IsDir(), data)
			if e.IsDir() {
				folders[path] = ""
			}
		}
		return nil
	})
	return folders
}

func follow(t rapid.TB, dir string) (*Tree, string) {
	root, gitDir := filepath.Join(dir, "w"), filepath.Join(dir, "git")
	if err := errors.Join(os.Mkdir(root, 0o777), os.Mkdir(gitDir, 0o777)); err != nil {
		t.Fatal(err)
	}
	tree, err := Follow(context.Background(), Options{
		Root: root, GitDir: gitDir, Cookies: filepath.Join(gitDir, "cookies"), Rules: []string{filepath.Join(dir, "rules")},
		Folders: func(context.Context) (folders []string, _ error) {
			ignored, _ := os.ReadFile(filepath.Join(dir, "rules"))
			for folder := range contents(root) {
				if folder != string(ignored) {
					folders = append(folders, folder)
				}
			}
			return folders, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree, root
}

// settled asks until the answer is complete.
func settled(t rapid.TB, tree *Tree, token string) Changes {
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		changes, err := tree.Since(context.Background(), token)
		if err != nil {
			t.Fatal(err)
		}
		if changes.Complete {
			return changes
		}
		if token == "" {
			token = changes.Token
		}
	}
	t.Fatal("no complete answer")
	return Changes{}
}

func TestACompleteAnswerNamesEveryFolderThatDiffers(t *testing.T) {
	paths := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3), func(names []string) string {
		return strings.Join(names, "/")
	})
	for seed := range 12 {
		tree, root := follow(t, t.TempDir())
		token, before := settled(t, tree, "").Token, contents(root)
		for step := range 40 {
			n := 1000*seed + 3*step
			path, other := filepath.Join(root, paths.Example(n)), filepath.Join(root, paths.Example(n+1))
			switch rapid.IntRange(0, 1<<20).Example(n+2) % 6 {
			case 0:
				_ = os.RemoveAll(path)
			case 1, 2:
				_ = os.Rename(path, other)
			default:
				_ = os.MkdirAll(path, 0o777)
				_ = os.WriteFile(filepath.Join(path, "f"), []byte(strconv.Itoa(step)), 0o666)
			}
			changes, err := tree.Since(t.Context(), token)
			if err != nil {
				t.Fatal(err)
			}
			if step%8 == 7 {
				changes = settled(t, tree, token)
			}
			after := contents(root)
			for folder := range after {
				if changes.Complete && after[folder] != before[folder] && !slices.Contains(changes.Folders, folder) {
					t.Fatalf("seed %d, step %d: %q changed, but the answer is %q", seed, step, folder, changes.Folders)
				}
			}
			token, before = changes.Token, after
		}
		// Every watch must still be on the folder that it is named after.
		token = settled(t, tree, token).Token
		for folder := range before {
			_ = os.WriteFile(filepath.Join(root, folder, "last"), nil, 0o666)
			changes := settled(t, tree, token)
			if token = changes.Token; !slices.Equal(changes.Folders, []string{folder}) {
				t.Fatalf("seed %d: a write in %q was reported as %q", seed, folder, changes.Folders)
			}
		}
		tree.Close()
	}
}

func TestAFolderThatARuleLetsInIsReported(t *testing.T) {
	dir := t.TempDir()
	_ = os.WriteFile(filepath.Join(dir, "rules"), []byte("out"), 0o666)
	tree, root := follow(t, dir)
	defer tree.Close()
	_ = os.Mkdir(filepath.Join(root, "out"), 0o777)
	token := settled(t, tree, "").Token
	if n := tree.Watches(); n != 1 {
		t.Fatalf("%d folders are watched", n)
	}
	_ = os.Remove(filepath.Join(dir, "rules"))
	if changes := settled(t, tree, token); !slices.Contains(changes.Folders, "out") {
		t.Errorf("got %q", changes.Folders)
	}
}

func TestAnOverflowEndsAllCertainty(t *testing.T) {
	setting, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	queue, err := strconv.Atoi(strings.TrimSpace(string(setting)))
	if err != nil || queue > 1<<17 {
		t.Skip("the event queue is too long to fill")
	}
	tree, root := follow(t, t.TempDir())
	defer tree.Close()
	token := settled(t, tree, "").Token
	tree.mu.Lock() // holds up the reader
	for i := range queue + 5000 {
		_ = os.WriteFile(filepath.Join(root, strconv.Itoa(i%2)), nil, 0o666)
	}
	tree.mu.Unlock()
	if err := <-tree.Failed; !errors.Is(err, ErrOverflow) {
		t.Fatalf("got %v", err)
	}
	if changes, _ := tree.Since(t.Context(), token); changes.Complete {
		t.Error("an answer after lost events claims to be complete")
	}
}

func TestJournalForgetsRatherThanGrows(t *testing.T) {
	j := newJournal()
	token := j.token()
	for i := range 10 * slack {
		j.mark(strconv.Itoa(i), 10)
	}
	if _, ours := j.since(token); ours || len(j.changed) > 2*slack {
		t.Errorf("an old token counts: %v; %d entries", ours, len(j.changed))
	}
}
