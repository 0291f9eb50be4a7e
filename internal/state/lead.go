package state

import (
	"fmt"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// Lead is the agent that a fleet's lead acts as, and the subject of its appointments.
const Lead = "lead"

// AutoPilot is the author of what is answered in the person's stead.
const AutoPilot = "auto-pilot"

// A Role sets a task apart from an ordinary worker. The node fixes it at the start.
type Role string

// The roles of a lead.
const (
	LeadRole     Role = "lead"
	OperatorRole Role = "operator"
)

// Leads reports whether a task in this role is a lead's conversation.
func (r Role) Leads() bool { return r == LeadRole || r == OperatorRole }

// A Term names one appointment: its epoch, and then its id, which settles a tie
// between two that were made apart. A later term is greater, as text.
type Term string

// An Appointment starts a lead, or stops it.
type Appointment struct {
	// Epoch is one more than that of any appointment that its author had seen.
	Epoch   int    `json:"epoch"`
	Stopped bool   `json:"stopped,omitempty"`
	Role    Role   `json:"role"`
	Host    string `json:"host"` // a device id
	Machine string `json:"machine"`
	Repo    string `json:"repo,omitempty"`
	Profile
	// Continues, if set, is the earlier term whose conversation goes on.
	Continues Term `json:"continues,omitempty"`
	// Keeps lists what earlier leads had asked, that its author saw and that was
	// not yet settled. Anything else of theirs is refused from now on.
	Keeps []string `json:"keeps,omitempty"`
}

// RecordKind names the record.
func (Appointment) RecordKind() string { return "appointment" }

// An Office is the appointment that counts. Its zero value is a fleet that
// never had a lead.
type Office struct {
	Appointment
	Term  Term
	Since protocol.Timestamp
}

// OfficeOf folds the entries about the lead.
func OfficeOf(entries []Entry) (office Office) {
	for entry, appointment := range Each[Appointment](entries) {
		if term := Term(fmt.Sprintf("%09d.%s", appointment.Epoch, entry.ID)); appointment.Epoch > 0 && term > office.Term {
			office = Office{appointment, term, entry.Created}
		}
	}
	return office
}

// Held reports whether the fleet has a lead.
func (o Office) Held() bool { return o.Term != "" && !o.Stopped }

// Conversation returns the term in which the lead's conversation began.
func (o Office) Conversation() Term {
	if o.Continues != "" {
		return o.Continues
	}
	return o.Term
}

// Refuses reports whether a record that was written in a term comes from a lead
// that has been replaced. One from a later term only overtook its appointment.
func (o Office) Refuses(id string, term Term) bool {
	return term != "" && term < o.Term && !slices.Contains(o.Keeps, id)
}

// StaleLead says why an office refuses something.
const StaleLead = "the lead that asked for it had been replaced"
