package importer

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

const maxMembers = 500_000

// archiveTime reads the local time in the name of a snapshot archive.
func archiveTime(name string) (time.Time, bool) {
	t, err := time.ParseInLocation("snapshot_2006-01-02_15-04-05.tar.gz", name, time.Local)
	return t, err == nil
}

// unpacker writes one archive into a folder of its own.
type unpacker struct {
	root  *os.Root
	limit int64
	room  int64
	// folder says of each path so far whether it is a folder. Links are not, so
	// no member is ever written through one.
	folder map[string]bool
}

// unpack extracts a tar.gz of at most limit bytes into the empty folder dir.
func unpack(ctx context.Context, archive io.Reader, dir string, limit int64) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	u := unpacker{root: root, limit: limit, room: limit, folder: map[string]bool{}}
	err = u.all(ctx, archive)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the archive is cut short")
	case errors.Is(err, gzip.ErrHeader), errors.Is(err, gzip.ErrChecksum), errors.Is(err, tar.ErrHeader):
		return fmt.Errorf("the archive is damaged (%w)", err)
	}
	return err
}

func (u *unpacker) all(ctx context.Context, archive io.Reader) error {
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	members := tar.NewReader(plain)
	for n := 0; ctx.Err() == nil; n++ {
		header, err := members.Next()
		switch {
		case errors.Is(err, io.EOF):
			// The checksum is only verified at the very end, after tar's padding.
			const maxPadding = 1 << 20
			if _, err = io.CopyN(io.Discard, plain, maxPadding); err == nil {
				return tar.ErrHeader
			} else if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		case n == maxMembers:
			return fmt.Errorf("the archive is too large: it has more than %d members", maxMembers)
		}
		if err := u.member(header, members); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (u *unpacker) spend(size int64) error {
	if u.room -= size; u.room < 0 {
		return advice.With(fmt.Errorf("the archive is too large: it unpacks to more than %d MiB", u.limit>>20),
			"the limit is the setting capture.max_total")
	}
	return nil
}

// inside returns a member's name relative to the archive's folder.
func inside(name string) (string, error) {
	// Read as on Windows too, where the archive may have been made or be headed.
	parts := strings.Split(strings.ReplaceAll(name, `\`, "/"), "/")
	drive := len(parts) > 1 && len(parts[0]) == 2 && parts[0][1] == ':'
	if parts[0] == "" || drive || slices.Contains(parts, "..") || !filepath.IsLocal(name) {
		return "", fmt.Errorf("its member '%s' reaches outside the archive's folder", git.Quote(name))
	}
	return path.Clean(name), nil
}

func (u *unpacker) member(header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	name, err := inside(header.Name)
	if err != nil {
		return err
	}
	if err := u.spend(header.Size); err != nil {
		return err
	}
	_, nested := archiveTime(path.Base(name))
	inGit := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return strings.EqualFold(part, ".git") })
	if name == "." || nested || inGit {
		return nil
	}
	if err := u.makeRoom(name, header.Typeflag == tar.TypeDir); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeReg, tar.TypeGNUSparse:
		err = u.write(name, content, 0o600|fs.FileMode(header.Mode)&0o100)
	case tar.TypeSymlink:
		err = u.root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		err = u.link(header.Linkname, name)
	} // Git has no place for empty folders, devices or pipes.
	if err != nil {
		return fmt.Errorf("its member '%s': %w", git.Quote(name), disk.Cause(err))
	}
	return nil
}

// makeRoom creates the folders above name, and removes an earlier member of
// that name, as tar does.
func (u *unpacker) makeRoom(name string, folder bool) error {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if isFolder, seen := u.folder[dir]; isFolder {
			break
		} else if seen {
			return fmt.Errorf("its member '%s' reaches outside the archive's folder, through '%s'", git.Quote(name), git.Quote(dir))
		}
		u.folder[dir] = true
	}
	wasFolder, seen := u.folder[name]
	if seen && wasFolder != folder {
		return fmt.Errorf("its member '%s' is both a file and a folder", git.Quote(name))
	}
	if u.folder[name] = folder; seen && !folder {
		_ = u.root.Remove(name) // if it stays, creating it fails
	}
	return u.root.MkdirAll(path.Dir(name), 0o700)
}

func (u *unpacker) write(name string, content io.Reader, perm fs.FileMode) error {
	f, err := u.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

func (u *unpacker) link(target, name string) error {
	target, err := inside(target)
	if err != nil {
		return errors.New("it is a link that reaches outside the archive's folder")
	}
	info, err := u.root.Lstat(target)
	if err != nil {
		return err
	}
	if err := u.spend(info.Size()); err != nil {
		return err
	}
	return u.root.Link(target, name)
}
