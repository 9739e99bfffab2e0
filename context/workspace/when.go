package workspace

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
)

// parseWhen reads a moment as people name one. Git's own reader is no use here,
// since it takes whatever it does not understand to mean now.
func parseWhen(s string, now time.Time) (time.Time, error) {
	s = strings.TrimSpace(strings.Trim(strings.TrimSpace(s), "{}"))
	// Each names a span, of which the end is meant.
	for _, form := range []struct {
		layout string
		span   time.Duration
	}{
		{time.RFC3339, time.Second},
		{"2006-01-02 15:04:05 -0700", time.Second},
		{"2006-01-02T15:04:05", time.Second},
		{time.DateTime, time.Second},
		{"2006-01-02 15:04", time.Minute},
		{"2006-01-02T15:04", time.Minute},
		{time.DateOnly, 24 * time.Hour},
		{time.TimeOnly, time.Second},
		{"15:04", time.Minute},
		{"3:04PM", time.Minute},
		{"3PM", time.Minute},
	} {
		t, err := time.ParseInLocation(form.layout, strings.ToUpper(s), now.Location())
		if err != nil {
			continue
		}
		if t.Year() == 0 { // the last time that the clock showed it
			if t = time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location()); t.After(now) {
				t = t.AddDate(0, 0, -1)
			}
		}
		if t.Nanosecond() == 0 {
			t = t.Add(form.span - time.Nanosecond)
		}
		return t, nil
	}
	if ago, ok := parseAgo(strings.ToLower(s)); ok {
		return now.Add(-ago), nil
	}
	return time.Time{}, advice.With(fmt.Errorf("cannot read the time '%s'", text.Shorten(text.Line(s), 80)),
		"write it like '@10 minutes ago', '@yesterday', '@14:30' or '@%s'", now.Format("2006-01-02 15:04"))
}

func parseAgo(s string) (ago time.Duration, ok bool) {
	const day = 24 * time.Hour
	if ago, ok := map[string]time.Duration{"now": 0, "yesterday": day}[s]; ok {
		return ago, true
	}
	s = strings.TrimRight(strings.TrimSuffix(s, "ago"), " .")
	if ago, err := time.ParseDuration(s); err == nil {
		return ago, ago >= 0
	}
	units := map[string]time.Duration{
		"second": time.Second, "sec": time.Second, "minute": time.Minute, "min": time.Minute, "m": time.Minute,
		"hour": time.Hour, "hr": time.Hour, "h": time.Hour, "day": day, "d": day, "week": 7 * day, "w": 7 * day, "month": 30 * day,
	}
	var words []string
	for _, word := range strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || r == '.' || r == ',' }) {
		if i := strings.IndexFunc(word, unicode.IsLetter); i > 0 { // "10min"
			words, word = append(words, word[:i]), word[i:]
		}
		words = append(words, word)
	}
	for ok = len(words) > 0 && len(words) <= 8; ok && len(words) > 0; words = words[2:] {
		count, err := strconv.ParseUint(words[0], 10, 32)
		if words[0] == "a" || words[0] == "an" {
			count, err = 1, nil
		}
		if err != nil || len(words) < 2 {
			return 0, false
		}
		unit := units[strings.TrimSuffix(words[1], "s")]
		ok = unit != 0 && count <= uint64(50*365*day/unit)
		ago += time.Duration(count) * unit
	}
	return ago, ok
}
