package ops

import (
	"slices"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// NoLead is the state of a fleet that never had a lead.
const NoLead state.Phase = "none"

// A Lead says where a fleet's lead stands.
type Lead struct {
	// State is that of its task, or NoLead.
	State   state.Phase `json:"state"`
	Reason  string      `json:"reason"`
	Role    state.Role  `json:"role"`
	Epoch   int         `json:"epoch"`
	Machine string      `json:"machine"`
	Online  bool        `json:"online"`
	Repo    string      `json:"repo"`
	Tool    string      `json:"tool"`
	Model   string      `json:"model"`
	// Task is the task that holds its conversation.
	Task string `json:"task"`
	// TurnsInARow counts those with no word from the person.
	TurnsInARow int  `json:"turns_in_a_row"`
	Paused      bool `json:"paused"`
	// Untold counts the events that wait for its next wake.
	Untold     int    `json:"untold"`
	OpenOrders int    `json:"open_orders"`
	WaitsOnYou []Need `json:"waits_on_you"`
	// Running lists the gated commands that are.
	Running []Gate   `json:"running"`
	CostUSD *float64 `json:"cost_usd"`
}

// LeadStatus says where the lead stands.
func (s *Session) LeadStatus() (Lead, error) {
	l, err := s.Ledger()
	if err != nil {
		return Lead{}, err
	}
	return leadOf(l, lead.Read(l)), nil
}

func leadOf(l *ledger.Ledger, b *lead.Board) Lead {
	office := b.Office
	status := Lead{
		State: state.Queued, Role: office.Role, Epoch: office.Epoch, Machine: office.Machine, Online: tasks.Online()[office.Host],
		Repo: office.Repo, Tool: office.Tool, Model: office.Model, TurnsInARow: b.Streak(), Untold: len(b.Untold()),
		OpenOrders: len(b.OpenOrders()), WaitsOnYou: orEmpty(needsOf(b.Waits())), Running: []Gate{},
	}
	for _, gate := range b.Gates {
		if gate.State == state.GateRunning {
			status.Running = append(status.Running, gateRow(l, gate))
		}
	}
	if current := b.Current(); current != nil {
		row := newBoard(l).row(current)
		status.State, status.Reason, status.Task, status.CostUSD = row.State, row.Reason, row.Name, row.CostUSD
	}
	status.Paused = slices.ContainsFunc(status.WaitsOnYou, func(n Need) bool { return n.Kind == lead.Paused })
	switch {
	case office.Term == "":
		status.State = NoLead
	case office.Stopped:
		status.State, status.Reason = state.Stopped, ""
	case !status.Online:
		status.Reason = office.Machine + " is offline; `fleet lead start` moves the lead here"
	}
	return status
}

func needsOf(waits []lead.Wait) (needs []Need) {
	for _, wait := range waits {
		needs = append(needs, Need{wait.Need, wait.Task, wait.Machine})
	}
	return needs
}
