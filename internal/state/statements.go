package state

import (
	"strings"
)

// A Result is an agent's own word on its work.
type Result string

// The results that an agent can report.
const (
	Ready     Result = "ready"    // a writer's branch is fit to land
	Completed Result = "done"     // there is nothing to land
	GaveUp    Result = "failed"   // it cannot do the work
	Approve   Result = "approve"  // a reviewer's verdict
	Block     Result = "block"    // a reviewer's verdict
	Asks      Result = "question" // it needs an answer to go on
)

// IsVerdict reports whether the result is a reviewer's.
func (r Result) IsVerdict() bool { return r == Approve || r == Block }

// A Finding is one point of a review.
type Finding struct {
	Blocking bool   `json:"blocking,omitempty"`
	Where    string `json:"where,omitempty"`
	Text     string `json:"text"`
}

// Line returns a finding's place and its text.
func (f Finding) Line() string { return strings.TrimSpace(f.Where + " " + f.Text) }

// A Statement is what a supervised agent said through `report` or `ask_lead`.
// It counts only if the task's host signed it, for the attempt that is running.
type Statement struct {
	Task    string `json:"task"`
	Attempt string `json:"attempt"`
	// Order is one more than the number of the task's earlier statements.
	Order          int       `json:"order"`
	Result         Result    `json:"result"`
	Text           string    `json:"text"`
	Findings       []Finding `json:"findings,omitempty"`
	Options        []string  `json:"options,omitempty"`
	Recommendation string    `json:"recommendation,omitempty"`
	Irreversible   bool      `json:"irreversible,omitempty"`
}

// RecordKind names the record.
func (Statement) RecordKind() string { return "statement" }
