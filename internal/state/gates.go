package state

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/fleetfs/fleet/protocol"
)

// GatePrefix starts the subject of the records about a gated command, which ends
// in its id.
const GatePrefix = "gate/"

// A Class says why a command needs a person.
type Class string

// Classes lists every Class.
func Classes() []Class { return []Class{"irreversible", "money", "credential"} }

// A Command asks to run a shell command, unconfined, once a person has approved it.
type Command struct {
	Line    string `json:"command"`
	Dir     string `json:"dir"`
	Host    string `json:"host"` // a device id
	Machine string `json:"machine"`
	Class   Class  `json:"class"`
	Reason  string `json:"reason"`
	// Secrets are put in its environment, and SecretFiles in private files.
	Secrets     []string `json:"secrets,omitempty"`
	SecretFiles []string `json:"secret_files,omitempty"`
	// Asker is the standing agent that asks, if the lead does not.
	Asker string `json:"asker,omitempty"`
	Order string `json:"order,omitempty"`
	Nonce string `json:"nonce"`
	Term  Term   `json:"term,omitempty"`
}

// RecordKind names the record.
func (Command) RecordKind() string { return "command" }

// Statement returns what an approval signs: all of the command, in one fleet,
// until a moment.
func (c Command) Statement(fleet string, expires protocol.Timestamp) []byte {
	body, _ := json.Marshal([]string{ // text always encodes
		fleet, c.Line, c.Dir, c.Host, c.Machine, string(c.Class), c.Reason,
		strings.Join(c.Secrets, " "), strings.Join(c.SecretFiles, " "), c.Nonce, string(expires),
	})
	return append([]byte("fleet approval 1\x00"), body...)
}

// An Approval carries the approval key's signature. Only the host judges it.
type Approval struct {
	Expires   protocol.Timestamp `json:"expires"`
	Signature string             `json:"proof"`
}

// RecordKind names the record.
func (Approval) RecordKind() string { return "approval" }

// approvalSkew allows for the clock of the machine that signed.
const approvalSkew = 2 * time.Minute

// Expired reports whether it is too late to act on the approval.
func (a Approval) Expired(now time.Time) bool { return now.After(a.Expires.Time().Add(approvalSkew)) }

// A Denial refuses a command, or stops one that has started.
type Denial struct {
	Reason string `json:"reason,omitempty"`
}

// RecordKind names the record.
func (Denial) RecordKind() string { return "denial" }

// A Rebuff is the host's word that an approval is no good. The command waits for another.
type Rebuff struct {
	Approval string `json:"approval"`
	Why      string `json:"why"`
}

// RecordKind names the record.
func (Rebuff) RecordKind() string { return "rebuff" }

// A GateState is where a gated command stands.
type GateState string

// The states of a gated command. Those from GateSucceeded on are final.
const (
	GateWaiting   GateState = "waiting"
	GateApproved  GateState = "approved" // its machine has yet to act
	GateRunning   GateState = "running"
	GateSucceeded GateState = "succeeded"
	GateFailed    GateState = "failed"
	GateUnknown   GateState = "unknown" // its node died while it ran
	GateStopped   GateState = "stopped" // by a person, while it ran
	GateDenied    GateState = "denied"
	GateRefused   GateState = "refused" // by its machine, before it ran
)

// Final reports whether no other state can follow.
func (s GateState) Final() bool { return s != GateWaiting && s != GateApproved && s != GateRunning }

// An Execution is the host's word on a command: first that it is about to run,
// and then how it ended.
type Execution struct {
	State GateState `json:"state"`
	// Detail is the exit status, or why there is none.
	Detail string `json:"detail,omitempty"`
	// Output is the end of what it printed, without any secret.
	Output string `json:"output,omitempty"`
}

// RecordKind names the record.
func (Execution) RecordKind() string { return "execution" }

// A Gate is all that the records say of one gated command.
type Gate struct {
	ID      string             `json:"id"`
	Created protocol.Timestamp `json:"created"`
	Changed protocol.Timestamp `json:"changed"`
	Command
	Execution
	// Approvals are those that the host has not rebuffed, by id.
	Approvals map[string]Approval `json:"-"`
	// Denial is a person's, even if it came after the start.
	Denial *Denial `json:"-"`
	// Settled means that the host has had its last word.
	Settled bool `json:"-"`
}

// GateOf folds the entries of one subject, or returns nil if none is its command.
func GateOf(entries []Entry) (gate *Gate) {
	for entry, command := range Each[Command](entries) {
		if entry.Subject == GatePrefix+entry.ID {
			gate = &Gate{
				ID: entry.ID, Created: entry.Created, Command: command, Execution: Execution{State: GateWaiting},
				Approvals: map[string]Approval{},
			}
		}
	}
	if gate == nil {
		return nil
	}
	gate.Changed = lastChange(entries)
	for entry, approval := range Each[Approval](entries) {
		gate.Approvals[entry.ID] = approval
	}
	for entry, rebuff := range Each[Rebuff](entries) {
		if entry.Device == gate.Host {
			delete(gate.Approvals, rebuff.Approval)
			gate.Detail = rebuff.Why
		}
	}
	if len(gate.Approvals) > 0 {
		gate.Execution = Execution{State: GateApproved}
	}
	// After an approval, only the host knows whether a denial came in time.
	for _, denial := range Each[Denial](entries) {
		gate.Execution, gate.Denial = Execution{State: GateDenied, Detail: denial.Reason}, &denial
	}
	for entry, execution := range Each[Execution](entries) {
		if entry.Device == gate.Host && !gate.Settled {
			gate.Execution, gate.Settled = execution, execution.State.Final()
		}
	}
	return gate
}

// Ended reports whether it is known how the command ended.
func (g *Gate) Ended() bool { return g.Settled || g.State == GateDenied && len(g.Approvals) == 0 }
