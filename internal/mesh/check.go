package mesh

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/roster"
)

// check finds what `fleet doctor` should say about sync.
func (m *Mesh) check(ctx context.Context, _ control.Nothing, _ func(string)) ([]control.Problem, error) {
	foreign := m.checkOwnSyncthing(ctx)
	defer m.lock()()
	status := m.writeStatus()
	problems := append(status.Problems, foreign...) //nolint:gocritic // the status is ours
	named := map[string]string{}
	for _, machine := range status.Machines {
		if other, taken := named[machine.Name]; taken {
			problems = append(problems, control.Problem{
				Subject: "machine " + machine.Name,
				Cause:   fmt.Sprintf("devices %s and %s have this name, so people and commands cannot tell them apart", roster.Short(other), roster.Short(machine.Device)),
				Fix:     "set $FLEET_MACHINE on one and restart its node, or drop one that is gone with `fleet machines remove DEVICE`",
			})
		}
		named[machine.Name] = machine.Device
		for _, topic := range machine.Fleets {
			if machine.Kind == roster.Guest && slices.Contains(status.Fleets, topic) {
				problems = append(problems, m.checkSharedBridge(topic, machine)...)
			}
		}
	}
	return problems, nil
}

func (m *Mesh) checkSharedBridge(topic string, guest control.Machine) []control.Problem {
	err := checkBridge(m.fleetDir(topic))
	if claim, ok := errors.AsType[orchestratorError](err); ok {
		return []control.Problem{{
			Subject: m.fleetDir(topic),
			Cause:   fmt.Sprintf("%s claims to be its orchestrator, but it is a bridge to %s, and a bridge has none", claim.agent, guest.Name),
			Fix:     "have its owner delete the orchestrator line from agents/" + claim.agent + ".yml",
		}}
	} else if err != nil {
		return []control.Problem{{Subject: "guest " + guest.Name, Cause: err.Error(), Fix: "or end the sharing with `fleet machines remove " + roster.Short(guest.Device) + "`"}}
	}
	return nil
}
