package remote

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/wire"
)

func addOrigin(ctx context.Context, l *link, url string) error {
	if !isPlainURL(url) || l.settings.Get("remote.origin.url") != "" {
		return nil
	}
	return l.repo.AddRemote(ctx, "origin", url)
}

// isPlainURL keeps a destination from making git run a program of its choice.
func isPlainURL(url string) bool {
	scheme, _, hasScheme := strings.Cut(url, "://")
	if hasScheme {
		return slices.Contains([]string{"https", "http", "ssh", "git", "file", "git+ssh"}, scheme) && !strings.ContainsAny(url, "\x00\r\n")
	}
	return url != "" && url[0] != '-' && !strings.Contains(url, "::") && !strings.ContainsAny(url, "\x00\r\n")
}

// follow gives a new branch its upstream, and in a new repository what is known of that.
func (l *link) follow(ctx context.Context, branch string, point wire.Point, blank bool) error {
	if !strings.HasPrefix(point.Upstream, "refs/heads/") || !l.repo.IsRefName(ctx, point.Upstream) {
		return nil
	}
	err := errors.Join(l.repo.SetConfig(ctx, "branch."+branch+".remote", "origin"), l.repo.SetConfig(ctx, "branch."+branch+".merge", point.Upstream))
	if err != nil || !blank || point.Pushed == "" {
		return err
	}
	if here, err := l.repo.Connected(ctx, []git.ID{point.Pushed}); err != nil || len(here) == 0 {
		return err
	}
	return l.repo.UpdateRefs(ctx, git.RefUpdate{Name: trackingRef(point.Upstream), New: point.Pushed, Force: true})
}
