package statcache

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"iter"
	"strings"
	"unsafe"
)

// A stored cache is the magic, the user's header, the folders, and a CRC-32 of
// all that. Strings follow their 32-bit length. A folder is its path, stamp,
// two flag bytes and its entries as one string, so that it can be skipped.
const magic = "git-checkpoint stat cache 1\n"

// entryTail is the bytes of kind, flags and stamp that follow a name and its NUL.
const entryTail = 1 + 2 + 8

var errDamaged = errors.New("the stat cache is damaged")

// Marshal returns the cache as it is stored, with a header of the user's.
func (c *Cache) Marshal(header []byte) []byte {
	size := len(magic) + len(header) + 4096
	for _, f := range c.Folders {
		size += len(f.Path) + max(len(f.packed), 32*len(f.entries)) + 18
	}
	b := appendString(append(make([]byte, 0, size), magic...), string(header))
	for _, f := range c.Folders {
		b = binary.LittleEndian.AppendUint64(appendString(b, f.Path), uint64(f.Stamp))
		b = append(b, flagByte(f.Tracked), flagByte(f.Announced))
		if f.entries == nil {
			b = appendString(b, f.packed)
			continue
		}
		start := len(b)
		b = append(b, 0, 0, 0, 0)
		for name, e := range f.entries {
			b = append(append(b, name...), 0, byte(e.Kind))
			b = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint16(b, uint16(e.Flags)), uint64(e.Stamp))
		}
		binary.LittleEndian.PutUint32(b[start:], uint32(len(b)-start-4))
	}
	return binary.LittleEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func appendString(b []byte, s string) []byte {
	return append(binary.LittleEndian.AppendUint32(b, uint32(len(s))), s...)
}

func flagByte(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// Unmarshal reads a stored cache. It keeps data, which must not change afterwards.
func Unmarshal(data []byte) (cache *Cache, header string, err error) {
	end := len(data) - 4
	if end < len(magic) || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, "", errDamaged
	}
	rest, ok := strings.CutPrefix(unsafe.String(&data[0], end), magic)
	take := func(n uint64) (s string) {
		if ok = ok && n <= uint64(len(rest)); ok {
			s, rest = rest[:n], rest[n:]
		}
		return s
	}
	header = take(number(take(4)))
	cache = &Cache{Folders: make(map[string]*Folder, len(rest)/400)}
	for ok && rest != "" {
		f := &Folder{Path: take(number(take(4)))}
		f.Stamp, f.Tracked, f.Announced = Stamp(number(take(8))), number(take(1)) == 1, number(take(1)) == 1
		f.packed = take(number(take(4)))
		cache.Folders[f.Path] = f
	}
	if !ok || cache.Folders[""] == nil {
		return nil, "", errDamaged
	}
	return cache, header, nil
}

// number reads a little-endian number of any width.
func number(s string) (n uint64) {
	for i := range len(s) {
		n |= uint64(s[i]) << (8 * i)
	}
	return n
}

func unpack(packed string) iter.Seq2[string, Entry] {
	return func(yield func(string, Entry) bool) {
		for {
			name, rest, _ := strings.Cut(packed, "\x00")
			if len(rest) < entryTail ||
				!yield(name, Entry{Kind: Kind(rest[0]), Flags: Flags(number(rest[1:3])), Stamp: Stamp(number(rest[3:entryTail]))}) {
				return
			}
			packed = rest[entryTail:]
		}
	}
}
