package notify

import (
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
)

// slack is how many folders that are no longer there the journal may remember.
const slack = 4096

// journal knows when each folder last changed. A token is "<epoch>:<clock>",
// and means nothing to a journal of another epoch.
type journal struct {
	epoch   string
	clock   uint64
	changed map[string]uint64
	relied  map[string]bool // the folders that saves have said they rely on
}

func newJournal() journal {
	return journal{epoch: rand.Text(), changed: map[string]uint64{}, relied: map[string]bool{}}
}

// mark records a change, in a tree of the given number of folders.
func (j *journal) mark(folder string, folders int) {
	j.bound(folders)
	j.clock++
	j.changed[folder] = j.clock
}

func (j *journal) rely(on []string, folders int) {
	j.bound(folders)
	for _, folder := range on {
		j.relied[folder] = true
	}
}

// bound begins a new epoch rather than let the journal outgrow the tree.
func (j *journal) bound(folders int) {
	if max(len(j.changed), len(j.relied)) > 2*folders+slack {
		*j = newJournal()
	}
}

func (j *journal) token() string { return fmt.Sprintf("%s:%d", j.epoch, j.clock) }

// since returns the folders that changed after token, if the token is ours.
func (j *journal) since(token string) (folders []string, ours bool) {
	epoch, clock, _ := strings.Cut(token, ":")
	then, err := strconv.ParseUint(clock, 10, 64)
	if err != nil || epoch != j.epoch || then > j.clock {
		return nil, false
	}
	for folder, when := range j.changed {
		if when > then {
			folders = append(folders, folder)
		}
	}
	return folders, true
}
