package refs

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/object"
	"github.com/git-checkpoint/git-checkpoint/refs/internal/statcache"
)

// conversion returns the flags for what git does to a file with these attributes.
func (x *session) conversion(a git.Attributes) statcache.Flags {
	if x.hasDriver(a) {
		if a.Filter == "lfs" {
			return flagFiltered | flagLFS
		}
		return flagFiltered
	}
	if a.Ident == "set" || a.Encoding != "" && a.Encoding != "unset" {
		return flagFiltered
	}
	text, automatic := cmp.Or(a.Text, a.CRLF), x.config.Bool("core.autocrlf", false)
	ending := strings.ToLower(x.config.Get("core.eol"))
	var flags statcache.Flags
	switch named := a.EOL == "lf" || a.EOL == "crlf"; {
	case text == "unset", text == "" && !named && !automatic:
		return 0
	case text == "auto", text == "" && !named:
		flags = flagAuto
	}
	switch {
	case a.EOL == "crlf":
		return flags | flagCRLF
	case a.EOL == "lf", text == "input", strings.EqualFold(x.config.Get("core.autocrlf"), "input"):
		return flags | flagLF
	case automatic, ending == "crlf", ending != "lf" && runtime.GOOS == "windows":
		return flags | flagCRLF
	}
	return flags | flagLF
}

// hasDriver reports whether the attributes name a filter that is set up.
func (x *session) hasDriver(a git.Attributes) bool {
	driver := "filter." + a.Filter
	return a.Filter != "" && x.config.Get(driver+".clean")+x.config.Get(driver+".smudge")+x.config.Get(driver+".process") != ""
}

func pathsOf(files []file) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.path
	}
	return paths
}

// learnConversions asks git about the files to be stored that have just been found.
func (c *capture) learnConversions(index git.Index, files []file) error {
	attributes, err := index.Attributes(c.ctx, pathsOf(files))
	for i := range files {
		files[i].flags |= c.conversion(attributes[files[i].path])
		c.note(files[i])
	}
	return err
}

// treatment is how a file's bytes become a blob.
type treatment int

const (
	asIs      treatment = iota // git would store them unchanged, and give them back
	converted                  // git must convert them
	raw                        // git's conversion would not give them back
)

func (c *capture) treatment(f file) treatment {
	switch {
	case f.stat.Kind != statcache.File || f.flags&(flagLF|flagCRLF|flagFiltered) == 0:
		return asIs
	case f.flags&flagFiltered != 0:
		return converted
	}
	e := readEndings(c.Git.Path(f.path), f.flags&flagAuto != 0)
	switch {
	case e.binary:
		return asIs
	case f.flags&flagLF != 0 && e.pairs > 0, f.flags&flagCRLF != 0 && (e.lf > e.pairs || e.pairs > 0 && e.cr > e.pairs):
		return raw
	case e.pairs > 0:
		return converted
	}
	return asIs
}

// endings counts a file's CRs, LFs and CRLF pairs.
type endings struct {
	cr, lf, pairs int
	binary        bool
	last          byte
}

// readEndings stops at a NUL if binary files are exempt. A file that cannot be
// read has no endings; storing it will say why.
func readEndings(path string, exemptBinary bool) (e endings) {
	content, err := openFile(path)
	if err != nil {
		return e
	}
	defer func() { _ = content.Close() }()
	buffer := make([]byte, 16<<10)
	for err == nil && !e.binary {
		var n int
		if n, err = content.Read(buffer); n > 0 {
			e.add(buffer[:n], exemptBinary)
		}
	}
	return e
}

func (e *endings) add(chunk []byte, exemptBinary bool) {
	e.cr += bytes.Count(chunk, []byte("\r"))
	e.lf += bytes.Count(chunk, []byte("\n"))
	e.pairs += bytes.Count(chunk, []byte("\r\n"))
	if e.last == '\r' && chunk[0] == '\n' {
		e.pairs++
	}
	e.last, e.binary = chunk[len(chunk)-1], exemptBinary && bytes.IndexByte(chunk, 0) >= 0
}

// openFile opens a file for reading without waiting on a pipe that has taken its place.
func openFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// readContent hands use the bytes that git would store for a file or link,
// unconverted. A failure to read them is an *object.ReadError.
func readContent(path string, use func(size int64, content io.Reader) error) error {
	if target, err := os.Readlink(path); err == nil {
		return use(int64(len(target)), strings.NewReader(filepath.ToSlash(target)))
	}
	content, err := openFile(path)
	if err != nil {
		return &object.ReadError{Err: err}
	}
	defer func() { _ = content.Close() }()
	info, err := content.Stat()
	if err != nil || !disk.IsFile(info) {
		return &object.ReadError{Err: cmp.Or(err, errors.New("not a file"))}
	}
	return use(info.Size(), content)
}

// hashContent returns the id that a file's bytes have as a blob, or "" if they cannot be read.
func hashContent(repo *git.Repo, path string) (id git.ID) {
	_ = readContent(path, func(size int64, content io.Reader) error {
		h := repo.NewHash("blob", size)
		if n, err := io.Copy(h, content); err == nil && n == size {
			id = git.Sum(h)
		}
		return nil
	})
	return id
}

// storeContent stores a file's bytes unconverted. Known is a blob that is
// stored already and may well be the same.
func (x *session) storeContent(path string, known git.ID) (id git.ID, err error) {
	if known != "" && hashContent(x.Git, path) == known {
		return known, nil
	}
	for range 3 { // it may be cut short while it is read
		err = readContent(path, func(size int64, content io.Reader) (err error) {
			id, err = x.batch.Stream("blob", size, content)
			return err
		})
		if _, unread := errors.AsType[*object.ReadError](err); !unread {
			break
		}
	}
	return id, err
}

// storeAsIs stores a file in this process, and decides on one that cannot be read.
func (c *capture) storeAsIs(f file, old git.Entry) error {
	id, err := c.storeContent(c.Git.Path(f.path), old.ID)
	if _, unread := errors.AsType[*object.ReadError](err); unread {
		delete(c.Raw, f.path)
		if now := statcache.Lstat(c.Git.Path(f.path)); now.Kind == statcache.Absent || now.Kind == statcache.Dir {
			c.edits = append(c.edits, git.Entry{Path: f.path})
			return nil
		}
		f.stat.Stamp = 0 // access can come back with no change to the file
		c.note(f)
		return c.leaveOut(f, ReasonUnreadable)
	}
	entry := git.Entry{Path: f.path, Mode: modeOf(f.stat), ID: id}
	switch {
	case entry.Mode.IsFile() && old.Mode == git.ModeSymlink && !c.config.Bool("core.symlinks", true):
		entry.Mode = old.Mode
	case entry.Mode.IsFile() && !c.config.Bool("core.filemode", true):
		if entry.Mode = git.ModeFile; old.Mode.IsFile() {
			entry.Mode = old.Mode
		}
	}
	c.edits = append(c.edits, entry)
	return err
}
