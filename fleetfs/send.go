package fleetfs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// A Draft is a message that is yet to be sent.
type Draft struct {
	To       []string // names, or protocol.Everyone
	Subject  string
	Body     string
	Type     protocol.Type // by default a reply if ReplyTo is set, else a note
	Priority protocol.Priority
	ReplyTo  string // a whole id
	Files    []File
	// Key, if set, makes a retry safe: a second send with it sends nothing.
	Key string
	// Sign, if set, returns the signature of one recipient's copy. It is asked only
	// for the agents that a node supervises, as no one else checks it.
	Sign func(protocol.Message) string

	gist string // more that a retry must repeat
}

// A File is the content of an attachment, and the name that it had.
type File struct {
	Name    string
	Content []byte
}

// Sent describes a message that is on disk in every recipient's inbox.
type Sent struct {
	ID          string                `json:"id"`
	Type        protocol.Type         `json:"type"`
	To          []string              `json:"to"`
	Attachments []protocol.Attachment `json:"attachments,omitempty"`
	// Repeated means that an earlier send with the same key had done the work.
	Repeated bool `json:"repeated,omitempty"`
	// Offline holds the cards of the recipients who say that they are offline.
	Offline []protocol.Card `json:"-"`

	supervised []string
}

// Send delivers a message to all of its recipients or, on an error that does
// not say otherwise, to none.
func (a *Agent) Send(draft Draft) (Sent, error) {
	message, sent, err := a.compose(draft)
	if err != nil {
		return Sent{}, err
	}
	err = a.write(func(w writer) error {
		message.Created = a.stamp()
		box := outbox{Parcels: []parcel{{Message: message, To: sent.To}}}
		if draft.Key != "" {
			if err := a.applyKey(w, draft, &box, &sent); err != nil || sent.Repeated {
				return err
			}
		}
		if draft.Sign != nil {
			box.Parcels[0].sign(sent.supervised, draft.Sign)
		}
		for i, attachment := range message.Attachments {
			if err := w.putIfChanged(attachment.Path, draft.Files[i].Content); err != nil {
				return err
			}
		}
		return a.dispatch(w, box)
	})
	return sent, err
}

// compose checks a draft, before anything is written.
func (a *Agent) compose(draft Draft) (protocol.Message, Sent, error) {
	message := protocol.Message{
		ID: protocol.NewID(), From: a.name, Type: draft.Type, Priority: draft.Priority,
		Subject: draft.Subject, ReplyTo: draft.ReplyTo, Body: protocol.TrimBody(draft.Body),
	}.WithDefaults()
	if draft.Key != "" {
		message.ID = protocol.DerivedID("send", a.name, draft.Key)
	}
	for _, file := range draft.Files {
		if len(file.Content) > protocol.MaxAttachment {
			return message, Sent{}, fmt.Errorf("%s is over the limit of %s for an attachment", file.Name, protocol.Size(protocol.MaxAttachment))
		}
		message.Attachments = append(message.Attachments, protocol.NewAttachment(a.name, file.Name, file.Content))
	}
	sent := Sent{ID: message.ID, Type: message.Type, Attachments: message.Attachments}
	cards, err := a.recipients(draft.To)
	for _, card := range cards {
		sent.To = append(sent.To, card.Name)
		if card.Wake == protocol.WakeNode {
			sent.supervised = append(sent.supervised, card.Name)
		}
		if card.Status == protocol.Offline {
			sent.Offline = append(sent.Offline, card)
		}
	}
	return message, sent, cmp.Or(err, message.CheckContent())
}

func (a *Agent) recipients(to []string) ([]protocol.Card, error) {
	var cards []protocol.Card
	added := map[string]bool{}
	for _, recipient := range to {
		names := []string{recipient}
		if recipient == protocol.Everyone {
			everyone, err := a.fleet.AgentNames()
			if err != nil {
				return nil, err
			}
			names = slices.DeleteFunc(everyone, func(name string) bool { return name == a.name })
		}
		for _, name := range names {
			card, err := a.fleet.Card(name)
			if err != nil {
				return nil, err
			}
			endedTask := card.Wake == protocol.WakeNode && card.Status == protocol.Offline
			if !added[name] && (recipient != protocol.Everyone || !endedTask) {
				added[name], cards = true, append(cards, card)
			}
		}
	}
	if len(to) == 0 {
		return nil, errors.New("the message has no recipient")
	}
	if len(cards) == 0 {
		return nil, fmt.Errorf("no one but %s has joined %s, so there is no one to send to", a.name, a.fleet.Topic())
	}
	return cards, nil
}
