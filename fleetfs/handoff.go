package fleetfs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// A Handoff passes a job to another agent.
type Handoff struct {
	To    string
	Topic string
	// Text returns the handoff file, given the tasks and questions that go with
	// the job, and those that the sender is still waiting on.
	Text func(owed []Mail, awaited []Outgoing) string
	// Key, if set, makes a retry safe. Gist is what a retry must repeat exactly.
	Key, Gist string
}

// HandedOff describes a finished handoff.
type HandedOff struct {
	Sent
	Path string `json:"path"`
	// Passed holds the ids of the tasks and questions that went with the job.
	Passed []string `json:"passed"`
}

// HandOff writes the handoff file and tells the new owner. Each task and
// question that the agent owes goes to the new owner under its own id, so that
// the reply reaches whoever asked, and each asker is told.
func (a *Agent) HandOff(handoff Handoff) (HandedOff, error) {
	if handoff.To == a.name || handoff.To == protocol.Everyone {
		return HandedOff{}, errors.New("a job is handed to one other agent: name it")
	}
	if err := protocol.CheckTopic(handoff.Topic); err != nil {
		return HandedOff{}, err
	}
	path, err := a.contextPath("handoff-"+handoff.Topic, "")
	if err != nil {
		return HandedOff{}, err
	}
	draft := Draft{
		To: []string{handoff.To}, Type: protocol.Handoff, Key: handoff.Key, gist: handoff.Gist,
		Subject: "Handoff: " + handoff.Topic, Body: a.fleet.letter("letter.handoff", map[string]string{"path": path}),
	}
	message, sent, err := a.compose(draft)
	if err != nil {
		return HandedOff{}, err
	}
	result := HandedOff{Sent: sent, Path: path, Passed: []string{}}
	err = a.write(func(w writer) error {
		message.Created = a.stamp()
		box := outbox{Parcels: []parcel{{Message: message, To: sent.To}}}
		if draft.Key != "" {
			if err := a.applyKey(w, draft, &box, &result.Sent); err != nil || result.Repeated {
				return err
			}
		}
		history := w.History()
		defer history.Close()
		owed, theirs := history.Owed(a.name), history.Owed(handoff.To)
		for _, mail := range owed {
			alreadyTheirs := slices.ContainsFunc(theirs, func(other Mail) bool { return other.ID == mail.ID && other.From == mail.From })
			if err := a.passOn(&box, mail, handoff.To, alreadyTheirs); err != nil {
				w.report(Problem{
					Path: string(mail.File), Cause: "cannot be passed on: " + err.Error(), Fix: "send it to " + handoff.To + " yourself",
				})
				continue
			}
			result.Passed = append(result.Passed, mail.ID)
			for _, followUp := range history.Replies(a.name, mail.ID) { // such as a correction
				if !followUp.Type.WantsReply() && !alreadyTheirs {
					_ = a.forward(&box, followUp, handoff.To) // one that cannot be written stays, and is in the thread
				}
			}
		}
		text := handoff.Text(owed, history.Awaited(a.name))
		if err := protocol.CheckText("handoff", text, protocol.MaxAttachment); err != nil {
			return err
		}
		if err := w.putIfChanged(path, []byte(text)); err != nil {
			return err
		}
		return a.dispatch(w, box)
	})
	return result, err
}

// forward copies mail to another agent, and handles it here.
func (a *Agent) forward(box *outbox, mail Mail, to ...string) error {
	copied := mail.Message
	copied.To, copied.Via, copied.Created = a.name, a.name, a.stamp()
	if err := copied.Check(); err != nil {
		return err
	}
	box.Parcels = append(box.Parcels, parcel{Message: copied, To: to})
	if !mail.Handled {
		box.Handle = append(box.Handle, mail.File)
	}
	return nil
}

func (a *Agent) passOn(box *outbox, mail Mail, to string, alreadyTheirs bool) error {
	recipients := []string{to}
	if alreadyTheirs {
		recipients = nil
	}
	if err := a.forward(box, mail, recipients...); err != nil {
		return err
	}
	notice := protocol.Message{
		ID: protocol.NewID(), From: a.name, Type: protocol.Handoff, ReplyTo: mail.ID, Created: a.stamp(),
		Subject: fmt.Sprintf("Handed to %s: %.200s", to, mail.Subject),
		Body:    a.fleet.letter("letter.passed", map[string]string{"to": to, "type": string(mail.Type), "id": mail.ID}),
	}
	box.Parcels = append(box.Parcels, parcel{Message: notice, To: []string{mail.From}})
	return nil
}
