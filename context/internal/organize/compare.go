package organize

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
)

// The comparisons err towards "different": a note that is wrongly archived stops
// reaching agents, while a duplicate only takes room.
const negations = " not no never don doesn didn isn aren cannot won shouldn mustn avoid stop without "

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// note is a note with its words.
type note struct {
	*memory.Note
	wording string // equal for notes that say the same
	all     []string
	words   []string // without stop words, negations and endings
	set     []string // words, sorted and each once
	negated bool
	earlier []*note // older notes that share a rare word
}

func read(n *memory.Note) *note {
	whole := strings.ToLower(cmp.Or(n.Detail, n.Text)) // or SQLite would be two words, and sqlite one
	read := &note{Note: n, wording: text.Wording(cmp.Or(n.Detail, n.Text)), all: text.Words(strings.NewReplacer("++", "pp", "#", "sharp ").Replace(whole))}
	for _, word := range read.all {
		switch {
		case among(negations, word):
			read.negated = !read.negated
		case text.IsStopWord(word), read.negated && word == "longer":
		default:
			read.words = append(read.words, text.Stem(word))
		}
	}
	read.set = slices.Compact(slices.Sorted(slices.Values(read.words)))
	return read
}

// findNeighbours bounds the pairs that are compared, however many notes there are.
func findNeighbours(notes []*note) {
	const rareWords, perWord = 4, 12
	count, holders := map[string]int{}, map[string][]*note{}
	keys := make([][]string, len(notes))
	for i, n := range notes {
		keys[i] = slices.Concat(n.set, n.Files, []string{strings.Join(n.words, " ") + "."})
		for _, key := range keys[i] {
			count[key]++
		}
	}
	for i, n := range notes {
		shared := slices.DeleteFunc(slices.Clone(keys[i]), func(key string) bool { return len(holders[key]) == 0 })
		slices.SortStableFunc(shared, func(a, b string) int { return count[a] - count[b] })
		for _, key := range shared[:min(len(shared), rareWords)] {
			for _, other := range slices.Backward(holders[key][max(0, len(holders[key])-perWord):]) {
				if !slices.Contains(n.earlier, other) {
					n.earlier = append(n.earlier, other)
				}
			}
		}
		for _, key := range keys[i] {
			holders[key] = append(holders[key], n)
		}
	}
}

func shared(a, b *note) (count int) {
	for x, y := a.set, b.set; len(x) > 0 && len(y) > 0; {
		switch strings.Compare(x[0], y[0]) {
		case -1:
			x = x[1:]
		case 1:
			y = y[1:]
		default:
			x, y, count = x[1:], y[1:], count+1
		}
	}
	return count
}

func isNumber(word string) bool { return strings.IndexFunc(word, unicode.IsDigit) == 0 }

func related(a, b *note) bool {
	if slices.ContainsFunc(a.Files, func(path string) bool { return slices.Contains(b.Files, path) }) {
		return true
	}
	both := shared(a, b)
	return both >= 2 && 4*both >= len(a.words)+len(b.words)-both
}

// replaces reports whether a later note says that an earlier one no longer holds.
func replaces(later, earlier *note) bool {
	switch named := slices.Index(later.all, earlier.ID); {
	case strings.HasSuffix(later.wording, "?"):
		return false
	case named > 0:
		return among(" replaces supersedes corrects ", later.all[named-1]) && (named == 1 || !among(negations, later.all[named-2]))
	case len(earlier.words) == 0 || len(earlier.all) < 2:
		return false
	case slices.Equal(later.words, earlier.words):
		return later.negated != earlier.negated && slices.Equal(later.affirmed(), earlier.affirmed())
	case later.negated || earlier.negated:
		return false
	}
	return setsAnew(later, earlier) || choosesAnew(later, earlier)
}

// affirmed returns the note's wording without the words that deny or insist.
func (n *note) affirmed() []string {
	return slices.DeleteFunc(strings.Fields(n.wording), func(word string) bool {
		return among(" do does not never don't don’t doesn't no longer always ", word)
	})
}

// setsAnew knows "the timeout is 30s" after "the timeout is 5s": all but a number is
// equal. Only "the" and "is" show that there is a single such thing.
func setsAnew(later, earlier *note) bool {
	was, now := strings.Fields(earlier.wording), strings.Fields(strings.Replace(later.wording, " is now ", " is ", 1))
	at := slices.Index(was, "is") + 1
	return earlier.all[0] == "the" && later.all[0] == "the" && at > 1 && at < len(was) && len(now) == len(was) &&
		isNumber(was[at]) && isNumber(now[at]) && was[at] != now[at] && slices.Equal(was[:at], now[:at]) && slices.Equal(was[at+1:], now[at+1:])
}

// choosesAnew knows "use Postgres instead of SQLite for storage", and "switched from
// SQLite to Postgres for storage", after "use SQLite for storage". The later note must
// be the earlier with one word exchanged: any more could be a doubt or an exception.
func choosesAnew(later, earlier *note) bool {
	was, now := strings.Fields(earlier.wording), strings.Fields(strings.Replace(later.wording, " rather than ", " instead of ", 1))
	if len(now) >= 5 && now[0] == "switched" && now[1] == "from" && now[3] == "to" {
		return now[2] != now[4] && slices.Equal(was, slices.Concat([]string{"use", now[2]}, now[5:]))
	}
	at := slices.Index(now, "instead")
	if at < 2 || len(now) != len(was)+3 || at+2 >= len(now) || now[at+1] != "of" {
		return false
	}
	rejected, now := now[at+2], slices.Concat(now[:at], now[at+3:])
	place := slices.Index(was, rejected)
	return place > 0 && now[place] != rejected && slices.Equal(was[:place], now[:place]) && slices.Equal(was[place+1:], now[place+1:])
}
