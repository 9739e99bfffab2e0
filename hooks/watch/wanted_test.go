package watch

import (
	"path/filepath"
	"testing"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/registry"
)

func TestAWaitingWatcherIsStoppedFromAnyFolderOfItsWorktree(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", t.TempDir())
	data, err := registry.Home()
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	file := WantedFile(filepath.Join(data, "projects", "abcdefghijkl"), root)
	if err := disk.WriteJSON(file, Wanted{Mode: Background, Waiting: true}); err != nil {
		t.Fatal(err)
	}
	if !Waiter(filepath.Dir(file), root).Running {
		t.Error("it is not seen to wait")
	}
	if StopWaiting(t.TempDir()) {
		t.Error("it was stopped from another folder")
	}
	if !StopWaiting(filepath.Join(root, "src")) || disk.Exists(file) {
		t.Error("it is still wanted")
	}
}
