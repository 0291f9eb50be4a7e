package mesh

import (
	"encoding/json"
	"os"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/pairing"
)

// memory is what the node remembers between runs, beside its roster.
type memory struct {
	Port        int                 `json:"port"` // the one it chose, where the user named none
	Root        string              `json:"root"`
	Had         []string            `json:"had"` // the fleets that have been in that root
	Invitations pairing.Invitations `json:"invitations"`
}

func memoryFile(home control.Home) string { return home.Path("node", "memory.json") }

func loadMemory(home control.Home, root string) (loaded memory) {
	if data, err := os.ReadFile(memoryFile(home)); err != nil || json.Unmarshal(data, &loaded) != nil {
		loaded = memory{}
	}
	if loaded.Root != root {
		loaded.Root, loaded.Had = root, nil
	}
	return loaded
}

func (m memory) save(home control.Home) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return durable.Update(memoryFile(home), data, 0o600)
}
