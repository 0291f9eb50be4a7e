package lead

import (
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// fileValue names the file of a letter that a wake does not hold whole.
const fileValue = "file"

// A Letter is a piece of the lead's mail.
type Letter struct {
	protocol.Message
	File       protocol.MessageName
	Unverified bool
}

// Event returns the letter as the lead is told of it.
func (l Letter) Event() Event {
	prompt, urgency := "lead.event.mail", state.Routine
	if l.Unverified {
		prompt = "lead.event.mail.unverified"
	}
	if l.Type.WantsReply() || l.Priority == protocol.Urgent {
		urgency = state.Pressing
	}
	event := newEvent("", string(l.File), prompt, urgency, l.Created, values{
		"from": l.From, "id": l.ID, "type": Quote(string(l.Type), shortQuote), "subject": Quote(l.Subject, shortQuote),
		"text": Quote(l.Body, longQuote),
	})
	if len(l.Body) > longQuote || len(l.Attachments) > 0 {
		event.Values[fileValue] = string(l.File)
	}
	return event
}
