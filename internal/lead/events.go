package lead

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

type values = prompts.Values

// An Event is something that a lead is to be told once. It is not stored: the
// records imply it, under the same id on every machine.
type Event struct {
	state.Event
	// Subject is where it comes from, and where it is marked as heard. Mail has none.
	Subject string
	Urgency state.Urgency
	At      protocol.Timestamp
	// Completion is good news from a worker, and Landing a change that reached the base.
	Completion, Landing bool
	Now                 bool
}

func newEvent(subject, source, prompt string, urgency state.Urgency, at protocol.Timestamp, filled values) Event {
	id := protocol.DerivedID(subject, source, prompt)
	return Event{Event: state.Event{ID: id, Prompt: prompt, Values: filled}, Subject: subject, Urgency: urgency, At: at}
}

// Events returns those that are not marked as heard, oldest first.
func (b *Board) Events() []Event {
	events := slices.Concat(b.told, b.chatEvents(), b.itemEvents(), b.gateEvents(), b.secretEvents(), b.proposalEvents(), b.orderEvents())
	if b.Office.Held() {
		events = append(events, b.startEvent())
	}
	for _, work := range b.Work {
		events = append(events, work.events()...)
	}
	for _, letter := range b.Mail {
		events = append(events, letter.Event())
	}
	events = keep(events, func(e Event) bool { return !b.heard[e.ID] })
	slices.SortStableFunc(events, func(x, y Event) int { return cmp.Compare(x.At, y.At) })
	return events
}

func (b *Board) startEvent() Event {
	return newEvent(state.Lead, string(b.Office.Term), "lead.event.start", state.Personal, b.Office.Since, nil)
}

func (b *Board) chatEvents() (events []Event) {
	var at protocol.Timestamp
	for _, message := range b.Chat {
		if event, ok := eventOf(message); ok && !message.Partial {
			at = max(at, event.At) // a slow clock must not change the chat's order
			event.At = at
			events = append(events, event)
		}
	}
	return events
}

func eventOf(message *state.Message) (Event, bool) {
	prompt, urgency := "lead.event.chat", state.Personal
	switch {
	case message.Voice == state.InputVoice:
		prompt, urgency = "lead.event.input", state.Pressing
	case message.Voice != state.PersonVoice || message.Topic != "":
		return Event{}, false
	case message.Order != "":
		prompt = "lead.event.chat.order"
	}
	event := newEvent(state.ChatPrefix+message.ID, "", prompt, urgency, message.Created, nil)
	event.Message, event.Now = message.ID, message.Now && urgency == state.Personal
	return event, true
}

// itemEvents tells of what the person has changed on the lead's lists.
func (b *Board) itemEvents() (events []Event) {
	for _, list := range []state.List{state.Decisions, state.Checklist} {
		for _, item := range b.Lists[list] {
			for i, revision := range item.Revisions {
				was := item.Revisions[max(0, i-1)]
				prompt := "lead.event.decision.replaced"
				switch {
				case !revision.FromPerson || was.State == state.Ticked:
					continue
				case list == state.Checklist:
					prompt = "lead.event.checklist.removed"
				case revision.State == state.Removed:
					prompt = "lead.event.decision.revoked"
				}
				events = append(events, newEvent(string(list)+item.ID, revision.ID, prompt, state.Passive, item.Changed, values{
					"was": Quote(cmp.Or(was.Text, was.Question), usualQuote), "text": Quote(revision.Text, usualQuote),
					"reason": Quote(revision.Reason, usualQuote),
				}))
			}
		}
	}
	return events
}

func (b *Board) orderEvents() (events []Event) {
	for _, order := range b.OpenOrders() {
		if tried := order.Tried; tried != nil {
			prompt := "lead.event.check.failed"
			if tried.Passed {
				prompt = "lead.event.check.passed"
			}
			events = append(events, newEvent(state.OrderPrefix+order.Name, strconv.Itoa(tried.Round), prompt, state.Pressing, order.TriedAt, values{
				"order": order.Name, "output": quoteEnd(tried.Log, usualQuote),
			}))
		}
	}
	return events
}
