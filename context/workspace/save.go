package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/git-checkpoint/git-checkpoint/context/memory"
	"github.com/git-checkpoint/git-checkpoint/context/text"
	"github.com/git-checkpoint/git-checkpoint/refs"
	"github.com/git-checkpoint/git-checkpoint/refs/advice"
	"github.com/git-checkpoint/git-checkpoint/refs/capture"
	"github.com/git-checkpoint/git-checkpoint/refs/disk"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
)

// IgnoreFile lists what checkpoints leave out. It is at the top of the worktree.
const IgnoreFile = ".checkpointignore"

const (
	maxMessage     = 10_000 // characters
	maxAutoMessage = 1_000
	maxIgnoreFile  = 16 << 20
	maxIgnoreRules = 250_000
)

// SaveOptions describe a checkpoint. The zero value is a plain save by hand.
type SaveOptions struct {
	Message string
	Kind    refs.Kind
	Agent   string
	Session string
	Reached string    // see refs.Label
	Call    refs.Call // for refs.KindTool
	// Runs are recorded on the checkpoint, but for those after which a file was written. Their texts have to be redacted.
	Runs []memory.Run
}

// Saved is the checkpoint that holds the present state.
type Saved struct {
	refs.Checkpoint
	New bool // false if it was there already

	// Unrecorded is why the Runs could not be recorded, which fails no save.
	Unrecorded error `json:"-"`
}

// Save records the files, the staging and the context, and changes none of them.
// With nothing new it returns the last checkpoint, unless a person or an agent
// gives a message, or the kind marks the start or end of an agent's turn.
func (w *Workspace) Save(ctx context.Context, opts SaveOptions) (Saved, error) {
	kind := cmp.Or(opts.Kind, refs.KindManual)
	if n := utf8.RuneCountInString(opts.Message); n > maxMessage && !kind.Automatic() {
		return Saved{}, advice.With(fmt.Errorf("the message has %d characters, and the limit is %d", n, maxMessage),
			"keep long text in a file, and pin that")
	}
	saving, err := w.CaptureOptions()
	if err != nil {
		return Saved{}, err
	}
	if kind != refs.KindAuto && kind != refs.KindTool { // events can miss a write
		saving.Monitor = nil
	}
	defer w.readAhead(ctx, &saving)()
	draft := w.draft(ctx, kind, opts.Message)
	draft.Agent, draft.Session = text.Shorten(text.Line(opts.Agent), 100), text.Shorten(text.Line(opts.Session), 200)
	draft.Reached = text.Shorten(text.Line(opts.Reached), 100)
	if kind == refs.KindTool {
		draft.Message, draft.Call, draft.Note = "", w.storable(opts.Call), nil
	}
	draft.Always = draft.Message != "" && !kind.Automatic()
	draft.Marker = kind == refs.KindPrompt || kind == refs.KindTurn
	saved, err := w.saveWithRuns(ctx, saving, draft, opts.Runs)
	if err == nil && !saved.New && (!kind.Automatic() || kind == refs.KindTool) && privateEdited(ctx, w.store, saved.Checkpoint) {
		draft.Always = true // so that these versions have a name
		saved, err = w.saveWithRuns(ctx, saving, draft, opts.Runs)
	}
	if err != nil {
		return Saved{}, fmt.Errorf("cannot save: %w", err)
	}
	return saved, nil
}

// storable returns a call with its texts redacted and cut short. The path of a
// File may be given whole.
func (w *Workspace) storable(call refs.Call) refs.Call {
	if call.File && filepath.IsAbs(call.Text) {
		root, _ := filepath.EvalSymlinks(w.store.Git.Root)
		folder, _ := filepath.EvalSymlinks(filepath.Dir(call.Text))
		for _, from := range [][2]string{{w.store.Git.Root, call.Text}, {root, filepath.Join(folder, filepath.Base(call.Text))}} {
			if path, err := filepath.Rel(from[0], from[1]); err == nil && filepath.IsLocal(path) {
				call.Text = filepath.ToSlash(path)
				break
			}
		}
	}
	stored := text.Shorten(strings.TrimSpace(w.Redact(text.Printable(text.Shorten(call.Text, 2*maxMessage)))), maxAutoMessage)
	call.File = call.File && stored == call.Text && filepath.IsLocal(stored)
	call.ID, call.Tool, call.Text = text.Shorten(text.Line(call.ID), 200), text.Shorten(text.Line(call.Tool), 100), stored
	return call
}

// draft gathers what a checkpoint holds besides files. A context that cannot be
// read must not keep the files from being saved.
func (w *Workspace) draft(ctx context.Context, kind refs.Kind, message string) refs.Draft {
	w.RevealToolFiles(ctx)
	note, err := w.contextFile().Bytes() // unparsed, so that neither its size nor a fault in it holds up a save
	w.warn(err)
	if len(note) == 0 {
		note = fmt.Appendf(nil, "version: %d\n", memory.Version)
	}
	return refs.Draft{Label: refs.Label{Kind: kind, Message: w.storableMessage(kind, message), Task: w.activeTask()}, Note: note}
}

func (w *Workspace) storableMessage(kind refs.Kind, message string) string {
	if message != "" {
		message = strings.TrimSpace(w.Redact(text.Printable(text.Shorten(message, 2*maxMessage))))
	}
	if kind.Automatic() {
		message = text.Shorten(message, maxAutoMessage)
	}
	return message
}

// Capture returns the present state of the files and staging, without making it
// a checkpoint.
func (w *Workspace) Capture(ctx context.Context) (refs.Snapshot, error) {
	taken, err := w.Look(ctx)
	return taken.Snapshot, err
}

// Look is Capture, with what it saw of the files that it left out.
func (w *Workspace) Look(ctx context.Context) (capture.Taken, error) {
	saving, err := w.CaptureOptions()
	if err != nil {
		return capture.Taken{}, err
	}
	w.RevealToolFiles(ctx)
	return capture.Look(ctx, w.store, saving)
}

// CaptureOptions returns the rules by which the Store is to capture this worktree.
func (w *Workspace) CaptureOptions() (capture.Options, error) {
	ignore, err := readIgnoreFile(w.store.Git)
	c := w.config.Capture
	return capture.Options{
		Ignore: append(personalRules(w.store.Git), ignore...), Generated: c.Skip, Secrets: c.Secrets, Own: w.ownPaths(), MaxFile: c.MaxFile, MaxTotal: c.MaxTotal,
		NoCache: !c.Cache, Monitor: w.monitor, Screen: w.screenPurged, Saved: w.addToSpare,
		Ours: func(path string) bool { return isGenerated(w.store.Git, path) }, Purged: func(file string) bool { return holdsPurged(w.store, file) },
	}, err
}

// readIgnoreFile fails rather than let a save take in what the user ruled out.
func readIgnoreFile(repo *git.Repo) ([]string, error) {
	data, err := disk.ReadRegular(repo.Path(IgnoreFile), maxIgnoreFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, advice.With(fmt.Errorf("cannot read '%s': %w", IgnoreFile, err), "mend or remove it")
	}
	var patterns []string
	number := 0
	for line := range strings.SplitSeq(text.Decode(data), "\n") {
		number++
		if text.CheckUTF8(line) != nil && (line[0] != '#' || strings.Contains(line, "\x00")) {
			return nil, advice.With(fmt.Errorf("cannot read '%s': line %d is not UTF-8 text", IgnoreFile, number), "save it as UTF-8")
		}
		if line != "" && line[0] != '#' {
			patterns = append(patterns, line)
		}
		if len(patterns) > maxIgnoreRules {
			return nil, advice.With(fmt.Errorf("cannot read '%s': more than %d patterns", IgnoreFile, maxIgnoreRules), "name folders in place of their files")
		}
	}
	return patterns, nil
}
