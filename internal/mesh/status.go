package mesh

import (
	"context"
	"errors"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/syncer"
)

// writeStatus works out the status, and writes it if it has changed. The mesh
// is locked.
func (m *Mesh) writeStatus() control.Status {
	earlier := m.home.ReadStatus()
	status := control.Status{
		Running: true, PID: os.Getpid(), Root: m.root, Listen: m.network.listen, Discovery: m.network.discover, Internet: m.network.internet,
		Fleets: append([]string{}, m.survey.synced...), Problems: append([]control.Problem{}, m.problems...),
	}
	if err := m.engine.Err(); err != nil && !errors.Is(err, syncer.ErrStopped) {
		status.Problems = append(status.Problems, control.Problem{Subject: "sync engine", Cause: err.Error(), Fix: "if the disk is full, make room; the engine starts again by itself"})
	}
	for _, topic := range m.survey.synced {
		if err := m.engine.Trouble(folderPrefix + topic); err != nil {
			status.Problems = append(status.Problems, control.Problem{Subject: m.fleetDir(topic), Cause: err.Error(), Fix: "remove the cause; sync tries again by itself"})
		}
	}
	for _, machine := range append([]roster.Machine{m.roster.Self}, m.roster.Machines...) {
		row := m.row(machine)
		if i := slices.IndexFunc(earlier.Machines, func(old control.Machine) bool { return old.Device == row.Device }); i >= 0 {
			row.LastSeen = earlier.Machines[i].LastSeen
			if earlier.Machines[i].Online && !row.Online && earlier.PID == status.PID {
				row.LastSeen = time.Now().UTC().Truncate(time.Second)
			}
		}
		if row.Online && time.Since(row.LastSeen) > time.Minute { // no oftener, so that an idle node leaves the disk alone
			row.LastSeen = time.Now().UTC().Truncate(time.Second)
		}
		if row.Refuses {
			status.Problems = append(status.Problems, control.Problem{
				Subject: "machine " + row.Name, Cause: "it refuses this machine, which it has removed or not heard of",
				Fix: "pair again with a new code, or drop it with `fleet machines remove " + roster.Short(row.Device) + "`",
			})
		}
		status.Machines = append(status.Machines, row)
	}
	for _, removal := range m.roster.Removals {
		if gone := (control.Machine{Name: removal.Name, Device: removal.Device, Kind: control.Removed}); m.roster.Device(gone.Device) == nil &&
			!slices.ContainsFunc(status.Removed, func(other control.Machine) bool { return other.Device == gone.Device }) {
			status.Removed = append(status.Removed, gone)
		}
	}
	if !reflect.DeepEqual(status, earlier) {
		_ = m.home.WriteStatus(status) // a full disk is among the problems already
	}
	return status
}

func (m *Mesh) row(machine roster.Machine) control.Machine {
	row := control.Machine{Name: machine.Name, Device: machine.Device, Kind: machine.Kind, Self: machine.Device == m.roster.Self.Device}
	row.Online = row.Self || m.engine.Online(machine.Device)
	row.Refuses = m.engine.Refuses(machine.Device)
	for _, share := range machine.Shares {
		row.Fleets = sortedSet(append(row.Fleets, share.Fleet))
	}
	for _, relay := range m.roster.Machines {
		if !row.Online && slices.Contains(relay.Sees, machine.Device) && m.engine.Online(relay.Device) {
			row.Via = relay.Name
		}
	}
	return row
}

func (m *Mesh) listMachines(context.Context, control.Nothing, func(string)) ([]control.Machine, error) {
	unlock := m.lock()
	status, known := m.writeStatus(), m.roster.Clone()
	unlock()
	for i, row := range status.Machines {
		peer, device := known.Self, ""
		if !row.Self {
			peer, device = *known.Device(row.Device), row.Device
		}
		if !peer.Away && !known.Self.Away && (row.Self || slices.ContainsFunc(known.Peers(), func(other roster.Machine) bool { return other.Device == device })) {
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
	}
	return &sum
}
