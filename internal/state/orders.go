package state

import (
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// OrderPrefix starts the subject of the records about an order, which ends in its name.
const OrderPrefix = "order/"

// An Opening takes on one thing that the person wants.
type Opening struct {
	Goal     string `json:"goal"`
	Why      string `json:"why"`
	DoneWhen string `json:"done_when"`
	// Check, if set, is a shell command that must pass on the base.
	Check string `json:"check,omitempty"`
}

// RecordKind names the record.
func (Opening) RecordKind() string { return "opening" }

// A Planning divides an order into parts. The highest revision counts.
type Planning struct {
	Revision int    `json:"revision"`
	Parts    []Part `json:"parts"`
}

// RecordKind names the record.
func (Planning) RecordKind() string { return "planning" }

// A Part is the work of one agent.
type Part struct {
	Name  string   `json:"name"`
	What  string   `json:"what"`
	Size  string   `json:"size"`
	Paths []string `json:"paths,omitempty"`
	After []string `json:"after,omitempty"`
}

// A Trial asks the lead's machine to run an order's check.
type Trial struct {
	Round int `json:"round"`
	// Landed counts the order's changes that had reached the base.
	Landed int `json:"landed"`
}

// RecordKind names the record.
func (Trial) RecordKind() string { return "trial" }

// A TrialResult ends the trial of a round.
type TrialResult struct {
	Round  int    `json:"round"`
	Passed bool   `json:"passed"`
	Commit string `json:"commit,omitempty"`
	Log    string `json:"log,omitempty"`
}

// RecordKind names the record.
func (TrialResult) RecordKind() string { return "trial-result" }

// A Closing ends an order.
type Closing struct {
	Summary string `json:"summary"`
	// Dropped means that the person no longer wants it.
	Dropped  bool      `json:"dropped,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Abandoned names the tasks whose commits were given up.
	Abandoned []string `json:"abandoned,omitempty"`
}

// RecordKind names the record.
func (Closing) RecordKind() string { return "closing" }

// An Order is all that the records say of one.
type Order struct {
	Name   string
	Opened protocol.Timestamp
	Opening
	Plan Planning
	// Trial is the latest, if its round is not 0, and Tried its result.
	Trial   Trial
	Tried   *TrialResult
	TriedAt protocol.Timestamp
	Closing *Closing // nil while it is open
}

// OrderOf folds the entries of one subject, or returns nil if none opens an order.
func OrderOf(entries []Entry) (order *Order) {
	for entry, opening := range Each[Opening](entries) {
		order = &Order{Name: strings.TrimPrefix(entry.Subject, OrderPrefix), Opened: entry.Created, Opening: opening}
	}
	if order == nil {
		return nil
	}
	for _, plan := range Each[Planning](entries) {
		if plan.Revision >= order.Plan.Revision {
			order.Plan = plan
		}
	}
	for _, trial := range Each[Trial](entries) {
		if trial.Round >= order.Trial.Round {
			order.Trial = trial
		}
	}
	for entry, result := range Each[TrialResult](entries) {
		if result.Round == order.Trial.Round && (order.Tried == nil || !result.Passed) {
			order.Tried, order.TriedAt = &result, entry.Created
		}
	}
	for _, closing := range Each[Closing](entries) {
		order.Closing = &closing
	}
	return order
}

// Open reports whether the order is still to be closed.
func (o *Order) Open() bool { return o.Closing == nil }
