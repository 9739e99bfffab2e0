package remote

import (
	"context"
	"slices"

	"github.com/git-checkpoint/git-checkpoint/context/syncstate"
	"github.com/git-checkpoint/git-checkpoint/context/workspace"
	"github.com/git-checkpoint/git-checkpoint/refs/git"
	"github.com/git-checkpoint/git-checkpoint/sync/internal/store"
)

// State is how far this clone is synced, as of its last contact with the destination.
type State struct {
	syncstate.Summary      // its Destination is "" when none is connected
	Encrypted         bool `json:"encrypted"`
	// Inside says that the destination is a folder of the project, and so would be lost with it.
	Inside bool `json:"inside"`
	// Unsynced counts the checkpoints that exist only here, beside those held for an ignored file.
	Unsynced int    `json:"unsynced"`
	Held     []Held `json:"held"`
	// Pending says that the destination lacks something, if only context.
	Pending bool `json:"pending"`
}

// Status reads only local state.
func Status(ctx context.Context, w *workspace.Workspace) (State, error) {
	s, settings := w.Store(), w.Config().Sync
	state := State{Held: []Held{}}
	list, err := s.Refs(ctx)
	if err != nil || settings.Destination == "" {
		state.Unsynced = len(list)
		return state, err
	}
	j := readJournal(s, settings.Destination)
	if state.Summary = syncstate.Read(s.Dir); state.Destination != Redact(settings.Destination) {
		state.Summary = syncstate.Summary{Destination: Redact(settings.Destination)}
	}
	if len(state.Newer) > 0 {
		ledger, err := w.Ledger(ctx)
		if err != nil {
			return state, err
		}
		state.Newer = slices.DeleteFunc(state.Newer, func(work syncstate.Work) bool { return ledger[work.ID].Dropped })
	}
	state.Encrypted = settings.Encrypt || j.KeyID != ""
	state.Inside = j.Inside
	stored := j.recoverable()
	for _, ref := range list {
		if i := slices.IndexFunc(j.Held, func(held Held) bool { return held.ID == ref.ID }); i >= 0 {
			state.Held = append(state.Held, j.Held[i])
			if !j.Held[i].Secret {
				continue
			}
		}
		if !stored[ref.ID] {
			state.Unsynced++
		}
	}
	if state.Pending = state.Unsynced > 0 || j.Suspect || hasFlag(s, afreshFlag); state.Pending {
		return state, nil
	}
	local, err := readLocal(ctx, w)
	state.Pending = !j.covers(local)
	return state, err
}

// Allowed reports whether url is the destination that the user chose, and so
// may be sent checkpoints as they are. An encrypted destination may not.
//
// It serves the other layers, and is not stable API.
func Allowed(ctx context.Context, w *workspace.Workspace, url string) bool {
	repo, spec := w.Store().Git, w.Config().Sync.Destination
	j := readJournal(w.Store(), spec)
	settings, err := repo.Config(ctx)
	if err != nil || spec == "" || w.Config().Sync.Encrypt || j.KeyID != "" {
		return false
	}
	s, err := store.Open(spec, store.Env{Repo: repo, Config: settings, Dir: repo.Root})
	if err != nil {
		return false
	}
	address := store.Normalize(s.Place().Address, repo.Root)
	return address == store.Normalize(url, repo.Root) && !redirected(j, s.Place().Address, repo, settings)
}

// redirected reports whether a destination has come to lead to origin since it was chosen.
func redirected(j journal, address string, repo *git.Repo, settings git.Config) bool {
	return j.Address != "" && j.Address != store.Normalize(address, repo.Root) && isOrigin(address, repo, settings)
}
