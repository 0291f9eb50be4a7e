package ops

import (
	"path"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/protocol"
)

// Synced is the step between sent and seen: the message is on the disk of its
// recipient's machine.
const Synced fleetfs.Progress = "synced"

// reach is what the node last knew of the machines that share one fleet. It is
// empty for a fleet that the node does not sync.
type reach struct {
	fleet    *fleetfs.Fleet
	home     control.Home
	machines []control.Machine // this one, and removed ones, too
	held     control.Held
	writers  control.Writers
}

func reachOf(fleet *fleetfs.Fleet) *reach {
	r := &reach{fleet: fleet}
	var err error
	if r.home, err = control.FindHome(); err != nil {
		return r
	}
	status := r.home.ReadStatus()
	if slices.Contains(status.Fleets, fleet.Topic()) && isUnder(status.Root, fleet) {
		r.machines = slices.DeleteFunc(append(status.Machines, status.Removed...), func(m control.Machine) bool {
			return len(m.Fleets) > 0 && !slices.Contains(m.Fleets, fleet.Topic())
		})
	}
	return r
}

// machineOf returns the other machine that an agent is on. Where the name on its
// card does not settle that, it is the device that last wrote the card.
func (r *reach) machineOf(card protocol.Card) (control.Machine, bool) {
	found := slices.DeleteFunc(slices.Clone(r.machines), func(m control.Machine) bool { return m.Name != card.Machine })
	if len(found) != 1 && len(r.machines) > 1 {
		if r.writers == nil {
			r.writers = r.home.ReadWriters(r.fleet.Topic())
		}
		found = slices.DeleteFunc(slices.Clone(r.machines), func(m control.Machine) bool {
			return roster.Short(m.Device) != r.writers[card.Name]
		})
	}
	if len(found) != 1 || found[0].Self {
		return control.Machine{}, false
	}
	return found[0], true
}

// cutOff reports whether no link leads to an agent's machine, directly or through
// another, and whether that is because it was removed.
func (r *reach) cutOff(card protocol.Card) (unreachable, removed bool) {
	machine, known := r.machineOf(card)
	return known && !machine.Online && machine.Via == "", machine.Kind == control.Removed
}

// progress adds what sync knows to a copy's progress.
func (r *reach) progress(sent fleetfs.Copy) fleetfs.Progress {
	if sent.Progress != fleetfs.Written || len(r.machines) < 2 {
		return sent.Progress
	}
	if r.held == nil {
		r.held = r.home.ReadHeld(r.fleet.Topic())
	}
	card, _ := r.fleet.Card(sent.To)
	if machine, _ := r.machineOf(card); slices.Contains(r.held[machine.Device], path.Join("inbox", sent.To, string(sent.File))) {
		return Synced
	}
	return sent.Progress
}

// noteStoppedNode tells a sender whose mail cannot leave this machine.
func (s *Session) noteStoppedNode(fleet *fleetfs.Fleet, recipients []string) {
	if !nodeIsDown() {
		return
	}
	r := reachOf(fleet)
	if len(r.machines) > 1 && slices.ContainsFunc(recipients, func(name string) bool {
		card, _ := fleet.Card(name)
		return card.Machine != home.Machine()
	}) {
		s.notify("this machine's node is not running, so the message waits here until `fleet up`")
	}
}
