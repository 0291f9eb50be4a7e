package ops

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
)

// Synced is the step between sent and seen: the message is on the disk of its
// recipient's machine.
const Synced fleetfs.Progress = "synced"

// reach is what the node last knew of the machines that share one fleet. It is
// empty for a fleet that the node does not sync.
type reach struct {
	fleet    *fleetfs.Fleet
	home     control.Home
	machines []control.Machine // the others
	held     control.Held
}

func reachOf(fleet *fleetfs.Fleet) *reach {
	r := &reach{fleet: fleet}
	var err error
	if r.home, err = control.FindHome(); err != nil {
		return r
	}
	status := r.home.ReadStatus()
	if slices.Contains(status.Fleets, fleet.Topic()) && sameDir(fleet.Dir(), filepath.Join(status.Root, fleet.Topic())) {
		r.machines = slices.DeleteFunc(status.Machines, func(m control.Machine) bool {
			return m.Self || m.Name == home.Machine() || len(m.Fleets) > 0 && !slices.Contains(m.Fleets, fleet.Topic())
		})
	}
	return r
}

// every reports whether a machine of this name is known, and all that have the
// name pass a test.
func (r *reach) every(name string, test func(control.Machine) bool) (known bool) {
	for _, machine := range r.machines {
		if machine.Name == name {
			if known = test(machine); !known {
				break
			}
		}
	}
	return known
}

// unreachable reports whether no link leads to a machine, directly or through another.
func (r *reach) unreachable(machine string) bool {
	return r.every(machine, func(m control.Machine) bool { return !m.Online && m.Via == "" })
}

// progress adds what sync knows to a copy's progress.
func (r *reach) progress(sent fleetfs.Copy) fleetfs.Progress {
	if sent.Progress != fleetfs.Written || len(r.machines) == 0 {
		return sent.Progress
	}
	if r.held == nil {
		r.held = r.home.ReadHeld(r.fleet.Topic())
	}
	card, _ := r.fleet.Card(sent.To)
	if r.every(card.Machine, func(m control.Machine) bool {
		return slices.Contains(r.held[m.Device], path.Join("inbox", sent.To, string(sent.File)))
	}) {
		return Synced
	}
	return sent.Progress
}

func sameDir(a, b string) bool {
	if a == b {
		return true
	}
	infoA, _ := os.Stat(a)
	infoB, _ := os.Stat(b)
	return infoA != nil && infoB != nil && os.SameFile(infoA, infoB)
}
