package ops

import (
	"time"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/protocol"
)

// A Member is one row of Who.
type Member struct {
	protocol.Card
	Unread int `json:"unread"`
	// Listening means that a watch is waiting on its inbox.
	Listening bool `json:"listening"`
	// Stale means that it says busy, but has been silent for too long.
	Stale bool `json:"stale"`
	// Unreachable means that no link leads to its machine, so its silence says nothing.
	Unreachable bool `json:"unreachable"`
	// Removed means that it is unreachable for good: its machine was revoked.
	Removed bool `json:"removed,omitempty"`
	// Supervised means that it is a task or a standing agent, or was one.
	Supervised bool `json:"-"`
}

// Who is Members, with a word on what to do if there are none.
func (s *Session) Who() ([]Member, error) {
	members, err := s.Members()
	if len(members) == 0 && err == nil {
		s.notify("no one has joined %s yet: tell an agent to, or run `fleet join --as NAME`", s.fleet.Topic())
	}
	return members, err
}

// Members lists the fleet's agents.
func (s *Session) Members() ([]Member, error) {
	fleet, err := s.Fleet()
	if err != nil {
		return nil, err
	}
	// An agent looks at who is there before it joins, so its name may be unknown.
	if agent, err := fleet.Agent(s.agentName()); err == nil {
		s.checkIn(agent)
	}
	cards, err := fleet.Cards()
	orchestrator, listening := fleet.Orchestrator(cards), fleet.Listening(home.Machine())
	reach, dead := reachOf(fleet), conversation.Dead(fleet)
	members, unread := make([]Member, len(cards)), fleet.UnreadCounts(cards)
	for i, card := range cards {
		card.Orchestrator = card.Name == orchestrator
		if dead[card.Name] && card.Machine == home.Machine() && !listening[card.Name] {
			card.Status, card.Task = protocol.Offline, ""
		}
		supervised := card.Wake == protocol.WakeNode
		card.Wake = wakeOf(card, listening[card.Name])
		members[i] = Member{
			Card:       card,
			Supervised: supervised,
			Unread:     unread[i],
			Listening:  listening[card.Name],
			Stale:      card.Status == protocol.Busy && time.Since(card.LastSeen.Time()) > fleetfs.Silence,
		}
		if members[i].Unreachable, members[i].Removed = reach.cutOff(card); members[i].Unreachable {
			members[i].Stale, members[i].Listening = false, false
			members[i].Wake = protocol.WakeNone
		}
	}
	return members, err
}
