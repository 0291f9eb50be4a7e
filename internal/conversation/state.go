package conversation

import (
	"slices"
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// State is what an agent's hooks and its waker know between them.
type State struct {
	// Working is true from the start of a turn to its end.
	Working bool `json:"working,omitempty"`
	// Interrupted is what the card said before a permission prompt blocked it.
	Interrupted *Activity `json:"interrupted,omitempty"`
	// Greeted means that the agent has been told that its hooks bring its mail.
	Greeted bool `json:"greeted,omitempty"`
	// Announced is the unread mail that a hook has told the agent of, in order.
	Announced []protocol.MessageName `json:"announced,omitempty"`
	// Cut means that the last turn was cut short, perhaps before it read its mail.
	Cut bool `json:"cut,omitempty"`
	// Streak counts the wake-ups since a person last spoke.
	Streak int `json:"streak,omitempty"`
	// Restarted is when a person last reset the wakers. Setting it rouses them.
	Restarted time.Time `json:"restarted,omitzero"`
	// Call is the one wake-up that is outstanding, if any.
	Call *Call `json:"call,omitempty"`
}

// An Activity is the part of a card that says what its agent is doing.
type Activity struct {
	Status protocol.Status `json:"status"`
	Task   string          `json:"task"`
}

// A Call is a wake-up. It is answered once the agent knows of its mail.
type Call struct {
	For      protocol.MessageName `json:"for"`
	Attempts int                  `json:"attempts"`
	Last     time.Time            `json:"last"`
	Failure  string               `json:"failure,omitempty"`
}

// StateOf returns where an agent's State is kept.
func StateOf(agent *fleetfs.Agent) fleetfs.Local[State] {
	return fleetfs.Local[State]{Fleet: agent.Fleet(), Name: "attention/" + agent.Name()}
}

// News returns the unread mail that the agent does not know of, oldest first.
func (s State) News(agent *fleetfs.Agent) []fleetfs.Mail {
	var seen map[protocol.MessageName]bool
	news, _ := agent.Inbox(fleetfs.Filter{Skip: func(name protocol.MessageName) bool {
		if _, announced := slices.BinarySearch(s.Announced, name); announced {
			return true
		}
		if seen == nil {
			seen = agent.Fleet().Seen(agent.Name())
		}
		return seen[name]
	}})
	return news
}

// Announce notes that the agent has been told of some mail, which answers any
// wake-up. It forgets what has left the inbox.
func (s *State) Announce(agent *fleetfs.Agent, news []fleetfs.Mail) {
	for _, mail := range news {
		s.Announced = append(s.Announced, mail.File)
	}
	slices.Sort(s.Announced)
	s.Announced = slices.DeleteFunc(agent.Fleet().Unread(agent.Name()), func(name protocol.MessageName) bool {
		_, announced := slices.BinarySearch(s.Announced, name)
		return !announced
	})
	s.Call = nil
}

// ShowWake puts on the agent's card how it can be woken.
func ShowWake(agent *fleetfs.Agent, wake protocol.Wake) error {
	if card, err := agent.Fleet().Card(agent.Name()); err != nil || card.Wake == wake {
		return err
	}
	_, err := agent.UpdateCard(func(card *protocol.Card) { card.Wake = wake })
	return err
}
