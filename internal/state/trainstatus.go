package state

import (
	"github.com/fleetfs/fleet/protocol"
)

// A TrainHost says which machine runs a repository's train. The highest epoch
// counts. A record that repeats the host asks it to look again at what blocks it.
type TrainHost struct {
	Repo    string `json:"repo"`
	Device  string `json:"host"`
	Machine string `json:"machine"`
	Epoch   int    `json:"epoch"`
	Look    int    `json:"look,omitempty"`
}

// RecordKind names the record.
func (TrainHost) RecordKind() string { return "train-host" }

// A Stage is a change's state, in a word.
type Stage string

// The stages of a change. Landed and Rejected are final.
const (
	InQueue   Stage = "queued"
	Checking  Stage = "checking"
	Reviewing Stage = "reviewing" // its check has passed
	Held      Stage = "held"
	Blocked   Stage = "blocked" // by something that the train cannot mend
	Landed    Stage = "landed"
	Rejected  Stage = "rejected"
)

// A TrainStatus is what a host posts of its train.
type TrainStatus struct {
	// Epoch and Look are those of the latest TrainHost that it has acted on.
	Epoch  int    `json:"epoch"`
	Look   int    `json:"look,omitempty"`
	Base   string `json:"base"`
	Commit string `json:"commit"`
	// Trouble is why nothing can land. Unset means that it is for want of a check.
	Trouble string     `json:"trouble,omitempty"`
	Unset   bool       `json:"unset,omitempty"`
	Changes []Standing `json:"changes,omitempty"`
	Checks  []CheckRun `json:"checks,omitempty"`
}

// RecordKind names the record.
func (TrainStatus) RecordKind() string { return "train" }

// MostStandings is how many changes a status tells of.
const MostStandings = 250

// A Standing is where an open change stands.
type Standing struct {
	Change string `json:"change"`
	Stage  Stage  `json:"state"`
	Reason string `json:"reason,omitempty"`
	Pull   string `json:"pull,omitempty"`
	// Hold is the order of the branch's latest hold that the train has read.
	Hold int `json:"hold,omitempty"`
}

// A CheckRun is a check that is running, or one that ended and still matters.
type CheckRun struct {
	Commit string `json:"commit"`
	// Changes are those that the commit adds to the base, in order.
	Changes []string           `json:"changes"`
	Outcome string             `json:"outcome"`
	Since   protocol.Timestamp `json:"since"`
	Ended   protocol.Timestamp `json:"ended,omitempty"`
	Summary string             `json:"summary,omitempty"`
	Log     string             `json:"log,omitempty"`
}
