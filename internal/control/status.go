package control

import (
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/roster"
)

// Status is what the node last knew. It keeps it in a file, which a command can
// read in a sandbox and without waiting.
type Status struct {
	Running   bool      `json:"running"`
	PID       int       `json:"pid"`
	Root      string    `json:"root"`
	Listen    string    `json:"listen"`
	Discovery bool      `json:"discovery"`
	Internet  bool      `json:"internet"`
	Fleets    []string  `json:"fleets"`   // those that the node syncs itself
	Machines  []Machine `json:"machines"` // this one first
	Removed   []Machine `json:"removed,omitempty"`
	Problems  []Problem `json:"problems"`
}

// Removed is the kind of a machine that was revoked.
const Removed roster.Kind = "removed"

// A Machine is one row of `fleet machines`.
type Machine struct {
	Name     string      `json:"name"`
	Device   string      `json:"device"`
	Kind     roster.Kind `json:"kind"`
	Self     bool        `json:"self"`
	Online   bool        `json:"online"`
	Refuses  bool        `json:"refuses,omitempty"` // it is reached, and turns this machine away
	LastSeen time.Time   `json:"last_seen,omitzero"`
	// Pending is what it still has to fetch or delete. Only ListMachines counts it.
	Pending *Pending `json:"pending,omitempty"`
	// Fleets lists what a guest or a stock Syncthing gets.
	Fleets []string `json:"fleets,omitempty"`
	// Via names a machine that passes files on to one that is not online from here.
	Via string `json:"via,omitempty"`
}

// Pending is an amount of files.
type Pending struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Rough marks an estimate, which is all that a large fleet gets.
	Rough bool `json:"rough"`
}

// Held lists, by device, the unread messages of one fleet that it has on disk.
type Held map[string][]string

// Writers gives, for each agent of one fleet, the short id of the device that
// last wrote its card.
type Writers map[string]string

func (h Home) writersFile(topic string) string { return h.Path("node", "held", topic+"+writers.json") }
func (h Home) statusFile() string              { return h.Path("node", "status.json") }
func (h Home) heldFile(topic string) string    { return h.Path("node", "held", topic+".json") }

// ReadStatus returns the node's status. If the node is not running, no machine
// is online; if it never ran, there are none.
func (h Home) ReadStatus() Status {
	var status Status
	if durable.ReadJSON(h.statusFile(), &status) != nil {
		return Status{}
	}
	if status.Running = h.Running(); !status.Running {
		status.PID, status.Problems = 0, nil
		for i := range status.Machines {
			status.Machines[i].Online, status.Machines[i].Via = false, ""
		}
	}
	return status
}

// ReadHeld returns which machines have a fleet's unread messages.
func (h Home) ReadHeld(topic string) (held Held) {
	_ = durable.ReadJSON(h.heldFile(topic), &held) // it is only a hint
	return held
}

// ReadWriters returns where a fleet's cards come from.
func (h Home) ReadWriters(topic string) Writers {
	writers := Writers{}
	_ = durable.ReadJSON(h.writersFile(topic), &writers) // it is only a hint
	return writers
}

// WriteWriters is for the node.
func (h Home) WriteWriters(topic string, writers Writers) error {
	return writeHint(h.writersFile(topic), writers)
}

// WriteStatus is for the node.
func (h Home) WriteStatus(status Status) error { return writeHint(h.statusFile(), status) }

// WriteHeld is for the node.
func (h Home) WriteHeld(topic string, held Held) error { return writeHint(h.heldFile(topic), held) }

// writeHint does not flush: the node writes these again when it starts.
func writeHint(path string, value any) error {
	data, err := json.Marshal(value)
	staged := path + ".new"
	if err = errors.Join(err, os.WriteFile(staged, data, 0o600)); err != nil {
		return err
	}
	return durable.Move(staged, path)
}
