package state

import (
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// TaskPrefix starts the subject of every record about a task.
const TaskPrefix = "task/"

// TaskSubject returns the subject of the records about the tasks of one name.
func TaskSubject(name string) string { return TaskPrefix + name }

// TaskName is the reverse of TaskSubject.
func TaskName(subject string) string { return strings.TrimPrefix(subject, TaskPrefix) }

// Person is the author of a request that a person made.
const Person = "person"

// ByNode is the author of what no agent or person said.
const ByNode = "node"

// A Kind says what a task may do.
type Kind string

// The kinds of task.
const (
	Write  Kind = "write"
	Read   Kind = "read"
	Review Kind = "review"
)

// Kinds lists every Kind.
func Kinds() []Kind { return []Kind{Write, Read, Review} }

// A Profile says what runs a task.
type Profile struct {
	Tool   string `json:"tool"`
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
}

// A Spawn asks a machine for a task. Its record's id is the task's.
type Spawn struct {
	// Generation counts the earlier tasks that had this name.
	Generation int `json:"generation,omitempty"`
	// FromPerson tells a person from an agent that is named "person".
	FromPerson bool   `json:"from_person,omitempty"`
	Host       string `json:"host"` // a device id
	Machine    string `json:"machine"`
	Key        string `json:"key,omitempty"` // a hash of the retry key
	// Guidance names the latest changes to prompts, memory and skills, for which the host waits.
	Guidance string `json:"guidance,omitempty"`
	// Term is that of the lead that asked, if one did.
	Term Term `json:"term,omitempty"`
	// Conversation is for a lead's own task: the term in which it began.
	Conversation Term `json:"conversation,omitempty"`
	Job
}

// A Job is what a spawn asks for.
type Job struct {
	Repo   string `json:"repo"`
	Prompt string `json:"prompt"`
	Kind   Kind   `json:"task_kind"`
	Profile
	ProfileName string   `json:"profile,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	After       []string `json:"after,omitempty"`
	Size        string   `json:"size,omitempty"`
	// Commit, if set, is checked out in place of the base. It must be in the
	// host's repository, or on its remote.
	Commit string `json:"commit,omitempty"`
	// Brief, if set, is the id of the prompt that frames Prompt.
	Brief string `json:"brief,omitempty"`
	Role  Role   `json:"role,omitempty"`
	// Order is the lead's order that the task is part of.
	Order string `json:"part_of,omitempty"`
	// NoTrain keeps its branch from boarding by itself.
	NoTrain bool `json:"no_train,omitempty"`
}

// RecordKind names the record.
func (Spawn) RecordKind() string { return "spawn" }

// A Verb is what a request asks of a task.
type Verb string

// The verbs. Steer, Resume and Switch are instructions: each gets one report.
const (
	Steer    Verb = "steer"
	Withdraw Verb = "withdraw"
	Stop     Verb = "stop"
	Resume   Verb = "resume"
	Switch   Verb = "switch"
	Answer   Verb = "answer"
	Clean    Verb = "clean"
)

// A Request asks something of a task that exists. Its host settles it.
type Request struct {
	Task string `json:"task"`
	Verb Verb   `json:"verb"`
	// Order is one more than that of any request that its author had seen.
	Order      int    `json:"order"`
	FromPerson bool   `json:"from_person,omitempty"`
	Text       string `json:"text,omitempty"`
	// Target is the steer that is withdrawn, or the need that is answered.
	Target   string `json:"target,omitempty"`
	Now      bool   `json:"now,omitempty"`
	WhenDone bool   `json:"when_done,omitempty"`
	// Allow grants what a need asks, or lets a clean-up discard work.
	Allow bool  `json:"allow,omitempty"`
	Term  Term  `json:"term,omitempty"` // that of the lead that asks, if one does
	Wake  *Wake `json:"wake,omitempty"` // for a lead's own task
	// Choices answer a tool's questions, one each.
	Choices []string           `json:"choices,omitempty"`
	Expires protocol.Timestamp `json:"expires,omitempty"`
	Profile                    // for a switch
}

// RecordKind names the record.
func (Request) RecordKind() string { return "request" }

// Instructs reports whether the request sets the agent to work.
func (r Request) Instructs() bool { return r.Verb == Steer || r.Verb == Resume || r.Verb == Switch }
