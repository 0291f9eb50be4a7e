package state

import "github.com/fleetfs/fleet/protocol"

// ProposalPrefix starts the subject of the records about something that an
// operator wants to do, which ends in its id.
const ProposalPrefix = "proposal/"

// A Proposal is an action that waits for the person's yes.
type Proposal struct {
	// Shown says where and what, as the person reads it.
	Shown string `json:"shown"`
	// Action is what will be done, as JSON.
	Action string `json:"action"`
	Term   Term   `json:"term"`
}

// RecordKind names the record.
func (Proposal) RecordKind() string { return "proposal" }

// A Consent is the person's answer to a proposal.
type Consent struct {
	Given  bool   `json:"given"`
	Reason string `json:"reason,omitempty"`
}

// RecordKind names the record.
func (Consent) RecordKind() string { return "consent" }

// An Enactment says what came of a proposal that the person agreed to.
type Enactment struct {
	Failure string `json:"failure,omitempty"`
}

// RecordKind names the record.
func (Enactment) RecordKind() string { return "enactment" }

// A Proposed is all that the records say of one proposal.
type Proposed struct {
	ID               string
	Created, Changed protocol.Timestamp
	Proposal
	Consent *Consent // nil while it waits
	Enacted *Enactment
}

// ProposedOf folds the entries of one subject, or returns nil if none is a
// proposal. Of a yes and a no that were given apart, the no counts.
func ProposedOf(entries []Entry) (proposed *Proposed) {
	for entry, proposal := range Each[Proposal](entries) {
		proposed = &Proposed{ID: entry.ID, Created: entry.Created, Changed: lastChange(entries), Proposal: proposal}
	}
	if proposed == nil {
		return nil
	}
	for _, consent := range Each[Consent](entries) {
		if proposed.Consent == nil || !consent.Given {
			proposed.Consent = &consent
		}
	}
	for _, enactment := range Each[Enactment](entries) {
		proposed.Enacted = &enactment
	}
	return proposed
}

// Ended reports whether the proposal was declined, or carried out.
func (p *Proposed) Ended() bool { return p.Enacted != nil || p.Consent != nil && !p.Consent.Given }
