package ops

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/protocol"
)

// A card is not signed, so any peer can write that an agent orchestrates. This
// machine signs for an orchestrator only if it took the role here, which the
// home remembers.
func appointmentPath(fleet *fleetfs.Fleet) (string, error) {
	dir, err := home.Dir()
	return filepath.Join(dir, "orchestrators", protocol.DerivedID(fleet.Topic())), err
}

// appoint fails silently, as in a sandbox: mail needs no appointment, and
// checkAppointed says what to do for the rest.
func appoint(agent *fleetfs.Agent) {
	if path, err := appointmentPath(agent.Fleet()); err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = durable.Update(path, []byte(agent.Name()), 0o600)
	}
}

func checkAppointed(agent *fleetfs.Agent) error {
	path, _ := appointmentPath(agent.Fleet())
	if name, _ := os.ReadFile(path); string(name) != agent.Name() {
		return fmt.Errorf("only its card says that %s orchestrates, and a card is not signed: run `fleet join --as %[1]s --orchestrator` on this machine (from a sandbox, use the join tool)",
			agent.Name())
	}
	return nil
}

// dismiss keeps a card that someone else rewrites from bringing the role back.
func dismiss(agent *fleetfs.Agent) {
	if path, _ := appointmentPath(agent.Fleet()); checkAppointed(agent) == nil {
		_ = os.Remove(path)
	}
}

func requireOrchestrator(agent *fleetfs.Agent) error {
	cards, err := agent.Fleet().Cards()
	switch holder := agent.Fleet().Orchestrator(cards); {
	case err != nil || holder == agent.Name():
		return err
	case holder == "":
		return fmt.Errorf("only the orchestrator starts agents, and %s has none: take the role with `fleet join --as %s --orchestrator`",
			agent.Fleet().Topic(), agent.Name())
	default:
		return fmt.Errorf("only the orchestrator starts agents: ask %s", holder)
	}
}

// checkNoGuest keeps an orchestrator out of a bridge that another person shares.
func checkNoGuest(fleet *fleetfs.Fleet) error {
	for _, machine := range reachOf(fleet).machines {
		if machine.Kind == roster.Guest {
			return fmt.Errorf("%s is a bridge to someone else's machine, %s, and a bridge has no orchestrator: join without --orchestrator",
				fleet.Topic(), machine.Name)
		}
	}
	return nil
}
