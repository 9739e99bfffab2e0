package memory

import (
	"cmp"
	"slices"
	"time"

	"github.com/git-checkpoint/git-checkpoint/context/internal/clue"
	"github.com/git-checkpoint/git-checkpoint/context/internal/yamltree"
	wall "github.com/git-checkpoint/git-checkpoint/refs/clock"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// Record is the ledger's note on one checkpoint: what was learned about it after
// it was saved. Change Kept, Names and Dropped only through Keep, Release and
// Drop, which move the clock.
type Record struct {
	Version    int      `json:"-" yaml:"version"`
	Kept       bool     `json:"kept"`
	Names      []string `json:"names,omitempty"` // several if machines named it at the same time
	Dropped    bool     `json:"dropped"`
	Clock      int      `json:"-" yaml:"clock"`
	ReplacedBy git.ID   `json:"replaced_by,omitempty"` // what a purge made of it
	StandsFor  git.ID   `json:"stands_for,omitempty"`  // of a cleared copy: its original
	Lacks      int      `json:"lacks,omitempty"`       // and how many findings it goes without
	Runs       []Run    `json:"runs,omitempty"`        // oldest first
	Unknown    Unknown  `json:"-"`
}

// Run is the result of a command on the checkpoint's files.
type Run struct {
	Command  string    `json:"command"`
	Exit     int       `json:"exit"`
	Tests    bool      `json:"tests,omitempty"`    // it ran tests
	Failed   bool      `json:"failed,omitempty"`   // its output shows a failure, whatever Exit says
	Failures []string  `json:"failures,omitempty"` // the tests that failed
	Files    []string  `json:"files,omitempty"`    // that the failures point at
	Clue     string    `json:"clue,omitempty"`     // the head of the error or stack trace
	Summary  string    `json:"summary,omitempty"`  // such as "2 failed, 40 passed"
	Dir      string    `json:"dir,omitempty"`      // where it ran, below the top of the worktree
	Source   string    `json:"source,omitempty"`   // "run", "bisect", "log" or an agent's name
	Trial    bool      `json:"trial,omitempty"`    // run by bisect
	Doubt    string    `json:"doubt,omitempty"`    // why its pass shows nothing of the files
	Time     time.Time `json:"time,omitzero"`
	Unknown  Unknown   `json:"-"`
	// Started, if known, is a time from which the command was to leave the files alone. It is not stored.
	Started time.Time `json:"-"`
}

// FilesChanged is the Doubt of a run that may have seen other files.
const FilesChanged = "files changed while it ran"

// maxRuns is how many runs a record keeps: the newest.
const maxRuns = 20

// Passed reports whether the command exited 0 with no recognised failure.
func (r Run) Passed() bool { return r.Exit == 0 && !r.Failed && len(r.Failures) == 0 }

// Proves reports whether the run shows that the files pass.
func (r Run) Proves() bool { return r.Passed() && r.Doubt == "" }

// Disproves reports whether the run shows that the files fail. A command that
// could not start, was killed or only looked for something does not.
func (r Run) Disproves() bool {
	return r.Failed || len(r.Failures) > 0 || r.Exit > 0 && r.Exit < 126 && !clue.IsLookup(r.Command)
}

// SameCommand reports whether two runs are of one command in one folder.
func (r Run) SameCommand(other Run) bool { return r.Command == other.Command && r.Dir == other.Dir }

// ParseRecord reads a ledger note. No data is an empty record. Of a newer major
// version it reads what it can, and the result is not Writable.
func ParseRecord(data []byte) (Record, error) {
	var r Record
	root, version, err := read(data)
	if err == nil {
		err = decode(root, version, &r)
	}
	r.Version = version
	return r, err
}

// Marshal returns the record as a ledger note. Equal records give equal bytes.
func (r Record) Marshal() []byte {
	r = r.Merge(Record{})
	return yamltree.Write(yamltree.Encode(&r))
}

// Writable returns ErrNewer if changing the record could damage it.
func (r Record) Writable() error { return writable("the ledger", r.Version) }

// Name returns the name given with keep, or "".
func (r Record) Name() string {
	if len(r.Names) == 0 {
		return ""
	}
	return r.Names[0]
}

// Keep protects the checkpoint, under a new name unless that is empty.
func (r *Record) Keep(name string) {
	r.Kept, r.Dropped, r.Clock = true, false, r.Clock+1
	if name != "" {
		r.Names = []string{name}
	}
}

// Release takes back Keep or Drop.
func (r *Record) Release() {
	r.Kept, r.Names, r.Dropped, r.Clock = false, nil, false, r.Clock+1
}

// Drop says that the checkpoint was deleted, so that no sync brings it back. A
// Keep made elsewhere at the same time wins.
func (r *Record) Drop() {
	r.Release()
	r.Dropped, r.Runs = true, nil
}

// AddRun records a result, at the present time unless it has one.
func (r *Record) AddRun(run Run) {
	now, timed := wall.Now(), !run.Time.IsZero()
	if !timed {
		run.Time = now
	}
	// It is the latest, even if an earlier one was timed by a clock that is ahead.
	if n := len(r.Runs); n > 0 && (!timed || r.Runs[n-1].Time.After(now)) {
		run.Time = wall.Next(r.Runs[n-1].Time, run.Time)
	}
	r.Runs = mergeRuns(r.Runs, []Run{run})
}

// Latest returns the last run of each command, oldest first, without bisect's.
func (r Record) Latest() []Run {
	var latest []Run
	for _, run := range r.Runs {
		if !run.Trial {
			latest = slices.DeleteFunc(latest, run.SameCommand)
			latest = append(latest, run)
		}
	}
	return latest
}

// Green reports whether a command passed when it last ran here, and none failed.
// One that has failed after passing on these same files is flaky, and must have
// passed twice since.
func (r Record) Green() bool {
	type score struct{ passes, owed int }
	scores, proven := map[[2]string]score{}, false
	for _, run := range r.Runs {
		key := [2]string{run.Command, run.Dir}
		switch s := scores[key]; {
		case run.Trial:
		case run.Proves():
			scores[key], proven = score{s.passes + 1, max(s.owed-1, 0)}, true
		case run.Disproves():
			scores[key] = score{s.passes, 1 + min(s.passes, 1)}
		}
	}
	for _, s := range scores {
		proven = proven && s.owed == 0
	}
	return proven
}

// Failures returns the runs, oldest first, that make a record which is not Green a failed
// one: the Latest that disprove, and the very last if it did not pass.
func (r Record) Failures() (failed []Run) {
	if r.Green() {
		return nil
	}
	latest := r.Latest()
	for i, run := range latest {
		if run.Disproves() || i == len(latest)-1 && !run.Passed() {
			failed = append(failed, run)
		}
	}
	return failed
}

// Merge returns all that two records know. The result is the same in any order
// and however often one is merged in.
func (r Record) Merge(other Record) Record {
	if other.Clock > r.Clock {
		r, other = other, r
	}
	if r.Clock == other.Clock {
		r.Kept, r.Dropped = r.Kept || other.Kept, r.Dropped || other.Dropped
		r.Names = slices.Concat(r.Names, other.Names)
	}
	r.Names = slices.Compact(slices.Sorted(slices.Values(r.Names)))
	r.Dropped = r.Dropped && !r.Kept
	r.Version = max(r.Version, other.Version, Version)
	r.ReplacedBy = max(r.ReplacedBy, other.ReplacedBy)
	r.StandsFor, r.Lacks = max(r.StandsFor, other.StandsFor), max(r.Lacks, other.Lacks)
	r.Runs = mergeRuns(r.Runs, other.Runs)

	r.Unknown = slices.Concat(r.Unknown, other.Unknown)
	slices.SortFunc(r.Unknown, func(a, b yamltree.Node) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), yamltree.Compare(b, a))
	})
	r.Unknown = slices.CompactFunc(r.Unknown, func(a, b yamltree.Node) bool { return a.Key == b.Key })
	return r
}

func mergeRuns(a, b []Run) []Run {
	runs := slices.Concat(a, b)
	for i := range runs {
		runs[i].Time = yamltree.Storable(runs[i].Time)
	}
	compare := func(a, b Run) int {
		if c := a.Time.Compare(b.Time); c != 0 {
			return c
		}
		return yamltree.Compare(yamltree.Encode(&a), yamltree.Encode(&b))
	}
	slices.SortFunc(runs, compare)
	runs = slices.CompactFunc(runs, func(a, b Run) bool { return compare(a, b) == 0 })
	// Bisect's trials go first, so that they never push out a real result.
	for _, trial := range []bool{true, false} {
		excess := len(runs) - maxRuns
		runs = slices.DeleteFunc(runs, func(run Run) bool {
			if run.Trial != trial || excess <= 0 {
				return false
			}
			excess--
			return true
		})
	}
	return runs
}

// Unite gives a checkpoint and its cleared copies one record: what is decided or
// learned of either holds for all. Only a purge of a copy leaves the others as they are.
func Unite(ledger map[git.ID]Record) {
	var copies []git.ID
	for id, record := range ledger {
		if record.StandsFor != "" && record.ReplacedBy == "" {
			copies = append(copies, id)
		}
	}
	join := func(into, from git.ID) {
		theirs := ledger[from]
		theirs.StandsFor, theirs.Lacks = "", 0
		ledger[into] = ledger[into].Merge(theirs)
	}
	for _, id := range copies {
		join(ledger[id].StandsFor, id)
	}
	for _, id := range copies {
		join(id, ledger[id].StandsFor)
	}
}
