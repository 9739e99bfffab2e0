package store

import (
	"strings"
	"testing"
)

func TestFormsOfOneURLAgree(t *testing.T) {
	for _, url := range []string{
		"git@example.com:Me/app.git", "ssh://git@example.com:22/me/app", "https://me:p@ss@example.com/me/app.git/",
		"https://token@EXAMPLE.com/me/app?key=1", "example.com:/me/app",
	} {
		if got := Normalize(url, ""); got != "example.com/me/app" {
			t.Errorf("%s gives %s", url, got)
		}
	}
}

func TestRedactLeavesOnlyWhatIsNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"cannot reach 'https://me:secret@example.com/a.git'": "cannot reach 'https://example.com/a.git'",
		"https://secret@example.com/a?token=secret":          "https://example.com/a",
		"ssh://git:secret@example.com/a":                     "ssh://git@example.com/a",
		"git@example.com:a.git":                              "git@example.com:a.git",
		"rclone::webdav,user=me,pass='se:cret':a":            "rclone::webdav,user=me,pass=...:a",
		"rclone::s3,secret_access_key=secret:a":              "rclone::s3,secret_access_key=...:a",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("me", "p@ss:word", "a.git")
	f.Fuzz(func(t *testing.T, user, password, path string) {
		if strings.ContainsAny(user+password, "/ \t\n\f\r") || strings.Contains(user+path, "canary") {
			return
		}
		url := "https://" + user + ":" + password + "canary@example.com/" + path
		if shown := Redact(url) + Normalize(url, ""); strings.Contains(shown, "canary") && !strings.Contains(strings.ToLower(path), "canary") {
			t.Errorf("%q gives %q", url, shown)
		}
	})
}
