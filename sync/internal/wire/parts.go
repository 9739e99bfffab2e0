package wire

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

const (
	packSuffix = ".pack"
	partSize   = 40 << 20 // under the size at which hosts warn of a file
)

func (s *Site) partName(folder string, pack Pack, i int) string {
	return fmt.Sprintf("%s/%s.%04d%s%s", folder, pack.Name, i, packSuffix, s.Key.Suffix())
}

func (s *Site) partNames(folder string, packs ...Pack) []string {
	var names []string
	for _, pack := range packs {
		for i := range pack.Parts {
			names = append(names, s.partName(folder, pack, i))
		}
	}
	return names
}

// spool gathers sealed files on this disk. Small ones wait, so that a store can
// take them together with the manifest.
type spool struct {
	*Site
	waiting []string
	size    int64 // of those
	sent    int64
}

// add seals content as a file of the store.
func (sp *spool) add(ctx context.Context, name string, content io.Reader) (Part, error) {
	if sp.size >= partSize {
		if err := sp.flush(ctx); err != nil {
			return Part{}, err
		}
	}
	local := filepath.Join(sp.Scratch, name)
	if err := os.MkdirAll(filepath.Dir(local), 0o700); err != nil {
		return Part{}, err
	}
	file, err := os.Create(local)
	if err != nil {
		return Part{}, err
	}
	var size int64
	sum := sha256.New()
	sealed, err := sp.Key.Seal(file)
	if err == nil {
		size, err = io.Copy(io.MultiWriter(sealed, sum), content)
		err = errors.Join(err, sealed.Close())
	}
	sp.waiting, sp.size = append(sp.waiting, name), sp.size+size
	return Part{Size: size, SHA256: hex.EncodeToString(sum.Sum(nil))}, errors.Join(err, file.Close())
}

func (sp *spool) flush(ctx context.Context) error {
	sp.sent += sp.size
	sp.progressf("Uploading %s", humanize.IBytes(uint64(sp.sent)))
	err := sp.Store.Upload(ctx, sp.Scratch, sp.waiting...)
	for _, name := range sp.waiting {
		_ = os.Remove(filepath.Join(sp.Scratch, name))
	}
	sp.waiting, sp.size = nil, 0
	return err
}

// copyPart writes a part's plain content to w, and checks it.
func (s *Site) copyPart(w io.Writer, name string, stored io.Reader, part Part) error {
	sum := sha256.New()
	content, err := s.Key.Open(stored)
	if err == nil {
		_, err = io.Copy(io.MultiWriter(w, sum), io.LimitReader(content, part.Size+1))
	}
	if _, local := errors.AsType[*os.PathError](err); local {
		return fmt.Errorf("copy '%s': %w", name, disk.Cause(err))
	}
	if err != nil || hex.EncodeToString(sum.Sum(nil)) != part.SHA256 {
		return fmt.Errorf("'%s' is %w", name, errDamaged)
	}
	return nil
}

// download hands each pack to use, in order, once all its parts are checked.
func (s *Site) download(ctx context.Context, folder string, packs []Pack, use func(Pack, io.Reader) error) error {
	if len(packs) == 0 {
		return nil
	}
	if err := os.MkdirAll(s.Scratch, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.Scratch, "pack-")
	if err != nil {
		return err
	}
	defer func() { _ = errors.Join(file.Close(), os.Remove(file.Name())) }()
	var total, done int64
	for _, pack := range packs {
		total += pack.size()
	}
	show := func() {
		s.progressf("Downloading %s of %s", humanize.IBytes(uint64(done)), humanize.IBytes(uint64(total)))
	}
	show()
	part := 0
	return s.Store.Download(ctx, s.partNames(folder, packs...), func(name string, stored io.Reader) error {
		pack := packs[0]
		if err := s.copyPart(file, name, stored, pack.Parts[part]); err != nil {
			return err
		}
		done += pack.Parts[part].Size
		show()
		if part++; part < len(pack.Parts) {
			return nil
		}
		packs, part = packs[1:], 0
		if err := use(pack, io.NewSectionReader(file, 0, pack.size())); err != nil {
			return err
		}
		_, err := file.Seek(0, io.SeekStart)
		return err
	})
}
