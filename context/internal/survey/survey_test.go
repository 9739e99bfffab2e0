package survey

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

func writeTree(t *testing.T, files map[string]string) (*git.Repo, git.ID) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	repo, err := git.Init(t.Context(), t.TempDir(), git.InitOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if err := disk.WriteCache(repo.Path(name), []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	var out []byte
	for _, args := range [][]string{{"add", "-A"}, {"write-tree"}} {
		if out, err = exec.Command("git", append([]string{"-C", repo.Root}, args...)...).Output(); err != nil {
			t.Fatal(err)
		}
	}
	return repo, git.ID(strings.TrimSpace(string(out)))
}

func surveyOf(t *testing.T, files map[string]string, opts Options) *Survey {
	repo, tree := writeTree(t, files)
	opts.CacheDir = t.TempDir()
	s, err := Of(t.Context(), repo, tree, opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func linkLines(s *Survey) (lines []string) {
	for _, l := range s.Links {
		lines = append(lines, strings.Join(append([]string{l.From, l.To}, l.Names...), " "))
	}
	return lines
}

var projects = map[string]struct {
	files           map[string]string
	links           []string
	entries, tested string
}{
	"go": {
		map[string]string{
			"go.mod":            "module example.test/shop\n",
			"cmd/shop/run.go":   "package main\nimport (\n\"fmt\"\nc \"example.test/shop/cart\"\n_ \"example.test/shop/db\"\n)\nfunc main() { fmt.Println(c.Total()) }",
			"cart/cart.go":      "package cart\nfunc Total() int { rate := 1; return tax(Item{}) * rate }",
			"cart/tax.go":       "package cart\ntype Item struct{}\nfunc tax(Item) int { return 0 }\nfunc half( {",
			"cart/rate.go":      "package cart\nvar rate = 2",
			"cart/cart_test.go": "package cart\nfunc TestTotal() { Total() }",
			"db/db.go":          "package db",
			"vendor/x/main.go":  "package main\nfunc main() {}",
		},
		[]string{"cart/cart.go cart/tax.go Item tax", "cart/cart_test.go cart/cart.go Total", "cmd/shop/run.go cart/cart.go Total", "cmd/shop/run.go db/"},
		"cmd/shop/run.go", "go test ./...",
	},
	"python": {
		map[string]string{
			"pyproject.toml": "[project]\nname = 'shop'\n", "uv.lock": "",
			"src/shop/__init__.py": "", "src/shop/json.py": "", "src/shop/tax.py": "", "src/shop/db.py": "",
			"src/shop/cart.py":   "\"\"\"\nimport shop.db\n\"\"\"\nimport json\nfrom . import (\n  tax as t, # why\n)\nif __name__ == '__main__':\n  pass\n",
			"tests/test_cart.py": "import os, shop.db\nfrom shop.cart import total\n",
		},
		[]string{"src/shop/cart.py src/shop/tax.py", "tests/test_cart.py src/shop/cart.py", "tests/test_cart.py src/shop/db.py"},
		"src/shop/cart.py", "uv run pytest",
	},
	"typescript": {
		map[string]string{
			"web/package.json": `{"bin": {"shop": "./go.js"}, "scripts": {"test": "vitest", "a; rm x": ""}}`,
			"web/go.js":        "const a = require('./src/cart');\n// import './src/tax'\n",
			"web/src/cart.ts":  "import {\n  tax,\n} from \"./tax.js\";\nimport 'react';\nconst ui = import('@/ui');\n",
			"web/src/tax.ts":   "", "web/src/ui/index.tsx": "export * from '../tax'",
		},
		[]string{"web/go.js web/src/cart.ts", "web/src/cart.ts web/src/tax.ts", "web/src/cart.ts web/src/ui/index.tsx", "web/src/ui/index.tsx web/src/tax.ts"},
		"web/go.js", "cd web && npm test",
	},
	"rust": {
		map[string]string{
			"Cargo.toml": "[package]\nname = \"my-shop\"\n", "Makefile": "CC := cc\n.PHONY: test\ntest: build\n\tcargo test\n",
			"src/lib.rs":      "pub mod cart;\nmod db;\n",
			"src/cart/mod.rs": "mod tax;\nuse crate::{\n  db::{open as o},\n};\nmod tests {\n    use super::*;\n}\n",
			"src/cart/tax.rs": "use super::Item;\nuse std::fmt;\n", "src/db.rs": "",
			"tests/it.rs": "use my_shop::cart::total;\n",
		},
		[]string{
			"src/cart/mod.rs src/cart/tax.rs", "src/cart/mod.rs src/db.rs", "src/cart/tax.rs src/cart/mod.rs",
			"src/lib.rs src/cart/mod.rs", "src/lib.rs src/db.rs", "tests/it.rs src/cart/mod.rs",
		},
		"src/lib.rs", "make test",
	},
}

func TestLanguages(t *testing.T) {
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			s := surveyOf(t, p.files, Options{MaxFiles: 100})
			if got := linkLines(s); !slices.Equal(got, p.links) {
				t.Errorf("links:\n%s", strings.Join(got, "\n"))
			}
			if strings.Join(s.EntryPoints, " ") != p.entries || s.Commands[0] != (Command{"test", p.tested}) || strings.Contains(fmt.Sprint(s.Commands), "rm x") {
				t.Errorf("entry points %q, commands %q", s.EntryPoints, s.Commands)
			}
			windows := maps.Clone(p.files)
			for name, content := range windows {
				windows[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
			}
			if got := surveyOf(t, windows, Options{MaxFiles: 100}); !reflect.DeepEqual(got, s) {
				t.Errorf("with CRLF and a BOM: %+v", got)
			}
		})
	}
}

func TestTheWorkingSetIsReadFirst(t *testing.T) {
	files := map[string]string{"z/deep/work.py": "import y.lib", "y/lib.py": "import a0"}
	for i := range 20 {
		files[fmt.Sprintf("a%d.py", i)] = "import y.lib"
	}
	s := surveyOf(t, files, Options{MaxFiles: 2, Focus: []string{"z/deep/work.py"}})
	if got, want := linkLines(s), []string{"y/lib.py a0.py", "z/deep/work.py y/lib.py"}; !slices.Equal(got, want) || s.Unread != 20 {
		t.Errorf("got %q with %d unread", got, s.Unread)
	}
}

func TestCachesChangeNothing(t *testing.T) {
	repo, tree := writeTree(t, projects["go"].files)
	opts := Options{MaxFiles: 100, CacheDir: t.TempDir()}
	want, err := Of(t.Context(), repo, tree, opts)
	if err != nil {
		t.Fatal(err)
	}
	check := func(when string, repo *git.Repo) {
		if got, err := Of(t.Context(), repo, tree, opts); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", when, got, err)
		}
	}
	check("cached, with no repository to read", git.At(t.TempDir()))
	for _, name := range []string{"survey.json", "sources.json", "survey.json"} {
		if err := os.WriteFile(filepath.Join(opts.CacheDir, name), []byte(`{"key":`), 0o600); err != nil {
			t.Fatal(err)
		}
		check("torn "+name, repo)
	}
}

func TestAnEditGivesWhatAFreshSurveyDoes(t *testing.T) {
	repo, tree := writeTree(t, map[string]string{"a.py": "import b", "b.py": "x = 1", "c.py": "y = 1", "d.c": "1"})
	opts := Options{MaxFiles: 100, CacheDir: t.TempDir()}
	for _, edit := range [][2]string{{"d.c", "2"}, {"d.c", "3"}, {"a.py", "import b\nz = 1"}, {"a.py", "import c"}, {"e.c", ""}, {"a.py", ""}} {
		entries, err := repo.TopEntries(t.Context(), tree)
		blob, err2 := repo.WriteObject(t.Context(), "blob", strings.NewReader(edit[1]))
		entries = slices.DeleteFunc(entries, func(e git.Entry) bool { return e.Path == edit[0] })
		edited, err3 := repo.MakeTree(t.Context(), append(entries, git.Entry{Path: edit[0], Mode: git.ModeFile, ID: blob}))
		got, err4 := Of(t.Context(), repo, edited, opts)
		want, err5 := Of(t.Context(), repo, edited, Options{MaxFiles: 100, CacheDir: t.TempDir()})
		if err := errors.Join(err, err2, err3, err4, err5); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("after %q: got %+v, want %+v; %v", edit, got, want, err)
		}
		tree = edited
	}
}

func TestReadmeGivesItsPitch(t *testing.T) {
	got := parseReadme("Shop\n====\n\n[![ci](a)](b)\n```\ncode\n```\n> [!WARNING]\n> Do not use it yet.\n\nSells [tea](x),\nonline.\n\nMore.").About
	if got != "Sells tea, online." {
		t.Errorf("got %q", got)
	}
}

func TestABrokenManifestIsNamed(t *testing.T) {
	s := surveyOf(t, map[string]string{
		"package.json":   "{\n\"name\": \"shop\",\n}",
		"pyproject.toml": "[project]\nname =\n",
		"Cargo.toml":     "[package]\nname = 'shop'\ndescription.workspace = true\n",
	}, Options{MaxFiles: 100})
	if want := []string{"package.json:3", "pyproject.toml:2"}; !slices.Equal(s.Broken, want) || s.Name != "shop" {
		t.Errorf("got %q in %q", s.Broken, s.Name)
	}
}

func FuzzParsers(f *testing.F) {
	for _, p := range projects {
		for name, content := range p.files {
			f.Add(name, content)
		}
	}
	f.Fuzz(func(t *testing.T, name, content string) {
		_, parse := parserFor(name)
		if parse == nil {
			return
		}
		src := parse(content)
		p := newProject([]git.Entry{{Path: name, Mode: git.ModeFile}, {Path: "src/lib.rs", Mode: git.ModeFile}})
		p.sources[name] = &src
		for _, link := range p.links() {
			if len(p.below(strings.TrimSuffix(link.To, "/"))) == 0 {
				t.Fatalf("%+v leads out of the tree", link)
			}
		}
	})
}
