package mesh

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/roster"
)

func (m *Mesh) listMachines(context.Context, control.Nothing, func(string)) ([]control.Machine, error) {
	unlock := m.lock()
	status, known := m.writeStatus(), m.roster.Clone()
	unlock()
	for i, row := range status.Machines {
		peer, device := known.Self, ""
		if !row.Self {
			peer, device = *known.Device(row.Device), row.Device
		}
		direct := row.Self || slices.ContainsFunc(known.Peers(), func(other roster.Machine) bool { return other.Device == device })
		if direct && !peer.Away && !known.Self.Away {
			status.Machines[i].Pending = m.pending(device, slices.DeleteFunc(slices.Clone(status.Fleets), func(topic string) bool {
				return !known.Gets(peer, topic) || !slices.Contains(peer.Fleets, topic) && (peer.Closed || slices.Contains(peer.Declines, topic))
			}))
		}
	}
	return status.Machines, nil
}

func (m *Mesh) pending(device string, topics []string) *control.Pending {
	var sum control.Pending
	for _, topic := range topics {
		view, err := m.engine.View(folderPrefix + topic)
		if err != nil {
			return nil
		}
		backlog := view.Backlog(device)
		view.Release()
		sum.Files += backlog.Files
		sum.Bytes += backlog.Bytes
		sum.Rough = sum.Rough || backlog.Rough
	}
	return &sum
}

// Awaited counts the files in a directory of a fleet that a peer has told of, and
// that are not here yet.
func (m *Mesh) Awaited(topic, dir string) (count int) {
	view, err := m.engine.View(folderPrefix + topic)
	if err != nil { // this node does not sync it
		return 0
	}
	defer view.Release()
	for _, name := range view.Needed(filepath.FromSlash(dir + "/")) {
		// The index learns of a file a while after the disk does.
		if _, err := os.Lstat(filepath.Join(m.fleetDir(topic), name)); err != nil {
			count++
		}
	}
	return count
}
