package private

import "fmt"

// The limits, for each worktree.
const (
	MaxSmall = 10 << 20  // bytes of a file that is ignored or secret
	MaxLarge = 512 << 20 // of one that is left out for its size or by .checkpointignore
	MaxTotal = 1 << 30   // of all together
	MaxFiles = 1000
	MaxCrowd = 500 // names in one folder that is left out, or ignored files with one extension
	MaxRepos = 20  // repositories in folders that are left out

	maxDaily   = 2 << 30  // bytes of new versions, each of which costs its whole size
	alwaysKept = 64 << 10 // a smaller file is kept past that, and past MaxTotal
	keepFree   = 1 << 30  // of the spare's disk, against files over MaxSmall
)

// Limit is why something is not kept, as one word.
type Limit string

// The limits that a path can pass.
const (
	LimitSmall      Limit = "too-large"
	LimitLarge      Limit = "far-too-large"
	LimitTotal      Limit = "over-total"
	LimitFiles      Limit = "too-many"
	LimitCrowd      Limit = "crowd"
	LimitRepos      Limit = "too-many-repositories"
	LimitDaily      Limit = "over-daily"
	LimitRoom       Limit = "no-room"
	LimitUnreadable Limit = "unreadable"
	LimitPurged     Limit = "purged-text"
)

// Describe returns the limit in words, to follow a path.
func (l Limit) Describe() string {
	switch l {
	case LimitSmall:
		return fmt.Sprintf("ignored or secret, and larger than %d MiB", MaxSmall>>20)
	case LimitLarge:
		return fmt.Sprintf("larger than %d MiB", MaxLarge>>20)
	case LimitTotal:
		return fmt.Sprintf("private files exceed %d GiB in all", MaxTotal>>30)
	case LimitFiles:
		return fmt.Sprintf("there are more than %d private files", MaxFiles)
	case LimitCrowd:
		return fmt.Sprintf("more than %d files, so taken for a program's", MaxCrowd)
	case LimitRepos:
		return fmt.Sprintf("there are more than %d ignored repositories", MaxRepos)
	case LimitDaily:
		return fmt.Sprintf("private files have added %d GiB to the spare today", maxDaily>>30)
	case LimitRoom:
		return "the spare's disk is nearly full"
	case LimitUnreadable:
		return "cannot be read"
	case LimitPurged:
		return "holds a purged text"
	}
	return string(l)
}
