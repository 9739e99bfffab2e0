package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/git-checkpoint/git-checkpoint/context/config"
)

func readPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(data)
	}
	return pages
}

func TestDocsShowOnlyCommandsThatExist(t *testing.T) {
	placeholder := regexp.MustCompile(`<[\w -]+>`)
	for path, page := range readPages(t) {
		for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[2], "\\\n", " ")) {
				line, prompted := strings.CutPrefix(line, "$ ")
				if prompted || block[1] == "sh" || block[1] == "" && strings.HasPrefix(line, "git checkpoint") {
					checkCommandLines(t, path, placeholder.ReplaceAllString(line, "1"))
				}
			}
		}
	}
}

func TestDocsLinkToPagesThatExist(t *testing.T) {
	pages := readPages(t)
	for path, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`).FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", path, link[1])
			}
		}
		if name, ok := strings.CutPrefix(filepath.ToSlash(path), "../../docs/"); ok && !strings.Contains(pages["../../README.md"], "(docs/"+name+")") {
			t.Errorf("the README does not list docs/%s", name)
		}
	}
}

func TestDocsListEverySetting(t *testing.T) {
	page, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range config.Settings() {
		value, personal := s.Value(config.Default()), ""
		if value != "" {
			value = "`" + value + "`"
		}
		if s.Personal {
			personal = "yes"
		}
		if row := fmt.Sprintf("| `%s` | %s | %s | %s |", s.Key, value, personal, s.Summary); !strings.Contains(string(page), row) {
			t.Errorf("docs/configuration.md lacks the row\n%s", row)
		}
	}
}
