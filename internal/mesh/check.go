package mesh

import (
	"context"
	"fmt"
	"os"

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
				Cause:   fmt.Sprintf("devices %s and %s have this name, so their agents cannot be told apart", roster.Short(other), roster.Short(machine.Device)),
				Fix:     "set $FLEET_MACHINE on one and restart its node, or drop one that is gone with `fleet machines remove DEVICE`",
			})
		}
		named[machine.Name] = machine.Device
		for _, topic := range machine.Fleets {
			if _, err := os.Stat(m.fleetDir(topic)); err == nil && machine.Kind == roster.Guest {
				if err := checkBridge(m.fleetDir(topic)); err != nil {
					problems = append(problems, control.Problem{Subject: "guest " + machine.Name, Cause: err.Error(), Fix: "or end the sharing with `fleet machines remove " + roster.Short(machine.Device) + "`"})
				}
			}
		}
	}
	return problems, nil
}
