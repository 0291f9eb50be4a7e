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
