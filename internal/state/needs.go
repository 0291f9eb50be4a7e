package state

import (
	"github.com/fleetfs/fleet/protocol"
)

// A NeedKind says what sort of answer a need takes.
type NeedKind string

// The kinds of need.
const (
	Question   NeedKind = "question"
	Plan       NeedKind = "plan"
	Permission NeedKind = "permission"
	Escalation NeedKind = "escalation" // the host has stopped trying
	Circle     NeedKind = "circle"     // tasks keep waking each other
)

// A Need is something that a task waits on.
type Need struct {
	ID             string   `json:"id"`
	Kind           NeedKind `json:"kind"`
	Text           string   `json:"text"`
	Options        []string `json:"options,omitempty"`
	Recommendation string   `json:"recommendation,omitempty"`
	// Number is that of a lead's numbered question.
	Number int `json:"number,omitempty"`
	// Irreversible is the agent's word that what it asks about cannot be undone.
	Irreversible bool `json:"irreversible,omitempty"`
	// Of is the agent that was asked, or "" for a person.
	Of string `json:"of,omitempty"`
	// Blocks means that a tool call is held open for the answer.
	Blocks bool               `json:"blocks,omitempty"`
	Since  protocol.Timestamp `json:"since"`
}

// AutoPilotMay reports whether an answer is auto-pilot's, to a need that it may
// settle. A permission is never one.
func (n Need) AutoPilotMay(answer Asked) bool {
	return answer.By == AutoPilot && answer.Term != "" && (n.Kind == Question || n.Kind == Plan) && !n.Irreversible
}
