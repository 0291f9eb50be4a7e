package tasks

import (
	"slices"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
)

// A Host is one of the owner's machines that takes work.
type Host struct {
	state.Offer
	Device string `json:"device"`
	Self   bool   `json:"self"`
	Online bool   `json:"online"`
}

// Hosts returns the machines that have posted an offer, this one first.
func Hosts(l *ledger.Ledger) (hosts []Host, err error) {
	known, err := l.Roster()
	if err != nil {
		return nil, err
	}
	online := Online()
	for _, machine := range append([]roster.Machine{known.Self}, known.Machines...) {
		if offer, ok := ledger.Posted[state.Offer](l, machine.Device, machine.Device); ok {
			hosts = append(hosts, Host{offer, machine.Device, machine.Device == known.Self.Device, online[machine.Device]})
		}
	}
	return hosts, nil
}

// Online returns, for each of the owner's machines, whether this one's node is
// in touch with it.
func Online() map[string]bool {
	online, status := map[string]bool{}, control.NodeStatus()
	for _, machine := range status.Machines {
		online[machine.Device] = machine.Online || machine.Self && status.Running
	}
	return online
}

// AnswersTo reports whether a name, or the start of a device id, is the host's.
func (h Host) AnswersTo(name string) bool {
	var machine roster.Machine
	machine.Name, machine.Device = h.Name, h.Device
	return machine.AnswersTo(name)
}

// Fit returns a profile with its tool named, and whether the host can run it.
func (h Host) Fit(profile state.Profile) (state.Profile, bool) {
	return h.complete(profile), h.offers(profile)
}

// complete names the first tool that fits, if the profile names none.
func (h Host) complete(profile state.Profile) state.Profile {
	if i := slices.IndexFunc(h.Tools, func(tool state.ToolOffer) bool { return fits(tool, profile) }); i >= 0 {
		profile.Tool = h.Tools[i].Name
	}
	return profile
}

func (h Host) offers(profile state.Profile) bool {
	return slices.ContainsFunc(h.Tools, func(tool state.ToolOffer) bool { return fits(tool, profile) })
}

func fits(tool state.ToolOffer, profile state.Profile) bool {
	takes := func(listed []string, word string) bool {
		return word == "" || len(listed) == 0 || slices.Contains(listed, word)
	}
	return (profile.Tool == "" || profile.Tool == tool.Name) && takes(tool.Models, profile.Model) && takes(tool.Efforts, profile.Effort)
}

// ToolNames lists the coding tools that the host has.
func (h Host) ToolNames() (names []string) {
	for _, tool := range h.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// allOf joins the offers of the tool that has a name, or of every tool.
func (h Host) allOf(name string) (all state.ToolOffer) {
	for _, tool := range h.Tools {
		if name == "" || name == tool.Name {
			all.Models, all.Efforts = append(all.Models, tool.Models...), append(all.Efforts, tool.Efforts...)
		}
	}
	return all
}
