package lead

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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
	events := slices.Concat(b.told, b.chatEvents(), b.itemEvents(), b.personEvents(), b.orderEvents())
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

func toldIn(entries []state.Entry) (events []Event) {
	for entry, told := range state.Each[toldEvent](entries) {
		events = append(events, newEvent(entry.Subject, entry.ID, told.Prompt, state.Passive, entry.Created, told.Values))
	}
	return events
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
					"was": Quote(cmp.Or(was.Text, was.Question), usualQuote), "text": Quote(revision.Text, usualQuote), "reason": Quote(revision.Reason, usualQuote),
				}))
			}
		}
	}
	return events
}

// personEvents tells how the things that waited on the person have ended.
func (b *Board) personEvents() (events []Event) {
	for _, gate := range keep(b.Gates, (*state.Gate).Ended) {
		urgency := state.Personal
		if gate.Asker != "" || gate.State == state.GateRefused && gate.Detail == state.StaleLead {
			urgency = state.Passive
		}
		events = append(events, newEvent(state.GatePrefix+gate.ID, "", "lead.event.gate", urgency, gate.Changed, values{
			"command": Quote(gate.Line, shortQuote), "machine": gate.Machine, "state": string(gate.State), "detail": Quote(gate.Detail, shortQuote),
			"output": quoteEnd(gate.Output, longQuote/2),
		}))
	}
	for _, secret := range keep(b.Secrets, func(s *state.Secret) bool { return s.Wanted == "" }) {
		prompt, urgency := "lead.event.secret", state.Passive
		if secret.Sealed == "" {
			prompt = "lead.event.secret.withheld"
		}
		if secret.Answers {
			urgency = state.Personal
		}
		events = append(events, newEvent(state.SecretSubject(secret.Name, secret.Host), secret.ID, prompt, urgency, secret.Created, values{
			"name": secret.Name, "machine": secret.Machine, "fingerprint": secret.Fingerprint(), "reason": Quote(secret.Reason, shortQuote),
		}))
	}
	for _, proposed := range keep(b.Proposals, (*state.Proposed).Ended) {
		prompt, detail := "lead.event.confirmed", ""
		if proposed.Enacted == nil {
			prompt, detail = "lead.event.declined", proposed.Consent.Reason
		} else if proposed.Enacted.Failure != "" {
			prompt, detail = "lead.event.confirmed.failed", proposed.Enacted.Failure
		}
		what, _, _ := strings.Cut(proposed.Shown, "\n")
		events = append(events, newEvent(state.ProposalPrefix+proposed.ID, "", prompt, state.Personal, proposed.Changed, values{
			"what": Quote(what, shortQuote), "detail": Quote(detail, usualQuote),
		}))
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
