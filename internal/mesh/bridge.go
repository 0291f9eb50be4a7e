package mesh

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
)

type orchestratorError struct{ topic, agent string }

func (e orchestratorError) Error() string {
	return fmt.Sprintf("%s has an orchestrator, %s, and only a bridge fleet, which has none, is shared with someone else: make one with `fleet init`",
		e.topic, e.agent)
}

// checkBridge explains why someone else's machine may not have a fleet.
func checkBridge(dir string) error {
	fleet, err := fleetfs.Open(dir)
	if err != nil {
		return err
	}
	defer fleet.Close()
	cards, err := fleet.Cards()
	if orchestrator := fleet.Orchestrator(cards); orchestrator != "" {
		return orchestratorError{fleet.Topic(), orchestrator}
	}
	if ledger.InUse(fleet) {
		return fmt.Errorf("%s holds tasks, prompts or memory, which are never shared with someone else: make a bridge fleet with `fleet init`",
			fleet.Topic())
	}
	return err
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
		return []control.Problem{{
			Subject: "guest " + guest.Name, Cause: err.Error(),
			Fix: "or end the sharing with `fleet machines remove " + roster.Short(guest.Device) + "`",
		}}
	}
	return nil
}

// checkGuestFleet keeps someone else's code from claiming a fleet of ours that
// happens to have the name of theirs.
func (m *Mesh) checkGuestFleet(inviter, topic, merge string) error {
	known := m.roster.Device(inviter)
	switch {
	case topic == "" && merge != "":
		return errors.New("--merge is for a guest's code; this one makes both machines one owner's, and shares every fleet")
	case topic == "":
		return nil
	case known != nil && known.Kind == roster.Owner:
		return fmt.Errorf("%s is one of your own machines, and shares every fleet already", known.Name)
	case m.survey.closed:
		return fmt.Errorf("the node cannot put a fleet in %s, which is away or synced by another Syncthing: see `fleet doctor`", m.root)
	case known != nil && m.roster.Gets(*known, topic):
		return nil
	}
	if _, err := os.Lstat(m.fleetDir(topic)); err != nil && !slices.Contains(m.offeredFleets(), topic) {
		return nil
	}
	if merge != topic {
		return fmt.Errorf("you have a fleet %s too, and its mail would go to the other person: add `--merge %s` if you want that, or ask them for another topic",
			topic, topic)
	}
	return errors.Join(m.checkShareable(topic), checkBridge(m.fleetDir(topic)))
}
