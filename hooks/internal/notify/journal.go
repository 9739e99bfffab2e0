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
}

func newJournal() journal {
	return journal{epoch: rand.Text(), changed: map[string]uint64{}}
}

// mark records a change, in a tree of the given number of folders.
func (j *journal) mark(folder string, folders int) {
	if len(j.changed) > 2*folders+slack {
		*j = newJournal()
	}
	j.clock++
	j.changed[folder] = j.clock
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
