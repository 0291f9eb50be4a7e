package conversation

import (
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// A Tie says which conversation on this machine has a name.
type Tie struct {
	Conversation
	Name string `json:"name"`
	// Machine is what the card said at joining. When it says anything else,
	// the name has moved, and the card is no longer this machine's to write.
	Machine string `json:"machine"`
	// Ended keeps the name for a conversation that may yet be resumed.
	Ended bool `json:"ended,omitempty"`
}

// ties are inside the fleet, the one place that a sandboxed join can write.
func ties(fleet *fleetfs.Fleet) fleetfs.Local[[]Tie] {
	return fleetfs.Local[[]Tie]{Fleet: fleet, Name: "conversations", Durable: true}
}

// TieOf returns the tie of a name, or the zero Tie.
func TieOf(fleet *fleetfs.Fleet, name string) Tie { return find(ties(fleet).Read(), name) }

func find(all []Tie, name string) Tie {
	if i := slices.IndexFunc(all, func(tie Tie) bool { return tie.Name == name }); i >= 0 {
		return all[i]
	}
	return Tie{}
}

func without(all []Tie, name string) []Tie {
	return slices.DeleteFunc(all, func(tie Tie) bool { return tie.Name == name })
}

// Dead returns the names whose conversation's process has gone without a word.
func Dead(fleet *fleetfs.Fleet) map[string]bool {
	dead := map[string]bool{}
	for _, tie := range ties(fleet).Read() {
		dead[tie.Name] = !tie.Ended && tie.Process.Gone()
	}
	return dead
}

// live errs towards true: a wrong refusal costs a --force, and a wrong takeover
// sends an agent's mail astray.
func (t Tie) live(fleet *fleetfs.Fleet) bool {
	if t.Name == "" || t.Ended || t.Process.Gone() {
		return false
	}
	card, err := fleet.Card(t.Name)
	if err != nil || card.Status == protocol.Offline || card.Machine != t.Machine {
		return false
	}
	return t.Process.Running() || time.Since(card.LastSeen.Time()) < fleetfs.Silence
}
