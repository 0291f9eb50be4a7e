package state

import "github.com/fleetfs/fleet/protocol"

// Progress is one step of a task, as its host tells it: where the task stands
// now, and whatever the step settled. One file holds it all, so a crash cannot
// leave half a step.
type Progress struct {
	Task string `json:"task"`
	Seq  int    `json:"seq"`
	Status
	// Settled lists the requests and statements that the host has dealt with.
	Settled  []string  `json:"settled,omitempty"`
	Receipts []Receipt `json:"receipts,omitempty"`
	Reports  []Report  `json:"reports,omitempty"`
}

// RecordKind names the record.
func (Progress) RecordKind() string { return "progress" }

// A Phase is a task's state, in a word.
type Phase string

// The phases of a task.
const (
	Queued  Phase = "queued"  // it waits for its machine, a slot, another task or a retry
	Running Phase = "running" // a turn is in progress, or being prepared
	Idle    Phase = "idle"    // its turn ended, and its work has not
	Waiting Phase = "waiting" // on an answer
	Parked  Phase = "parked"  // until a usage limit lifts
	Done    Phase = "done"
	Failed  Phase = "failed"
	Stopped Phase = "stopped"
)

// Closed reports whether a task in this phase has ended. An instruction reopens it.
func (p Phase) Closed() bool { return p == Done || p == Failed || p == Stopped }

// A Status is where a task stands.
type Status struct {
	State  Phase              `json:"state"`
	Reason string             `json:"reason,omitempty"`
	Until  protocol.Timestamp `json:"until,omitempty"` // when a wait ends by itself
	Profile
	// Attempt names the latest process, and Session its conversation.
	Attempt  string `json:"attempt,omitempty"`
	Session  string `json:"session,omitempty"`
	Worktree string `json:"worktree,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Base     string `json:"base,omitempty"` // the commit that the branch started from
	Head     string `json:"head,omitempty"` // the commit that the host last collected
	// Result is the agent's word on its latest finished turn.
	Result Result `json:"result,omitempty"`
	Pushed bool   `json:"pushed,omitempty"` // Head is on the remote
	// PushDue means that Head is ready, and that the host has so far failed to push it.
	PushDue bool `json:"push_due,omitempty"`
	// Keep says why the worktree is not safe to remove, as the host last saw it.
	Keep string `json:"keep,omitempty"`
	// Lost says what a rebuilt worktree lacks, until a report has told of it.
	Lost string `json:"lost,omitempty"`
	// Rested is the phase to go back to, if the work that reopened it is taken back.
	Rested Phase `json:"rested,omitempty"`
	// Unfinished means that a turn was cut off, and is owed a resumption.
	Unfinished bool `json:"unfinished,omitempty"`
	// Handoff, if set, is the id of the prompt that says why
	// the next run starts a new conversation.
	Handoff     string `json:"handoff,omitempty"`
	Recoveries  int    `json:"recoveries,omitempty"`
	LastFailure string `json:"last_failure,omitempty"`
	Continues   int    `json:"continues,omitempty"`
	// StopAfter is the id of a stop that waits for the turn to end.
	StopAfter string `json:"stop_after,omitempty"`
	// Muted means that mail does not wake the task until its next instruction.
	Muted bool `json:"muted,omitempty"`
	// Echoes counts the turns in a row that other tasks' mail opened, and
	// Reminders the wake-ups for mail that is still not handled.
	Echoes    int    `json:"echoes,omitempty"`
	Reminders int    `json:"reminders,omitempty"`
	Cleaned   bool   `json:"cleaned,omitempty"`
	Needs     []Need `json:"needs,omitempty"`
	Meter
}

// A Meter is what a task has used.
type Meter struct {
	Tokens        int64 `json:"tokens,omitempty"`
	CostNanos     int64 `json:"cost_nanos,omitempty"` // nanodollars; 0 if the tool does not say
	ContextTokens int64 `json:"context_tokens,omitempty"`
	ContextWindow int64 `json:"context_window,omitempty"`
}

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

// A Delivery is how far an instruction got.
type Delivery string

// The states of a receipt.
const (
	Pending         Delivery = "queued"
	Sending         Delivery = "sending" // the host's intent, written before it acts
	Delivered       Delivery = "delivered"
	Acknowledged    Delivery = "acknowledged"
	NotAcknowledged Delivery = "not acknowledged"
	Withdrawn       Delivery = "withdrawn"
	Undelivered     Delivery = "failed"
	Expired         Delivery = "expired"
	// Overdue is in no record. It is shown for a steer whose time is up while its
	// host has said nothing, which alone knows whether it went in.
	Overdue Delivery = "overdue"
)

// Final reports whether no other receipt can follow.
func (d Delivery) Final() bool { return d != Pending && d != Sending && d != Delivered }

// Underway reports whether the agent is still to be given the instruction.
func (d Delivery) Underway() bool { return d == Pending || d == Sending }

// A Receipt says what became of an instruction.
type Receipt struct {
	For   string   `json:"for"`
	State Delivery `json:"state"`
	// Detail is how it was delivered, the agent's reply, or why it failed.
	Detail string `json:"detail,omitempty"`
}

// An Outcome is how the work on an instruction ended.
type Outcome string

// The outcomes of a report.
const (
	Finished    Outcome = "finished"
	Crashed     Outcome = "exited abnormally"
	ModelError  Outcome = "model error"
	Interrupted Outcome = "interrupted"
	NeverRun    Outcome = "never run"
	Unknown     Outcome = "unknown"
	// Cancelled stands in for a report that is not owed: the instructor itself
	// stopped the task, or withdrew the steer. It is shown to no one.
	Cancelled Outcome = "cancelled"
)

// A Report ends instructions.
type Report struct {
	ID      string   `json:"id"`
	For     []string `json:"for"` // instructions: the task's id, or requests'
	Outcome Outcome  `json:"outcome"`
	Text    string   `json:"text,omitempty"`
	// Corrects is the id of an earlier report that proved premature.
	Corrects string    `json:"corrects,omitempty"`
	Result   Result    `json:"result,omitempty"`
	Head     string    `json:"head,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}
