//go:build unix

package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPathsAreSeenFromTheirRoot(t *testing.T) {
	top := RealPath(t.TempDir())
	root, link := filepath.Join(top, "root"), filepath.Join(top, "link")
	if err := os.Mkdir(root, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(root, link); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{root: ".", root + "/a/b": "a/b", root + "-2/a": "", root + "/../a": "", top: ""} {
		for name, see := range map[string]func(string, string) (string, bool){"Within": Within, "Reach": Reach} {
			if got, ok := see(root, path); got != want || ok != (want != "") {
				t.Errorf("%s(%q) = %q, %v; want %q", name, path, got, ok, want)
			}
		}
	}
	if got, ok := Reach(root, link+"/a/b"); got != "a/b" || !ok {
		t.Errorf("through a link: %q, %v", got, ok)
	}
	if got := RealPath(link + "/a/b"); got != root+"/a/b" {
		t.Errorf("RealPath = %q", got)
	}
}
