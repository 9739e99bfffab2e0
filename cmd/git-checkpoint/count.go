package main

import "github.com/spf13/pflag"

// maxCount is the value of -n. As in git, 0 shows nothing and -1 all.
type maxCount int

func bindMaxCount(fs *pflag.FlagSet, fallback int) *maxCount {
	return (*maxCount)(fs.IntP("max-count", "n", fallback, "show at most this `number`; -1 for all"))
}

// limit is the count for a package, to which 0 means all.
func (n maxCount) limit() int { return max(int(n), 0) }

func first[T any](items []T, n maxCount) []T {
	if n < 0 {
		return orEmpty(items)
	}
	return orEmpty(items[:min(len(items), int(n))])
}
