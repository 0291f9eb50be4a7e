package mesh

import (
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
		Running: true, PID: os.Getpid(), Root: m.root,
		Listen: m.network.listen, Discovery: m.network.discover, Internet: m.network.internet,
		Fleets: append([]string{}, m.survey.synced...), Removed: m.removedRows(),
	}
	for _, machine := range append([]roster.Machine{m.roster.Self}, m.roster.Machines...) {
		row := m.row(machine)
		row.LastSeen = lastSeen(row, earlier)
		status.Machines = append(status.Machines, row)
	}
	status.Problems = m.allProblems(status.Machines)
	if !reflect.DeepEqual(status, earlier) {
		_ = m.home.WriteStatus(status) // a full disk is among the problems already
	}
	return status
}

// lastSeen moves at most once a minute while a machine is online, so that an idle
// node leaves the disk alone.
func lastSeen(row control.Machine, earlier control.Status) time.Time {
	var was control.Machine
	if i := slices.IndexFunc(earlier.Machines, func(old control.Machine) bool { return old.Device == row.Device }); i >= 0 {
		was = earlier.Machines[i]
	}
	justLeft := was.Online && !row.Online && earlier.PID == os.Getpid()
	if justLeft || row.Online && time.Since(was.LastSeen) > time.Minute {
		return time.Now().UTC().Truncate(time.Second)
	}
	return was.LastSeen
}

func (m *Mesh) removedRows() (rows []control.Machine) {
	for _, removal := range m.roster.Removals {
		listed := slices.ContainsFunc(rows, func(row control.Machine) bool { return row.Device == removal.Device })
		if !listed && m.roster.Device(removal.Device) == nil {
			rows = append(rows, control.Machine{Name: removal.Name, Device: removal.Device, Kind: control.Removed})
		}
	}
	return rows
}

// allProblems adds the engine's to those of the last reconcile.
func (m *Mesh) allProblems(machines []control.Machine) []control.Problem {
	problems := append([]control.Problem{}, m.problems...)
	add := func(subject, cause, fix string) {
		problems = append(problems, control.Problem{Subject: subject, Cause: cause, Fix: fix})
	}
	if err := m.engine.Err(); err != nil && !errors.Is(err, syncer.ErrStopped) {
		add("sync engine", err.Error(), "if the disk is full, make room; the engine starts again by itself")
	}
	for _, topic := range m.survey.synced {
		if err := m.engine.Trouble(folderPrefix + topic); err != nil {
			add(m.fleetDir(topic), err.Error(), "remove the cause; sync tries again by itself")
		}
	}
	for _, row := range machines {
		if row.Refuses {
			add("machine "+row.Name, "it refuses this machine, which it has removed or not heard of",
				"pair again with a new code, or drop it with `fleet machines remove "+roster.Short(row.Device)+"`")
		}
	}
	return problems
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
