// Package roster says which machines this one trusts, and for what. Each of an
// owner's machines keeps its own roster, publishes it signed, and merges in
// those of the others.
package roster

import (
	"crypto/ed25519"
	"slices"
	"strings"
)

// A Kind is how far a machine is trusted.
type Kind string

// The kinds of machine.
const (
	Owner Kind = "owner" // the same person's: it gets every fleet, and may admit and remove machines
	Guest Kind = "guest" // someone else's: it gets the bridge fleets that it was invited to
	Stock Kind = "stock" // a plain Syncthing: it gets the fleets that it was given, and signs nothing
)

// A Machine is one entry of a roster.
type Machine struct {
	Device string            `json:"device"`
	Key    ed25519.PublicKey `json:"key,omitempty"`
	Kind   Kind              `json:"kind,omitempty"`
	// Admission counts up when a machine that was removed is paired again.
	Admission int `json:"admission,omitempty"`
	// Via lists the machines through whose word this entry came, first to last.
	Via    []string `json:"via,omitempty"`
	Shares []Share  `json:"shares,omitempty"`
	// Reached lists addresses from its invitation that it cannot see for itself.
	Reached []string `json:"reached,omitempty"`
	Description
}

// A Description is what a machine says of itself.
type Description struct {
	Name      string   `json:"name"`
	Addresses []string `json:"addresses,omitempty"`
	Fleets    []string `json:"fleets,omitempty"`
	// Declines lists fleets that it will not fetch. Closed says that it fetches no
	// new one at all, and Away that this is because its root is missing.
	Declines []string `json:"declines,omitempty"`
	Closed   bool     `json:"closed,omitempty"`
	Away     bool     `json:"away,omitempty"`
	Sees     []string `json:"sees,omitempty"`   // the devices that it is connected to
	Serial   int64    `json:"serial,omitempty"` // a higher one is newer
}

// A Share gives a guest or a stock Syncthing one fleet, from one owner's machine.
type Share struct {
	Host  string `json:"host"`
	Fleet string `json:"fleet"`
}

// A Removal ends a machine's admissions up to a number.
type Removal struct {
	Name      string `json:"name"`
	Device    string `json:"device"`
	Admission int    `json:"admission"`
	// Keeps lists the machines that the remover knew. Any other that came in on
	// the removed machine's word goes with it.
	Keeps []string `json:"keeps"`
}

// A Roster is one machine's view.
type Roster struct {
	Self     Machine            `json:"self"`
	Machines []Machine          `json:"machines,omitempty"`
	Removals []Removal          `json:"removals,omitempty"`
	Settings map[string]Setting `json:"settings,omitempty"`
}

// Short returns the first group of a device id.
func Short(device string) string {
	short, _, _ := strings.Cut(device, "-")
	return short
}

// Device returns the entry of a device.
func (r *Roster) Device(device string) *Machine {
	if i := slices.IndexFunc(r.Machines, func(m Machine) bool { return m.Device == device }); i >= 0 {
		return &r.Machines[i]
	}
	return nil
}

// Signer returns the machine that holds a signing key, which may be this one.
// Only an Owner's signature may instruct a node.
func (r *Roster) Signer(key ed25519.PublicKey) (Machine, bool) {
	for _, machine := range append([]Machine{r.Self}, r.Machines...) {
		if len(key) > 0 && key.Equal(machine.Key) && machine.Kind != Stock {
			return machine, true
		}
	}
	return Machine{}, false
}

// Gets reports whether this machine syncs a fleet with another.
func (r *Roster) Gets(machine Machine, fleet string) bool {
	return machine.Kind == Owner || slices.Contains(machine.Shares, Share{r.Self.Device, fleet})
}

// GuestOf returns someone else's machine that gets a fleet from any of the owner's, or nil.
func (r *Roster) GuestOf(fleet string) *Machine {
	for i, machine := range r.Machines {
		if machine.Kind == Guest && slices.ContainsFunc(machine.Shares, func(s Share) bool { return s.Fleet == fleet }) {
			return &r.Machines[i]
		}
	}
	return nil
}

// Peers returns the machines that this one connects to.
func (r *Roster) Peers() []Machine {
	return slices.DeleteFunc(slices.Clone(r.Machines), func(m Machine) bool {
		return m.Kind != Owner && !slices.ContainsFunc(m.Shares, func(s Share) bool { return s.Host == r.Self.Device })
	})
}

func union[T comparable](a, b []T) []T {
	a = slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}
