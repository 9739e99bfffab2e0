package t

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// files describes every file and link below the sandbox's folder, one a line,
// without asking git.
func (s *sandbox) files() string {
	s.t.Helper()
	var b strings.Builder
	s.check(filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Name() == ".git", entry.IsDir():
			return nil
		}
		name := strings.TrimPrefix(path, s.dir)
		if target, err := os.Readlink(path); err == nil {
			fmt.Fprintf(&b, "%q -> %q\n", name, target)
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := os.ReadFile(path)
		fmt.Fprintf(&b, "%q %.6x executable=%t\n", name, sha256.Sum256(data), info.Mode()&0o100 != 0)
		return err
	}))
	return b.String()
}

// state describes all that a restore brings back, or must leave alone: the files,
// the index with its marks, and the branches.
func (s *sandbox) state() string {
	s.t.Helper()
	return s.files() + s.sh(`git ls-files --stage -v; git show-ref --head --heads || true`)
}

func (s *sandbox) expectState(when, want string) {
	s.t.Helper()
	if got := s.state(); got != want {
		s.t.Fatalf("%s, the state is\n%s\nand not\n%s", when, got, want)
	}
}

// expectSound fails the test if git or verify finds damage.
func (s *sandbox) expectSound() {
	s.t.Helper()
	s.git("fsck", "--no-dangling")
	s.ck("verify")
}
