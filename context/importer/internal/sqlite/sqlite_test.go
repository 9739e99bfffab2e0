package sqlite

import (
	"os"
	"strconv"
	"strings"
	"testing"
)

func fixture(t testing.TB) (main, wal []byte) {
	t.Helper()
	main, err := os.ReadFile("testdata/state.db")
	if err == nil {
		wal, err = os.ReadFile("testdata/state.db-wal")
	}
	if err != nil {
		t.Fatal(err)
	}
	return main, wal
}

func pins(main, wal []byte) ([]Row, error) {
	db, err := Open(main, wal)
	if err != nil {
		return nil, err
	}
	return db.Rows("pins")
}

func TestRowsSpanPagesAndTheLog(t *testing.T) {
	rows, err := pins(fixture(t))
	if err != nil || len(rows) != 61 {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for i, row := range rows[:60] {
		if row["path"] != "file"+strconv.Itoa(i+1) || row["n"] != strconv.Itoa(-1000*(i+1)) {
			t.Errorf("row %d is %v", i, row)
		}
	}
	if rows[1]["note"] != strings.Repeat("0", 1400) {
		t.Errorf("the long note is %q", rows[1]["note"])
	}
	if last := rows[60]; last["path"] != "only in the log" || last["note"] != "" || last["n"] != "1" {
		t.Errorf("the logged row is %v", last)
	}
}

func TestATornLogIsLeftOut(t *testing.T) {
	main, wal := fixture(t)
	wal[len(wal)-1] ^= 1
	if rows, err := pins(main, wal); err != nil || len(rows) != 60 {
		t.Errorf("%d rows, %v", len(rows), err)
	}
}

func TestACutDatabaseIsAnError(t *testing.T) {
	main, _ := fixture(t)
	for n := range main {
		if _, err := pins(main[:n], nil); err == nil {
			t.Fatalf("cut at %d of %d went unnoticed", n, len(main))
		}
	}
}

func FuzzRows(f *testing.F) {
	main, wal := fixture(f)
	f.Add(main, wal)
	f.Fuzz(func(t *testing.T, main, wal []byte) {
		rows, _ := pins(main, wal)
		if len(rows) > len(main)+len(wal) {
			t.Errorf("%d rows out of %d bytes", len(rows), len(main)+len(wal))
		}
	})
}
