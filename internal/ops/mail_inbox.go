package ops

import (
	"errors"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// A Letter is mail as it is shown to a reader.
type Letter struct {
	fleetfs.Mail
	// Pending lists the context files that it names and that have yet to arrive.
	Pending []string `json:"pending,omitempty"`
	// Unverified tells a supervised agent that none of its owner's machines signed it.
	Unverified bool `json:"unverified,omitempty"`
}

func plainLetters(fleet *fleetfs.Fleet, mail []fleetfs.Mail) []Letter {
	letters := make([]Letter, len(mail))
	for i, mail := range mail {
		letters[i] = Letter{Mail: mail, Pending: slices.DeleteFunc(mail.ContextFiles(), fleet.HasContext)}
	}
	return letters
}

// InboxInput picks unread mail.
type InboxInput struct {
	From     string            `json:"from,omitempty"`
	Type     protocol.Type     `json:"type,omitempty"`
	Priority protocol.Priority `json:"priority,omitempty"`
	Limit    int               `json:"limit,omitempty"`
	Open     bool              `json:"open,omitempty"`
}

var errNegativeLimit = errors.New("the limit cannot be negative")

// Inbox returns the caller's unread mail, oldest first.
func (s *Session) Inbox(in InboxInput) ([]Letter, error) {
	if in.Limit < 0 {
		return nil, errNegativeLimit
	}
	if err := (protocol.Message{Type: in.Type, Priority: in.Priority}).WithDefaults().CheckContent(); err != nil {
		return nil, err
	}
	agent, err := s.Agent()
	if err != nil {
		return nil, err
	}
	pick := agent.Inbox
	if in.Open {
		pick = agent.Owed
	}
	mail, left := pick(fleetfs.Filter{From: in.From, Type: in.Type, Priority: in.Priority, Limit: in.Limit})
	if in.From != "" && len(mail) == 0 { // a sender with mail here needs no card
		if _, err := agent.Fleet().Card(in.From); err != nil {
			return nil, err
		}
	}
	if left > 0 {
		s.notify("%d more left", left)
	}
	s.shown = mail
	return s.letters(agent.Fleet(), mail), nil
}

// Ref names a message: by its id, a unique prefix of that, or FROM--ID.
type Ref struct {
	ID string `json:"id"`
}

func (s *Session) findMail(ref string) ([]fleetfs.Mail, error) {
	fleet, reader, err := s.reader()
	if err != nil {
		return nil, err
	}
	history := fleet.History()
	defer history.Close()
	return history.Find(reader, ref)
}

// Read returns a message, unread or not. It returns several if they share an id.
func (s *Session) Read(in Ref) ([]Letter, error) {
	found, err := s.findMail(in.ID)
	if err != nil {
		return nil, err
	}
	s.shown = found
	for _, attachment := range found[0].Attachments {
		if data, err := s.fleet.ReadFile(attachment.Path, protocol.MaxAttachment); err == nil && protocol.Hash(data) != attachment.SHA256 {
			s.notify("%s has changed since it was attached: its hash does not match", attachment.Path)
		}
	}
	return s.letters(s.fleet, fleetfs.MergeCopies(found)), nil
}

// DoneInput names the mail that has been handled.
type DoneInput struct {
	IDs []string `json:"ids,omitempty"`
	All bool     `json:"all,omitempty"`
	Key string   `json:"key,omitempty"`
}

// Handled is the result of Done.
type Handled struct {
	Done []string `json:"done"`
	// Left holds the ids that All left unread, because they were never shown.
	Left []string `json:"left"`
}

// Done marks mail as handled.
func (s *Session) Done(in DoneInput) (Handled, error) {
	if in.All == (len(in.IDs) > 0) {
		return Handled{}, errors.New("give either the ids of the handled messages, or --all")
	}
	agent, err := s.Agent()
	if err != nil {
		return Handled{}, err
	}
	return fleetfs.Once(s.fleet, agent.Name(), "done", in.Key, func() (Handled, error) {
		if !in.All {
			ids, err := agent.Done(in.IDs...)
			return Handled{Done: ids, Left: []string{}}, err
		}
		done, left, err := agent.DoneAll()
		return Handled{Done: idsOf(done), Left: idsOf(left)}, err
	})
}

func idsOf(names []protocol.MessageName) []string {
	ids := make([]string, len(names))
	for i, name := range names {
		ids[i] = name.ID()
	}
	return ids
}
