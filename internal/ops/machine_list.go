package ops

import (
	"context"
	"slices"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Machines lists this machine and those that it is paired with.
func (s *Session) Machines(ctx context.Context) ([]control.Machine, error) {
	h, err := control.FindHome()
	if err != nil {
		return nil, err
	}
	if machines, err := control.ListMachines.Call(ctx, h, control.Nothing{}, nil); err == nil {
		return machines, nil
	}
	status := h.ReadStatus() // the node is stopped, or beyond a sandbox
	if !status.Running {
		s.notify("%v", control.ErrDown)
	}
	return orEmpty(status.Machines), nil
}

// A MachineAtWork is a machine, with what it offers if it takes work.
type MachineAtWork struct {
	control.Machine
	Offer *state.Offer `json:"offer,omitempty"`
}

// MachinesAtWork is Machines, with the offers that they have posted in the chosen
// fleet. A machine posts the same in each, so with none chosen any will do.
func (s *Session) MachinesAtWork(ctx context.Context) ([]MachineAtWork, error) {
	machines, err := s.Machines(ctx)
	hosts, unchosen := s.Hosts()
	if unchosen != nil {
		fleets, _ := s.openAll()
		for _, fleet := range fleets {
			more, _ := s.sessionOf(fleet).Hosts()
			hosts = append(hosts, more...)
		}
	}
	rows := make([]MachineAtWork, len(machines))
	for i, machine := range machines {
		rows[i].Machine = machine
		if j := slices.IndexFunc(hosts, func(h tasks.Host) bool { return h.Device == machine.Device }); j >= 0 {
			rows[i].Offer = &hosts[j].Offer
		}
	}
	return rows, err
}
