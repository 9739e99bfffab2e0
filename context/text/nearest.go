package text

import "strings"

// Nearest returns the choice that word is most likely a slip for, or "" when
// none is close.
func Nearest(word string, choices []string) string {
	if word == "" || len(word) > 100 {
		return ""
	}
	best, least := "", max(2, len(word)/3)+1
	if len(word) < 4 {
		least = 2
	}
	for _, choice := range choices {
		d := distance([]rune(word), []rune(choice))
		if len(word) >= 3 && (strings.HasPrefix(choice, word) || strings.HasSuffix(choice, "."+word)) {
			d = min(d, 1)
		}
		if d < least {
			best, least = choice, d
		}
	}
	return best
}

// distance counts the insertions, deletions, substitutions and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], d[i-2][j-2]+1)
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
