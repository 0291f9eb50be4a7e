package ops

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// Content is what a new message and a reply have in common.
type Content struct {
	Body     string            `json:"body"`
	Type     protocol.Type     `json:"type,omitempty"`
	Priority protocol.Priority `json:"priority,omitempty"`
	Attach   []string          `json:"attach,omitempty"`
	Key      string            `json:"key,omitempty"`
}

// SendInput is a new message.
type SendInput struct {
	To      []string `json:"to"`
	Subject string   `json:"subject"`
	ReplyTo string   `json:"reply_to,omitempty"`
	Content
}

// ReplyInput is a reply to the sender of a message.
type ReplyInput struct {
	ID      string `json:"id"`
	Subject string `json:"subject,omitempty"`
	Content
}

// Send delivers a message.
func (s *Session) Send(in SendInput) (fleetfs.Sent, error) {
	if strings.TrimSpace(in.Subject) == "" {
		return fleetfs.Sent{}, errors.New("the message needs a subject")
	}
	if in.ReplyTo != "" {
		found, err := s.findMail(in.ReplyTo)
		if err != nil {
			return fleetfs.Sent{}, err
		}
		in.ReplyTo = found[0].ID
	}
	return s.send(in)
}

// Reply answers a message, to its sender.
func (s *Session) Reply(in ReplyInput) (fleetfs.Sent, error) {
	agent, err := s.Agent()
	if err != nil {
		return fleetfs.Sent{}, err
	}
	found, err := s.findMail(in.ID)
	if err != nil {
		return fleetfs.Sent{}, err
	}
	original := found[0]
	if other := slices.IndexFunc(found, func(mail fleetfs.Mail) bool { return mail.From != original.From }); other >= 0 {
		return fleetfs.Sent{}, fmt.Errorf("two senders used the id %s: reply to %s--%[1]s or %[3]s--%[1]s",
			original.ID, original.From, found[other].From)
	}
	if original.From == agent.Name() && original.Owner != agent.Name() {
		return fleetfs.Sent{}, fmt.Errorf("%s is your own message: add to it with `fleet send --to %s --reply-to %[1]s`",
			original.ID, original.Owner)
	}
	if !agent.Fleet().HasAgent(original.From) {
		return fleetfs.Sent{}, fmt.Errorf("no agent %.60q is in the fleet now, so a reply cannot reach it: if it has left for good, close this with `fleet done %s`",
			original.From, original.ID)
	}
	subject := cmp.Or(in.Subject, fmt.Sprintf("Re: %.1000s", strings.ToValidUTF8(strings.TrimPrefix(original.Subject, "Re: "), "?")))
	sent, err := s.send(SendInput{To: []string{original.From}, Subject: subject, ReplyTo: original.ID, Content: in.Content})
	if err == nil && sent.Type == protocol.Reply && !original.Type.WantsReply() {
		// It is easy to report on a task by replying to the last word about it.
		if owed, _ := agent.Owed(fleetfs.Filter{Limit: 1}); len(owed) > 0 {
			s.notify("the %s %s from %s is still open; only a reply to that id answers it", owed[0].Type, owed[0].ID, owed[0].From)
		}
	}
	return sent, err
}

func (s *Session) send(in SendInput) (fleetfs.Sent, error) {
	agent, err := s.Agent()
	if err != nil {
		return fleetfs.Sent{}, err
	}
	draft := fleetfs.Draft{
		To: splitNames(in.To), Subject: in.Subject, Body: in.Body, Type: in.Type, Priority: in.Priority, ReplyTo: in.ReplyTo, Key: in.Key,
		Sign: MailSigner(agent.Fleet()),
	}
	if draft.Files, err = s.readAttachments(in.Attach); err != nil {
		return fleetfs.Sent{}, err
	}
	sent, err := agent.Send(draft)
	if err == nil {
		s.noteDelivery(sent)
		s.noteStoppedNode(agent.Fleet(), sent.To)
	}
	return sent, err
}

func (s *Session) noteDelivery(sent fleetfs.Sent) {
	if sent.Repeated {
		s.notify("this key was used before, so nothing was sent again")
	}
	for _, card := range sent.Offline {
		if card.Wake == protocol.WakeNode {
			s.notify("the task %s has ended: mail wakes it if it is done, and waits for `fleet resume` if it failed or was stopped", card.Name)
			continue
		}
		s.notify("%s is offline, last seen %s; the message will wait", card.Name, cmp.Or(card.LastSeen, "never"))
	}
}
