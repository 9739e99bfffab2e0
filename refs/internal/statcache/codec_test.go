package statcache

import (
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"testing"
)

func sample() []byte {
	c := New()
	c.Set("a/b\nc", Entry{Kind: File, Flags: 6, Stamp: 1 << 60})
	return c.Marshal([]byte("header"))
}

func TestAnyDamageIsNoticed(t *testing.T) {
	data := sample()
	c, header, err := Unmarshal(data)
	if err != nil {
		t.Fatal(err)
	}
	if entry, _ := c.Get("a/b\nc"); header != "header" || entry != (Entry{Kind: File, Flags: 6, Stamp: 1 << 60}) {
		t.Fatalf("read %q and %+v", header, entry)
	}
	for i := range data {
		flipped := slices.Clone(data)
		flipped[i]++
		for _, damaged := range [][]byte{data[:i], flipped} {
			if _, _, err := Unmarshal(damaged); err == nil {
				t.Errorf("damage at byte %d passed", i)
			}
		}
	}
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(sample()[:len(sample())-4])
	f.Fuzz(func(t *testing.T, body []byte) {
		c, header, err := Unmarshal(binary.LittleEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body)))
		if err != nil {
			return
		}
		for _, folder := range c.Folders {
			folder.Entries()
		}
		again, _, err := Unmarshal(c.Marshal([]byte(header)))
		if err != nil {
			t.Fatal(err)
		}
		for path, folder := range c.Folders {
			if !maps.Equal(folder.Entries(), again.Folders[path].Entries()) {
				t.Fatalf("%q changed", path)
			}
		}
	})
}
