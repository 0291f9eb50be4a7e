package lead

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// Replied reports whether the lead has ended the turn in which it read a message,
// and what it said is in the chat. The error says that the turn failed.
func (b *Board) Replied(message *state.Message) (bool, error) {
	if message.Topic == string(Confirmation) && message.Voice == state.PersonVoice {
		return b.heardConsents()
	}
	event, isEvent := eventOf(message)
	task, wake := b.Carrier(message.ID)
	if !isEvent || wake == nil {
		return !isEvent, nil
	}
	for _, report := range task.Reports {
		if !slices.Contains(report.For, wake.ID) {
			continue
		} else if report.Outcome != state.Finished && task == b.Current() {
			return false, fmt.Errorf("the lead did not answer: %s", task.Reason)
		}
		id := ledger.KeyID(state.Lead, report.ID)
		return b.heard[event.ID] && (Reply(report) == "" || b.Message(id) != nil), nil
	}
	return false, nil
}

// heardConsents is Replied for a bare yes or no, of which the operator hears only the outcome.
func (b *Board) heardConsents() (bool, error) {
	enacting := slices.ContainsFunc(b.Proposals, func(p *state.Proposed) bool { return p.Consent != nil && !p.Ended() })
	unheard := slices.ContainsFunc(b.Events(), func(e Event) bool { return strings.HasPrefix(e.Subject, state.ProposalPrefix) })
	if current := b.Current(); unheard && current != nil && current.State == state.Failed {
		return false, fmt.Errorf("the lead did not answer: %s", current.Reason)
	}
	return !enacting && !unheard, nil
}

// Reply returns what is posted in the chat for one of the lead's turns, if anything.
func Reply(report state.Told) string {
	text := strings.TrimSpace(report.Text)
	if report.Outcome != state.Finished || strings.EqualFold(strings.Trim(text, "`*_. "), "(quiet)") {
		return ""
	}
	return text
}
