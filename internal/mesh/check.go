package mesh

import (
	"context"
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
				Cause: fmt.Sprintf("devices %s and %s have this name, so people and commands cannot tell them apart",
					roster.Short(other), roster.Short(machine.Device)),
				Fix: "set $FLEET_MACHINE on one and restart its node, or drop one that is gone with `fleet machines remove DEVICE`",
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
