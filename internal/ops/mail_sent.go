package ops

import (
	"cmp"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// DefaultLimit is how many rows Sent and Search return unless told otherwise.
const DefaultLimit = 50

// SentInput picks from the caller's own messages.
type SentInput struct {
	Open  bool `json:"open,omitempty"`
	Limit int  `json:"limit,omitempty"`
}

// A SentMessage is one of the caller's messages, with how far it has got.
type SentMessage struct {
	ID         string             `json:"id"`
	Type       protocol.Type      `json:"type"`
	Subject    string             `json:"subject"`
	ReplyTo    string             `json:"reply_to"`
	Created    protocol.Timestamp `json:"created"`
	To         []string           `json:"to"`
	Recipients []Recipient        `json:"recipients"`
}

// A Recipient is how far a message has got with one agent.
type Recipient struct {
	Name  string           `json:"name"`
	State fleetfs.Progress `json:"state"`
}

// Sent lists the caller's last messages, or all that still lack a reply.
func (s *Session) Sent(in SentInput) ([]SentMessage, error) {
	if in.Limit < 0 {
		return nil, errNegativeLimit
	}
	agent, err := s.Agent()
	if err != nil {
		return nil, err
	}
	history := agent.Fleet().History()
	defer history.Close()
	var outgoing []fleetfs.Outgoing
	var more bool
	if in.Open {
		outgoing, more = newest(history.Awaited(agent.Name()), in.Limit)
	} else {
		outgoing, more = history.SentBy(agent.Name(), cmp.Or(in.Limit, DefaultLimit))
	}
	if more {
		s.notify("these are the last %d; --limit shows more", len(outgoing))
	}
	sent, reach := make([]SentMessage, len(outgoing)), reachOf(agent.Fleet())
	for i, out := range outgoing {
		m := out.Message
		sent[i] = SentMessage{ID: m.ID, Type: m.Type, Subject: m.Subject, ReplyTo: m.ReplyTo, Created: m.Created}
		for _, each := range out.Copies {
			sent[i].To = append(sent[i].To, each.To)
			sent[i].Recipients = append(sent[i].Recipients, Recipient{each.To, reach.progress(each)})
		}
	}
	return sent, nil
}
