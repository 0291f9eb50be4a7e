package state

import "github.com/fleetfs/fleet/protocol"

// The subjects of standing agents. Each prefix is followed by a name, a run's id
// and a label.
const (
	StandingPrefix = "standing/"
	RunPrefix      = "run/"
	LibraryPrefix  = "library/"
)

// StandingRole is the role of the task of one run. Its prompt is the run's id.
const StandingRole Role = "standing"

// A Mode says whether a standing agent takes runs.
type Mode string

// The modes.
const (
	Installing Mode = "installing" // it lacks a secret, a repository or its model
	Active     Mode = "active"
	Paused     Mode = "paused"
	Killed     Mode = "killed"
	Deleted    Mode = "deleted"
)

// An Edition is one revision: a Definition that a person has reviewed and saved.
type Edition struct {
	// Agent is the id of the first revision. It tells apart those that had one name.
	Agent string `json:"agent"`
	// Order is one more than that of any record of the name that its author had seen.
	Order      int    `json:"order"`
	Number     int    `json:"number"`
	Host       string `json:"host"` // a device id
	Machine    string `json:"machine"`
	Definition string `json:"definition"`
	Mode       Mode   `json:"mode"`
}

// RecordKind names the record.
func (Edition) RecordKind() string { return "definition" }

// A ModeChange pauses, resumes, kills or deletes a standing agent.
type ModeChange struct {
	Agent string `json:"agent"`
	Order int    `json:"order"`
	Mode  Mode   `json:"mode"`
}

// RecordKind names the record.
func (ModeChange) RecordKind() string { return "mode" }

// A StandingAgent is all that the records say of the agent that has a name.
type StandingAgent struct {
	Name string
	// Edition is the latest, with the mode as it is now.
	Edition
	RevisionID string
	// Since is when the Definition or the mode last changed.
	Since protocol.Timestamp
}

// StandingOf folds the entries of one subject, or returns nil if none is a revision.
func StandingOf(entries []Entry) (agent *StandingAgent) {
	for entry, revision := range Each[Edition](entries) {
		if agent == nil || revision.Order > agent.Order {
			agent = &StandingAgent{entry.Subject[len(StandingPrefix):], revision, entry.ID, entry.Created}
		}
	}
	if agent == nil {
		return nil
	}
	// A stop holds against whatever another machine did without knowing of it.
	weight := map[Mode]int{Paused: 1, Killed: 2, Deleted: 3}
	for entry, change := range Each[ModeChange](entries) {
		heavier, final := weight[change.Mode] > weight[agent.Mode], weight[agent.Mode] >= weight[Killed]
		later := change.Order > agent.Order || change.Order == agent.Order && heavier
		if change.Agent != agent.Agent {
			continue
		} else if later && !final || heavier && weight[change.Mode] >= weight[Killed] {
			agent.Mode, agent.Since = change.Mode, entry.Created
		}
		agent.Order = max(agent.Order, change.Order)
	}
	return agent
}

// A Publication is an entry of the owner's library. The first under a label stands.
type Publication struct {
	Definition string `json:"definition"`
}

// RecordKind names the record.
func (Publication) RecordKind() string { return "publication" }
