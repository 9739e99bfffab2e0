package restore

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// A linked worktree's git directory, where files are prepared, may be on another disk.
func TestFilesArePlacedAcrossFilesystems(t *testing.T) {
	root := t.TempDir()
	prepared, err := os.MkdirTemp("/dev/shm", "place")
	if err != nil {
		t.Skip("no second filesystem:", err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(prepared) })
	file, link := filepath.Join(prepared, "file"), filepath.Join(prepared, "link")
	if err := errors.Join(os.WriteFile(file, []byte("new"), 0o755), os.Symlink("file", link),
		os.WriteFile(filepath.Join(root, "file"), []byte("old"), 0o600)); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(os.Link(file, filepath.Join(root, "probe")), syscall.EXDEV) {
		t.Skip("both are on one filesystem")
	}
	usual := func(string) rights { return rights{} }
	if err := errors.Join(placeFile(file, root, "file", usual), placeFile(link, root, "link", usual)); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(filepath.Join(root, "link"))
	target, _ := os.Readlink(filepath.Join(root, "link"))
	entries, _ := os.ReadDir(root)
	info, err := os.Stat(filepath.Join(root, "file"))
	if err != nil || string(data) != "new" || target != "file" || len(entries) != 2 || info.Mode().Perm() != 0o700 {
		t.Errorf("got %q through %q among %v: %v, %v", data, target, entries, info, err)
	}
}
