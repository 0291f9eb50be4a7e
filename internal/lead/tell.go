package lead

import (
	"cmp"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// Tell gives the lead a line at its next wake, once for each key. prompt is the
// id of the line's text. Whatever someone else wrote goes through [Quote].
func Tell(l *ledger.Ledger, key, prompt string, filled prompts.Values) error {
	id := cmp.Or(ledger.KeyID(state.ByNode, key), protocol.NewID())
	_, err := l.Write(ledger.Draft{
		Subject: state.EventPrefix + id, By: state.ByNode, Payload: toldEvent{Prompt: prompt, Values: filled},
		ID: id,
	})
	return err
}

// A toldEvent is an event that no other record implies.
type toldEvent struct {
	Prompt string            `json:"prompt"`
	Values map[string]string `json:"values,omitempty"`
}

func (toldEvent) RecordKind() string { return "event" }

func toldIn(entries []state.Entry) (events []Event) {
	for entry, told := range state.Each[toldEvent](entries) {
		events = append(events, newEvent(entry.Subject, entry.ID, told.Prompt, state.Passive, entry.Created, told.Values))
	}
	return events
}
