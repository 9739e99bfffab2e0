package importer

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func tarOf(t testing.TB, members ...tar.Header) []byte {
	t.Helper()
	var b bytes.Buffer
	w := tar.NewWriter(&b)
	for _, member := range members {
		if err := w.WriteHeader(&member); err != nil {
			t.Fatal(err)
		}
		_, _ = w.Write(bytes.Repeat([]byte("x"), int(member.Size)))
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func gzipped(data []byte) []byte {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write(data)
	_ = w.Close()
	return b.Bytes()
}

const testLimit = 1 << 20

// unpackBeside unpacks into a folder, and fails if anything appears beside it.
func unpackBeside(t *testing.T, archive []byte) (string, error) {
	t.Helper()
	parent := t.TempDir()
	dir := filepath.Join(parent, "in")
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	err := unpack(t.Context(), bytes.NewReader(archive), dir, testLimit)
	if entries, _ := os.ReadDir(parent); len(entries) != 1 {
		t.Errorf("wrote outside: %v", entries)
	}
	return dir, err
}

var snapshotMembers = []tar.Header{
	{Name: "./", Typeflag: tar.TypeDir},
	{Name: "./src/", Typeflag: tar.TypeDir},
	{Name: "./src/run", Size: 3, Mode: 0o755},
	{Name: "./same", Typeflag: tar.TypeLink, Linkname: "./src/run"},
	{Name: "./link", Typeflag: tar.TypeSymlink, Linkname: "src/run"},
	{Name: "./lib/.git/config", Size: 1},
	{Name: "./bak/snapshot_2026-01-02_03-04-05.tar.gz", Size: 1},
	{Name: "./pipe", Typeflag: tar.TypeFifo},
}

func TestUnpackKeepsFilesAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and executable bits")
	}
	dir, err := unpackBeside(t, gzipped(tarOf(t, snapshotMembers...)))
	if err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 3 {
		t.Errorf("want link, same and src, got %v", entries)
	}
	for _, name := range []string{"src/run", "same", "link"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() != 3 || info.Mode()&0o100 == 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestUnpackRefuses(t *testing.T) {
	of := func(members ...tar.Header) []byte { return gzipped(tarOf(t, members...)) }
	flipped := of(tar.Header{Name: "a", Size: 1})
	flipped[len(flipped)-6] ^= 1
	for name, c := range map[string]struct {
		archive []byte
		want    string
	}{
		"parent":        {of(tar.Header{Name: "./a/../../b"}), "'./a/../../b' reaches outside"},
		"absolute":      {of(tar.Header{Name: "/b"}), "reaches outside"},
		"backslash":     {of(tar.Header{Name: `..\b`}), "reaches outside"},
		"through link":  {of(tar.Header{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, tar.Header{Name: "up/b"}), "reaches outside"},
		"hard link":     {of(tar.Header{Name: "b", Typeflag: tar.TypeLink, Linkname: "../b"}), "reaches outside"},
		"large":         {of(tar.Header{Name: "a", Size: testLimit + 1}), "too large"},
		"large by link": {of(tar.Header{Name: "a", Size: testLimit}, tar.Header{Name: "b", Typeflag: tar.TypeLink, Linkname: "a"}), "too large"},
		"checksum":      {flipped, "damaged"},
		"not gzip":      {[]byte("just some words"), "damaged"},
	} {
		if _, err := unpackBeside(t, c.archive); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestEveryCutOfAnArchiveIsNoticed(t *testing.T) {
	whole := gzipped(tarOf(t, tar.Header{Name: "a", Size: 600}, tar.Header{Name: "b", Size: 1}))
	for n := range whole {
		if _, err := unpackBeside(t, whole[:n]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("cut at %d of %d: %v", n, len(whole), err)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(tarOf(f, snapshotMembers...))
	f.Fuzz(func(t *testing.T, plain []byte) { _, _ = unpackBeside(t, gzipped(plain)) })
}
