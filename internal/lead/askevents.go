package lead

import (
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

func (b *Board) gateEvents() (events []Event) {
	for _, gate := range keep(b.Gates, (*state.Gate).Ended) {
		urgency := state.Personal
		if gate.Asker != "" || gate.State == state.GateRefused && gate.Detail == state.StaleLead {
			urgency = state.Passive
		}
		events = append(events, newEvent(state.GatePrefix+gate.ID, "", "lead.event.gate", urgency, gate.Changed, values{
			"command": Quote(gate.Line, shortQuote), "machine": gate.Machine, "state": string(gate.State),
			"detail": Quote(gate.Detail, shortQuote),
			"output": quoteEnd(gate.Output, longQuote/2),
		}))
	}
	return events
}

func (b *Board) secretEvents() (events []Event) {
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
	return events
}

func (b *Board) proposalEvents() (events []Event) {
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
