package ops

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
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
	if slices.Contains(status.Fleets, fleet.Topic()) && sameDir(fleet.Dir(), filepath.Join(status.Root, fleet.Topic())) {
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
		found = slices.DeleteFunc(slices.Clone(r.machines), func(m control.Machine) bool { return roster.Short(m.Device) != r.writers[card.Name] })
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

// checkNoGuest keeps an orchestrator out of a bridge that another person shares.
func checkNoGuest(fleet *fleetfs.Fleet) error {
	for _, machine := range reachOf(fleet).machines {
		if machine.Kind == roster.Guest {
			return fmt.Errorf("%s is a bridge to someone else's machine, %s, and a bridge has no orchestrator: join without --orchestrator", fleet.Topic(), machine.Name)
		}
	}
	return nil
}

// sharedWithGuest returns a test of topics.
func sharedWithGuest() func(topic string) bool {
	var machines []control.Machine
	if h, err := control.FindHome(); err == nil {
		machines = h.ReadStatus().Machines
	}
	return func(topic string) bool {
		return slices.ContainsFunc(machines, func(m control.Machine) bool { return m.Kind == roster.Guest && slices.Contains(m.Fleets, topic) })
	}
}

// checkSynced finds a fleet that nothing carries to this machine's peers.
func checkSynced(fleet *fleetfs.Fleet) []fleetfs.Problem {
	h, err := control.FindHome()
	status := h.ReadStatus()
	if err != nil || len(status.Machines) < 2 || sameDir(fleet.Dir(), filepath.Join(status.Root, fleet.Topic())) {
		return nil
	}
	for dir := fleet.Dir(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".stfolder")); err == nil {
			return nil
		}
	}
	return []fleetfs.Problem{{Path: fleet.Dir(), Cause: "it is outside the node's root, so it is not synced to your other machines", Fix: "move it into " + status.Root}}
}

func sameDir(a, b string) bool {
	if a == b {
		return true
	}
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return infoA != nil && infoB != nil && os.SameFile(infoA, infoB)
}
