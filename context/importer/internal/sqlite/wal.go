package sqlite

import (
	"bytes"
	"encoding/binary"
	"maps"
)

// committedPages returns the newest version of each page in a write-ahead log.
// As in SQLite, the log ends at the first frame that is stale or torn, and what
// follows its last commit does not count.
func committedPages(wal []byte, pageSize int) map[uint32][]byte {
	const magic, headerSize, frameHeaderSize = 0x377f0682, 32, 24
	be := binary.BigEndian
	if len(wal) < headerSize || be.Uint32(wal)&^1 != magic || int(be.Uint32(wal[8:])) != pageSize || pageSize%8 != 0 {
		return nil
	}
	var order binary.ByteOrder = binary.LittleEndian
	if wal[3]&1 == 1 {
		order = be
	}
	var sum [2]uint32
	add := func(data []byte) {
		for ; len(data) > 0; data = data[8:] {
			sum[0] += order.Uint32(data) + sum[1]
			sum[1] += order.Uint32(data[4:]) + sum[0]
		}
	}
	add(wal[:24])

	committed, pending := map[uint32][]byte{}, map[uint32][]byte{}
	for frames := wal[headerSize:]; len(frames) >= frameHeaderSize+pageSize; frames = frames[frameHeaderSize+pageSize:] {
		page := frames[frameHeaderSize:][:pageSize]
		add(frames[:8])
		add(page)
		if !bytes.Equal(frames[8:16], wal[16:24]) || sum != [2]uint32{be.Uint32(frames[16:]), be.Uint32(frames[20:])} {
			break
		}
		pending[be.Uint32(frames)] = page
		if be.Uint32(frames[4:]) != 0 {
			maps.Copy(committed, pending)
			clear(pending)
		}
	}
	return committed
}
