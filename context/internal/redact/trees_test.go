package redact

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// BenchmarkTrees scans every file below the folders in $SCAN_TREES, a list like
// $PATH. It names each file with a certain finding, for a person to judge.
//
// The first figure in docs/performance.md is for Go 1.26.8, npm, corepack, and the modules that
// this one needs from github.com and golang.org/x. The second is for Python 3.11.7's library with
// awscli, moto and other packages, and for better-auth, BookStack, devise, django-allauth, eShop,
// fastapi, healthchecks, jhipster-sample-app, Laravel, lobsters, memos, miniflux, Payload's
// website, sequelize, umami, uptime-kuma and vaultwarden.
func BenchmarkTrees(b *testing.B) {
	trees := filepath.SplitList(os.Getenv("SCAN_TREES"))
	if len(trees) == 0 {
		b.Skip("SCAN_TREES names no folder")
	}
	r := New("", nil)
	for b.Loop() {
		var files, flagged, size int64
		for _, tree := range trees {
			err := filepath.WalkDir(tree, func(path string, entry fs.DirEntry, err error) error {
				if err != nil || !entry.Type().IsRegular() {
					return err
				}
				f, err := os.Open(path)
				if err != nil {
					return err
				}
				defer func() { _ = f.Close() }()
				info, err := f.Stat()
				if err != nil {
					return err
				}
				files, size = files+1, size+info.Size()
				scanned, err := r.Scan(filepath.ToSlash(strings.TrimPrefix(path, tree)), f)
				if i := slices.IndexFunc(scanned.Secrets, func(s Secret) bool { return s.Certain }); i >= 0 {
					flagged++
					b.Logf("%s:%d: %s at byte %d", path, scanned.Secrets[i].Line, scanned.Secrets[i].Rule, scanned.Secrets[i].Start)
				}
				return err
			})
			if err != nil {
				b.Fatal(err)
			}
		}
		b.SetBytes(size)
		b.ReportMetric(float64(files), "files")
		b.ReportMetric(1000*float64(flagged)/float64(files), "certain/1000-files")
	}
}
