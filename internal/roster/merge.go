package roster

import (
	"cmp"
	"slices"
)

// Merge takes in what the owner's other machines have published, given as the
// files that they signed. Whatever no trusted owner signed is passed over, and
// nothing is undone by a file that is missing or old.
func (r *Roster) Merge(files [][]byte) {
	heard := map[int]bool{}
	for progress := true; progress; { // a machine that one file admits may have signed another
		var views []Roster
		for i, file := range files {
			if view, ok := r.verify(file); ok && !heard[i] {
				heard[i], views = true, append(views, view)
			}
		}
		// Removals come first, so that a machine's last words arrive too late.
		for _, view := range views {
			if r.isOwner(view.Self.Device) {
				r.mergeRemovals(view)
			}
		}
		for _, view := range views {
			if r.isOwner(view.Self.Device) {
				r.mergeMachines(view)
				r.mergeSettings(view)
			}
		}
		progress = len(views) > 0
	}
}

func (r *Roster) isOwner(device string) bool {
	machine := r.Device(device)
	return machine != nil && machine.Kind == Owner
}

func (r *Roster) mergeRemovals(view Roster) {
	for _, removal := range view.Removals {
		known := slices.ContainsFunc(r.Removals, func(other Removal) bool {
			return other.Device == removal.Device && other.Admission == removal.Admission && slices.Equal(other.Keeps, removal.Keeps)
		})
		if !known && removal.Device != r.Self.Device {
			r.Removals = append(r.Removals, removal)
		}
	}
	// A machine that has been paired again since must not be lost on the way.
	for _, machine := range view.Machines {
		if known := r.Device(machine.Device); known != nil && machine.Device != view.Self.Device &&
			machine.Admission == r.removedUpTo(machine.Device)+1 && known.Kind == machine.Kind && known.Key.Equal(machine.Key) {
			known.Admission = machine.Admission
		}
	}
	r.prune()
}

func (r *Roster) mergeMachines(view Roster) {
	if signer := r.Device(view.Self.Device); view.Self.Serial > signer.Serial {
		signer.Description = view.Self.Description
	}
	for _, machine := range view.Machines {
		if machine.Device == r.Self.Device || machine.Device == view.Self.Device || machine.Admission <= r.removedUpTo(machine.Device) {
			continue
		}
		machine.Via, machine.Serial = union(machine.Via, []string{view.Self.Device}), 0
		switch known := r.Device(machine.Device); {
		case known == nil:
			r.Machines = append(r.Machines, machine)
		case known.Kind != Owner && machine.Kind == Owner && !r.cameThroughRemoved(machine):
			*known = machine
		case known.Kind != Owner && machine.Kind != Owner:
			// A share is its host's to give, so no one can give away our fleets.
			known.Shares = union(known.Shares, slices.DeleteFunc(machine.Shares, func(s Share) bool { return s.Host != view.Self.Device }))
			continue
		default:
			continue
		}
		adopted := r.Device(machine.Device)
		adopted.Shares = slices.DeleteFunc(adopted.Shares, func(s Share) bool { return s.Host == r.Self.Device })
	}
	r.prune()
}

func (r *Roster) removedUpTo(device string) (admission int) {
	for _, removal := range r.Removals {
		if removal.Device == device {
			admission = max(admission, removal.Admission)
		}
	}
	return admission
}

func (r *Roster) cameThroughRemoved(machine Machine) bool {
	return slices.ContainsFunc(r.Removals, func(removal Removal) bool {
		back := r.Device(removal.Device) != nil && r.Device(removal.Device).Admission > r.removedUpTo(removal.Device)
		return !back && slices.Contains(machine.Via, removal.Device) && !slices.Contains(removal.Keeps, machine.Device)
	})
}

// prune drops what the removals have ended.
func (r *Roster) prune() {
	var kept []Machine
	for _, machine := range r.Machines {
		if machine.Admission > r.removedUpTo(machine.Device) && !r.cameThroughRemoved(machine) {
			kept = append(kept, machine)
		}
	}
	r.Machines = kept
	for i := range r.Machines {
		r.Machines[i].Shares = slices.DeleteFunc(r.Machines[i].Shares, func(s Share) bool {
			return s.Host != r.Self.Device && r.Device(s.Host) == nil && r.removedUpTo(s.Host) > 0
		})
	}
	r.Machines = slices.DeleteFunc(r.Machines, func(m Machine) bool { return m.Kind != Owner && len(m.Shares) == 0 })
}

// A Setting is a value that the owner set for all their machines.
type Setting struct {
	Value  string `json:"value"`
	Serial int64  `json:"serial"` // one more than the setter had seen
}

// Set changes a setting for all the owner's machines.
func (r *Roster) Set(key, value string) {
	r.mergeSettings(Roster{Settings: map[string]Setting{key: {value, r.Settings[key].Serial + 1}}})
}

func (r *Roster) mergeSettings(view Roster) {
	for key, theirs := range view.Settings {
		if ours := r.Settings[key]; cmp.Or(cmp.Compare(theirs.Serial, ours.Serial), cmp.Compare(theirs.Value, ours.Value)) > 0 {
			if r.Settings == nil {
				r.Settings = map[string]Setting{}
			}
			r.Settings[key] = theirs
		}
	}
}
