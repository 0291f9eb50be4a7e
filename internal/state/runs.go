package state

import "github.com/fleetfs/fleet/protocol"

// A Prompting is what started a run.
type Prompting string

// The causes.
const (
	ByMessage Prompting = "message"
	ByMail    Prompting = "mail"
	ByCron    Prompting = "cron"
	ByWebhook Prompting = "webhook"
	ByMention Prompting = "mention"
)

// A Call asks a standing agent's host for one run. Its record's id is the run's.
type Call struct {
	Name  string    `json:"name"`
	Agent string    `json:"agent"`
	Host  string    `json:"host"` // a device id
	Cause Prompting `json:"cause"`
	// From is the sender, the event or the slot.
	From string `json:"from,omitempty"`
	Text string `json:"text,omitempty"`
	// Repository is the one that a webhook's event is about.
	Repository string `json:"repository,omitempty"`
	// Route says where the answer goes, if anywhere: "SOURCE PLACE THREAD".
	Route string `json:"route,omitempty"`
}

// RecordKind names the record.
func (Call) RecordKind() string { return "call" }

// A RunStart ties a run to the revision that it keeps.
type RunStart struct {
	Revision string `json:"revision"` // a record's id
	Number   int    `json:"number"`
}

// RecordKind names the record.
func (RunStart) RecordKind() string { return "run-start" }

// A RunEnd is how a run ended.
type RunEnd struct {
	Failure string `json:"failure,omitempty"`
	Answer  string `json:"answer,omitempty"`
	Nanos   int64  `json:"cost_nanos,omitempty"`
}

// RecordKind names the record.
func (RunEnd) RecordKind() string { return "run-end" }

// Relayed says that an answer has gone along its route, or why it never will.
type Relayed struct {
	Failure string `json:"failure,omitempty"`
}

// RecordKind names the record.
func (Relayed) RecordKind() string { return "relayed" }

// A Run is a call, and what has come of it.
type Run struct {
	ID      string
	Created protocol.Timestamp
	Call
	Start   *RunStart
	End     *RunEnd
	Relayed *Relayed
}

// Settled reports whether nothing is left to do for the run.
func (r *Run) Settled() bool { return r.End != nil && (r.Route == "" || r.Relayed != nil) }

// RunOf folds the entries of one subject, or returns nil if none is its call.
func RunOf(entries []Entry) (run *Run) {
	for entry, call := range Each[Call](entries) {
		run = &Run{ID: entry.ID, Created: entry.Created, Call: call}
	}
	if run != nil {
		run.Start = saidBy[RunStart](run.Host, entries)
		run.End = saidBy[RunEnd](run.Host, entries)
		run.Relayed = saidBy[Relayed](run.Host, entries)
	}
	return run
}

// Spending is what one machine's runs have cost a fleet, by UTC day and month.
type Spending struct {
	Day string `json:"day"` // such as 2027-01-02
	// Today and Month hold nanodollars, by standing agent's id; other tasks are under "".
	Today map[string]int64 `json:"today,omitempty"`
	Month map[string]int64 `json:"month,omitempty"`
}

// RecordKind names the record.
func (Spending) RecordKind() string { return "spending" }

// On returns the spending as it counts on a day. A clock that is set back frees nothing.
func (s Spending) On(day string) Spending {
	const month = len("2027-01")
	if day > s.Day {
		if len(s.Day) < month || s.Day[:month] != day[:month] {
			s.Month = nil
		}
		s.Day, s.Today = day, nil
	}
	return s
}
