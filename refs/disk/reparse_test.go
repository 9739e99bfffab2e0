package disk

import (
	"io/fs"
	"testing"
)

// The modes are those that package os gives on Windows.
func TestPlaceholdersArePlainAndJunctionsAreNot(t *testing.T) {
	for name, c := range map[string]struct {
		mode   fs.FileMode
		folder bool
		want   fs.FileMode
	}{
		"file placeholder":   {fs.ModeIrregular | 0o444, false, 0o444},
		"folder placeholder": {fs.ModeIrregular | fs.ModeDir | 0o777, true, fs.ModeDir | 0o777},
		"junction":           {fs.ModeIrregular | 0o666, true, fs.ModeIrregular | 0o666},
		"link to a folder":   {fs.ModeSymlink | 0o666, true, fs.ModeSymlink | 0o666},
		"socket":             {fs.ModeSocket | 0o666, false, fs.ModeSocket | 0o666},
	} {
		if got := plainMode(c.mode, c.folder); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestAJunctionNamesItsTargetTwice(t *testing.T) {
	const want = "\x03\x00\x00\xa0\x24\x00\x00\x00" + "\x00\x00\x10\x00\x12\x00\x08\x00" +
		"\\\x00?\x00?\x00\\\x00C\x00:\x00\\\x00\xe9\x00\x00\x00" + "C\x00:\x00\\\x00\xe9\x00\x00\x00"
	if got, local := mountPoint(`C:\é`); !local || string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, local := mountPoint(`\\server\share\x`); local {
		t.Error("a junction cannot lead to a share")
	}
}
