// Package sqlite reads whole tables out of the bytes of an SQLite database.
// Unlike SQLite itself it needs no cgo and never writes beside the database,
// which opening one in WAL mode does. See https://www.sqlite.org/fileformat2.html.
package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"
)

// Magic starts every database.
const Magic = "SQLite format 3\x00"

var errDamaged = errors.New("the database is damaged or cut short")

// DB is a database as of its last commit.
type DB struct {
	main     []byte
	logged   map[uint32][]byte // pages that the write-ahead log replaces
	pageSize int
	usable   int
}

// Row maps a table's column names, in lower case, to their values as text.
type Row map[string]string

// Open reads a database and its write-ahead log, which may be empty.
func Open(main, wal []byte) (*DB, error) {
	if len(main) < 100 || !bytes.HasPrefix(main, []byte(Magic)) {
		return nil, errors.New("not an SQLite database")
	}
	db := &DB{main: main, pageSize: int(binary.BigEndian.Uint16(main[16:]))}
	if db.pageSize == 1 {
		db.pageSize = 1 << 16
	}
	if db.usable = db.pageSize - int(main[20]); db.usable < 480 {
		return nil, errDamaged
	}
	db.logged = committedPages(wal, db.pageSize)
	first, err := db.page(1)
	if err != nil {
		return nil, err
	}
	if binary.BigEndian.Uint32(first[56:]) > 1 {
		return nil, errors.New("the database's text is not UTF-8")
	}
	return db, nil
}

func (db *DB) page(n uint32) ([]byte, error) {
	if page, ok := db.logged[n]; ok {
		return page[:db.usable], nil
	}
	end := int64(n) * int64(db.pageSize)
	if n == 0 || end > int64(len(db.main)) {
		return nil, errDamaged
	}
	return db.main[end-int64(db.pageSize):][:db.usable], nil
}

// Rows returns a table's rows, oldest first. A table that is not there has none.
func (db *DB) Rows(table string) ([]Row, error) {
	schema, err := db.records(1)
	if err != nil {
		return nil, err
	}
	for _, entry := range schema { // type, name, table, root page, SQL
		if len(entry) < 5 || entry[0] != "table" || !strings.EqualFold(entry[1], table) {
			continue
		}
		root, err := strconv.ParseUint(entry[3], 10, 32)
		if err != nil {
			return nil, errDamaged
		}
		records, err := db.records(uint32(root))
		if err != nil {
			return nil, err
		}
		names := columns(entry[4])
		rows := make([]Row, len(records))
		for i, record := range records {
			rows[i] = Row{}
			for j := range min(len(names), len(record)) {
				rows[i][names[j]] = record[j]
			}
		}
		return rows, nil
	}
	return nil, nil
}

// columns returns the first word of each definition in a CREATE TABLE.
func columns(sql string) []string {
	var names []string
	depth, start := 0, 0
	var quote rune
	for i, r := range sql {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"':
			quote = r
		case r == '(':
			if depth++; depth == 1 {
				start = i + 1
			}
		case depth == 1 && (r == ',' || r == ')'):
			if words := strings.Fields(sql[start:i]); len(words) > 0 {
				names = append(names, strings.ToLower(strings.Trim(words[0], "\"'`[]")))
			}
			start = i + 1
		case r == ')':
			depth--
		}
	}
	return names
}

// scan is one walk of a table. It reads no page twice and no more bytes than
// the files hold, so a damaged database cannot make it loop or swell.
type scan struct {
	*DB
	seen    map[uint32]bool
	budget  int
	records [][]string
}

func (db *DB) records(root uint32) ([][]string, error) {
	s := scan{DB: db, seen: map[uint32]bool{}, budget: len(db.main) + len(db.logged)*db.pageSize}
	err := s.walk(root)
	return s.records, err
}

func (s *scan) once(n uint32) ([]byte, error) {
	if s.seen[n] {
		return nil, errDamaged
	}
	s.seen[n] = true
	return s.page(n)
}

func (s *scan) walk(n uint32) error {
	const interior, leaf = 5, 13
	page, err := s.once(n)
	if err != nil {
		return err
	}
	header := page
	if n == 1 {
		header = page[100:]
	}
	pointers := header[8:]
	if header[0] == interior {
		pointers = header[12:]
	}
	cells := int(binary.BigEndian.Uint16(header[3:]))
	if header[0] != interior && header[0] != leaf || 2*cells > len(pointers) {
		return errDamaged
	}
	for i := range cells {
		at := int(binary.BigEndian.Uint16(pointers[2*i:]))
		switch {
		case at+4 > len(page):
			err = errDamaged
		case header[0] == interior:
			err = s.walk(binary.BigEndian.Uint32(page[at:]))
		default:
			err = s.cell(page[at:])
		}
		if err != nil {
			return err
		}
	}
	if header[0] == interior {
		return s.walk(binary.BigEndian.Uint32(header[8:]))
	}
	return nil
}

// cell reads one row, whose end may be on a chain of overflow pages.
func (s *scan) cell(cell []byte) error {
	length, cell := varint(cell)
	_, cell = varint(cell) // the row id
	if length > uint64(s.budget) {
		return errDamaged
	}
	size := int(length)
	s.budget -= size
	local := size
	if most := s.usable - 35; size > most {
		least := (s.usable-12)*32/255 - 23
		if local = least + (size-least)%(s.usable-4); local > most {
			local = least
		}
	}
	if local > len(cell) || local < size && local+4 > len(cell) {
		return errDamaged
	}
	payload := bytes.Clone(cell[:local])
	for next := cell[local:]; len(payload) < size; {
		page, err := s.once(binary.BigEndian.Uint32(next))
		if err != nil {
			return err
		}
		payload, next = append(payload, page[4:min(len(page), 4+size-len(payload))]...), page
	}
	record, err := decode(payload)
	s.records = append(s.records, record)
	return err
}

// decode splits a record into its values.
func decode(payload []byte) ([]string, error) {
	headerSize, rest := varint(payload)
	start := len(payload) - len(rest)
	if headerSize > uint64(len(payload)) || int(headerSize) < start {
		return nil, errDamaged
	}
	var values []string
	for types, body := payload[start:headerSize], payload[headerSize:]; len(types) > 0; {
		var serial uint64
		serial, types = varint(types)
		size := (serial - 12) / 2
		if serial < 12 {
			size = [...]uint64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0}[serial]
		}
		if size > uint64(len(body)) {
			return nil, errDamaged
		}
		values, body = append(values, value(serial, body[:size])), body[size:]
	}
	return values, nil
}

func value(serial uint64, data []byte) string {
	switch {
	case serial >= 1 && serial <= 6:
		n := int64(int8(data[0]))
		for _, b := range data[1:] {
			n = n<<8 | int64(b)
		}
		return strconv.FormatInt(n, 10)
	case serial == 7:
		return strconv.FormatFloat(math.Float64frombits(binary.BigEndian.Uint64(data)), 'g', -1, 64)
	case serial == 8, serial == 9:
		return strconv.FormatUint(serial-8, 10)
	}
	return string(data)
}

// varint reads SQLite's big-endian integer of one to nine bytes.
func varint(data []byte) (n uint64, rest []byte) {
	for i, b := range data {
		if i == 8 {
			return n<<8 | uint64(b), data[9:]
		}
		if n = n<<7 | uint64(b&0x7f); b < 0x80 {
			return n, data[i+1:]
		}
	}
	return n, nil
}
