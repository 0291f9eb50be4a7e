package ops

import (
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// terminalNeeds lists the permission prompts that are open in the person's own terminals.
func (s *Session) terminalNeeds() (needs []Need) {
	fleet, err := s.Fleet()
	if err != nil {
		return nil // the records that are read beside this fail alike
	}
	cards, err := fleet.Cards()
	if err != nil {
		s.notify("%s: %v", fleet.Topic(), err)
	}
	cards = slices.DeleteFunc(cards, func(card protocol.Card) bool {
		return card.Status != protocol.Blocked || card.Asked.Time().IsZero()
	})
	if len(cards) == 0 {
		return nil
	}
	reach, dead := reachOf(fleet), conversation.Dead(fleet)
	for _, card := range cards {
		machine, _ := reach.machineOf(card)
		_, removed := reach.cutOff(card)
		if removed || machine.Kind == roster.Guest || dead[card.Name] && card.Machine == home.Machine() {
			continue
		}
		need := state.Need{ID: ledger.KeyID(card.Name, string(card.Asked)), Kind: lead.InTerminal, Text: card.Task, Since: card.Asked}
		needs = append(needs, Need{need, card.Name, card.Machine})
	}
	return needs
}

func errInTerminal(need Need) error {
	return fmt.Errorf("%s asks in its own terminal, on %.60q: answer it there", need.Task, need.Machine)
}
