package standing

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/state"
)

// dir holds what an agent's host keeps for it.
func dir(l *ledger.Ledger, agent string) string {
	return filepath.Join(l.Home(), "standing", l.Fleet.Topic(), agent)
}

// WithMemory opens an agent's memory. It lies in its host's home, where no other
// agent can read it.
func WithMemory(l *ledger.Ledger, name, id string, use func(memory.Store) error) error {
	if agent := Named(l, name); agent == nil || agent.Agent != id || agent.Mode == state.Deleted {
		return errors.New(name + " has been deleted")
	}
	records, err := ledger.OpenApart(l.Home(), dir(l, id))
	if err != nil {
		return err
	}
	defer records.Fleet.Close()
	return use(memory.Store{Ledger: records, By: definition.Inbox(name)})
}

// erase removes the memory of the agents that had a name and were deleted.
func erase(l *ledger.Ledger, name string) (err error) {
	for _, change := range state.Each[state.ModeChange](l.About(state.StandingPrefix + name)) {
		if change.Mode == state.Deleted && filepath.IsLocal(change.Agent) && change.Agent != "." {
			err = errors.Join(err, os.RemoveAll(dir(l, change.Agent)))
		}
	}
	return err
}
