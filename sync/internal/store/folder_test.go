package store

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/go-git/go-billy/v5"
)

// fullDisk takes one byte of each file.
type fullDisk struct{ billy.Filesystem }

type fullFile struct{ billy.File }

func (d fullDisk) Create(name string) (billy.File, error) {
	file, err := d.Filesystem.Create(name)
	return fullFile{file}, err
}

func (f fullFile) Write(p []byte) (int, error) {
	n, _ := f.File.Write(p[:1])
	return n, syscall.ENOSPC
}

func TestAFullFolderKeepsNoPartOfAFile(t *testing.T) {
	source := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(source, "app"), 0o700), os.WriteFile(filepath.Join(source, "app", "a.pack"), []byte("content"), 0o600)); err != nil {
		t.Fatal(err)
	}
	s, err := openFolder(t.TempDir(), Env{})
	if err != nil {
		t.Fatal(err)
	}
	full := *s.(*folder)
	full.fs = fullDisk{full.fs}
	if err := full.Upload(t.Context(), source, "app/a.pack"); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the upload gave %v", err)
	}
	if files, err := s.List(t.Context(), ""); err != nil || len(files) > 0 {
		t.Fatalf("it holds %v, %v", files, err)
	}
	if err := s.Upload(t.Context(), source, "app/a.pack"); err != nil {
		t.Fatal(err)
	}
}
