package state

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
