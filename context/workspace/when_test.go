package workspace

import (
	"testing"
	"time"
)

var someNoon = time.Date(2026, 6, 17, 12, 0, 0, 0, time.UTC)

func TestTimesAsPeopleNameThem(t *testing.T) {
	for given, want := range map[string]string{
		"10 minutes ago": "06-17 11:50:00", "{10.minutes.ago}": "06-17 11:50:00", "10min": "06-17 11:50:00", "1h30m": "06-17 10:30:00",
		"An Hour Ago": "06-17 11:00:00", "1 day, 2 hours ago": "06-16 10:00:00", "yesterday": "06-16 12:00:00",
		"9:30": "06-17 09:30:59", "14:30": "06-16 14:30:59", "3pm": "06-16 15:00:59", "2026-06-01": "06-01 23:59:59",
		"2026-06-01T10:00:00+02:00": "06-01 08:00:00",
		"":                          "", "soon": "", "-5m": "", "10": "", "10 parsecs ago": "", "99999999 weeks ago": "", "25:00": "",
	} {
		got, err := parseWhen(given, someNoon)
		if (err != nil) != (want == "") || err == nil && got.UTC().Format("01-02 15:04:05") != want {
			t.Errorf("%q gives %v, %v; want %q", given, got, err, want)
		}
	}
}

func FuzzParseAgo(f *testing.F) {
	f.Add("1 day, 2 hours ago")
	f.Add("1h30m")
	f.Fuzz(func(t *testing.T, s string) {
		if ago, ok := parseAgo(s); ok && ago < 0 {
			t.Fatalf("%q lies in the future", s)
		}
	})
}
