package state

import (
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// A Task is all that the records say of one supervised agent.
type Task struct {
	ID, Name string
	Spawn    Spawn
	Status
	// Seq numbers the host's latest progress, and Changed is when the state last did.
	Seq     int
	Changed protocol.Timestamp
	// Rival means that another spawn, made while machines were apart, has the name.
	Rival bool
	// Requests are in the order in which they count. The first stands for the
	// spawn, under the task's id, and has no verb.
	Requests   []Asked
	Statements []Said
	Reports    []Told
}

// Asked is a request, and what has come of it.
type Asked struct {
	ID, By, Device string
	Created        protocol.Timestamp
	Request
	Settled  bool
	Reported bool
	Receipts []Receipt // oldest first
}

// Receipt returns the latest receipt.
func (a Asked) Receipt() Receipt {
	if len(a.Receipts) == 0 {
		return Receipt{For: a.ID, State: Pending}
	}
	return a.Receipts[len(a.Receipts)-1]
}

// Owed reports whether the request is an instruction that has had no report.
func (a Asked) Owed() bool { return (a.Verb == "" || a.Instructs()) && !a.Reported }

// SameAuthor reports whether one agent made both requests, or a person did.
func (a Asked) SameAuthor(b Asked) bool { return a.By == b.By && a.FromPerson == b.FromPerson }

// Said is a statement.
type Said struct {
	ID string
	Statement
	Settled bool
}

// Told is a report, and when its host made it.
type Told struct {
	Report
	Seq     int
	Created protocol.Timestamp
}

// Request returns the request that has an id, or nil.
func (t *Task) Request(id string) *Asked {
	if i := slices.IndexFunc(t.Requests, func(a Asked) bool { return a.ID == id }); i >= 0 {
		return &t.Requests[i]
	}
	return nil
}

// NextOrder returns the order of a request that follows all that are known.
func (t *Task) NextOrder() int { return t.Requests[len(t.Requests)-1].Order + 1 }

// AtRest reports whether the host has dealt with everything that was asked.
func (t *Task) AtRest() bool {
	return !slices.ContainsFunc(t.Requests, func(a Asked) bool { return a.Owed() || !a.Settled })
}

// Open reports whether the task has work, or is about to.
func (t *Task) Open() bool { return !t.State.Closed() || !t.AtRest() }

// Ended reports whether the task has no work left, and waits for no answer.
func (t *Task) Ended() bool { return !t.Open() && len(t.Needs) == 0 }

// Working is Open, but for requests that give the agent nothing to do, such as to clean.
func (t *Task) Working() bool {
	return !t.State.Closed() || slices.ContainsFunc(t.Requests, Asked.Owed)
}

// Apply adds the host's next step.
func (t *Task) Apply(progress Progress, at protocol.Timestamp) {
	if progress.State != t.State {
		t.Changed = at
	}
	t.Status, t.Seq = progress.Status, progress.Seq
	for _, id := range progress.Settled {
		if asked := t.Request(id); asked != nil {
			asked.Settled = true
		} else if i := slices.IndexFunc(t.Statements, func(s Said) bool { return s.ID == id }); i >= 0 {
			t.Statements[i].Settled = true
		}
	}
	for _, receipt := range progress.Receipts {
		if asked := t.Request(receipt.For); asked != nil {
			asked.Receipts = append(asked.Receipts, receipt)
		}
	}
	for _, report := range progress.Reports {
		for _, id := range report.For {
			if asked := t.Request(id); asked != nil {
				asked.Reported = true
			}
		}
		if report.Outcome != Cancelled {
			t.Reports = append(t.Reports, Told{report, progress.Seq, at})
		}
	}
}
