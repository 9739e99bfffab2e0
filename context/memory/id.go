package memory

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"strings"
)

// newID returns a random id for an item.
func newID() string { return KeyID(rand.Text()) }

// KeyID returns the id that every machine gives to the thing that parts name,
// so that it is one item after a merge however often it was added.
func KeyID(parts ...string) string {
	// A letter comes first, so that YAML never takes an id for a number. There
	// are no vowels, so that it never spells a word.
	const letters, alphabet = 19, "bcdfghjkmnpqrstvwxz23456789"
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	n := binary.BigEndian.Uint64(sum[:])
	id, base := make([]byte, 8), uint64(letters)
	for i := range id {
		id[i] = alphabet[n%base]
		n, base = n/base, uint64(len(alphabet))
	}
	return string(id)
}
