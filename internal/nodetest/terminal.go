package nodetest

import (
	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// AskInTerminal leaves an agent's card as its hook does at a permission prompt.
func (m Machine) AskInTerminal(topic, name string) {
	fleet, err := fleetfs.Open(m.Path(topic))
	m.Must(err)
	defer fleet.Close()
	agent, err := fleet.Agent(name)
	m.Must(err)
	_, err = agent.UpdateCard(func(card *protocol.Card) {
		card.Status, card.Task, card.Asked = protocol.Blocked, "waiting for a person to allow Bash", card.LastSeen
	})
	m.Must(err)
}
