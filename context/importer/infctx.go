package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-checkpoint/git-checkpoint/context/importer/internal/sqlite"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
)

type infIntent struct {
	Goal        string   `json:"developer_goal"`
	Decisions   []string `json:"decisions"`
	Tasks       []string `json:"active_tasks"`
	Questions   []string `json:"open_questions"`
	Issues      []string `json:"unresolved_issues"`
	Assumptions []string `json:"assumptions"`
}

// infFile is any of Infinite Context's JSON files: a snapshot, the manifest, or
// intent_state.json, which has a snapshot's intent at its top.
type infFile struct {
	infIntent
	Schema     float64   `json:"schema_version"`
	Created    string    `json:"created_at"`
	Intent     infIntent `json:"intent"`
	WorkingSet struct {
		Pins []string `json:"pins"`
		Next string   `json:"next_likely_action"`
	} `json:"working_set"`
}

func parseInf(data []byte) (infFile, error) {
	var file infFile
	content := strings.TrimSpace(text.Decode(data))
	if content == "" {
		return file, nil
	}
	err := json.Unmarshal([]byte(content), &file)
	if shape, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return file, fmt.Errorf("line %d: not a value that Infinite Context writes there", text.LineAt(content, int(shape.Offset)))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return file, fmt.Errorf("line %d: %w", text.LineAt(content, int(syntax.Offset)), err)
	}
	if err == nil && file.Schema > 1 {
		err = advice.With(fmt.Errorf("its schema version is %g, and only 1 is known", file.Schema), "a newer git-checkpoint may read it")
	}
	return file, err
}

// readInfFile reads one snapshot, or intent_state.json, on its own.
func (s *source) readInfFile(data []byte) error {
	file, err := parseInf(data)
	if err == nil {
		s.knowInf(file, file.infIntent)
	}
	return err
}

// readInfFolder reads .infctx: the database, which has every decision with its
// reasons, then the newest snapshot as the live intent overrides it.
func (s *source) readInfFolder(dir string) error {
	var newest, live infFile
	if err := s.readIfThere(filepath.Join(dir, "metadata", "manifest.json"), func(data []byte) error {
		_, err := parseInf(data)
		return err
	}); err != nil {
		return err
	}
	if db := filepath.Join(dir, "metadata", "state.db"); exists(db) {
		if err := s.readInfDatabase(db); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(filepath.Join(dir, "snapshots"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refuse(dir, err)
	}
	for _, entry := range entries {
		if ok, _ := filepath.Match("snap-*.json", entry.Name()); !ok {
			continue
		}
		path := filepath.Join(dir, "snapshots", entry.Name())
		data, err := disk.ReadRegular(path, maxText)
		if err != nil {
			return refuse(path, err)
		}
		file, err := parseInf(data)
		if err != nil {
			return refuse(path, err)
		}
		if !parseTime(file.Created).Before(parseTime(newest.Created)) {
			newest = file
		}
	}
	err = s.readIfThere(filepath.Join(dir, "working_set", "intent_state.json"), func(data []byte) (err error) {
		live, err = parseInf(data)
		return err
	})
	s.knowInf(newest, live.infIntent)
	return err
}

func (s *source) knowInf(snapshot infFile, live infIntent) {
	saved, at := snapshot.Intent, parseTime(snapshot.Created)
	if strings.TrimSpace(live.Goal) != "" {
		saved.Goal = live.Goal
	}
	s.know(fact{kind: intent, text: saved.Goal})
	s.know(fact{kind: focus, text: snapshot.WorkingSet.Next})
	for _, list := range []struct {
		kind        kind
		label       string
		saved, live []string
	}{
		{decision, "", saved.Decisions, live.Decisions},
		{todo, "", saved.Tasks, live.Tasks},
		{question, "", saved.Questions, live.Questions},
		{question, "Unresolved: ", saved.Issues, live.Issues},
		{note, "Assumption: ", saved.Assumptions, live.Assumptions},
		{pin, "", snapshot.WorkingSet.Pins, nil},
	} {
		if len(list.live) > 0 {
			list.saved = list.live
		}
		for _, item := range list.saved {
			if item = strings.TrimSpace(item); item != "" {
				s.know(fact{kind: list.kind, text: list.label + item, time: at})
			}
		}
	}
}

func (s *source) readInfDatabase(path string) error {
	main, err := disk.ReadRegular(path, maxDatabase)
	if err != nil {
		return refuse(path, err)
	}
	wal, err := disk.ReadRegular(path+"-wal", maxDatabase)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refuse(path+"-wal", err)
	}
	return refuse(path, s.knowInfDatabase(main, wal))
}

func (s *source) knowInfDatabase(main, wal []byte) error {
	if len(main) == 0 { // SQLite's empty database
		return nil
	}
	db, err := sqlite.Open(main, wal)
	if err != nil {
		return err
	}
	decisions, err := db.Rows("decisions")
	if err != nil {
		return err
	}
	for _, row := range decisions {
		why := []string{row["rationale"]}
		var alternatives []string
		if json.Unmarshal([]byte(row["alternatives_json"]), &alternatives) == nil && len(alternatives) > 0 {
			why = append(why, "(instead of "+strings.Join(alternatives, ", ")+")")
		}
		if row["impact"] != "" {
			why = append(why, "(impact: "+row["impact"]+")")
		}
		s.know(fact{kind: decision, text: row["summary"], why: strings.Join(why, " "), time: parseTime(row["created_at"])})
	}
	pins, err := db.Rows("pins")
	for _, row := range pins {
		s.know(fact{kind: pin, text: row["path"], why: row["note"], time: parseTime(row["created_at"])})
	}
	return err
}
