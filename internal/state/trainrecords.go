package state

import "github.com/fleetfs/fleet/protocol"

// TrainPrefix starts the subject of every record about a branch on a merge
// train, and HostPrefix that of every record about where a train runs.
const (
	TrainPrefix = "train/"
	HostPrefix  = "train-host/"
)

// ByTrain is the author of what a train writes and asks.
const ByTrain = "train"

// RepoPrefix starts the subjects of one repository's branches.
func RepoPrefix(repo string) string { return TrainPrefix + protocol.DerivedID(repo) + "/" }

// BranchSubject returns the subject of the records about a branch.
func BranchSubject(repo, branch string) string { return RepoPrefix(repo) + protocol.DerivedID(branch) }

// HostSubject returns the subject of the records about a train as a whole.
func HostSubject(repo string) string { return HostPrefix + protocol.DerivedID(repo) }

// A Boarding offers a branch to the train. Its record's id is the change's.
type Boarding struct {
	Repo   string `json:"repo"`
	Branch string `json:"branch"`
	// Head is the commit on offer. Without it, the train takes the branch's tip.
	Head string `json:"head,omitempty"`
	// Order is one more than that of any boarding that its author had seen.
	Order int `json:"order"`
	// Drops counts the branch's drops that its author had seen. Any other drops it too.
	Drops int `json:"drops,omitempty"`
	// Task and TaskID name the writer, if a task wrote the branch.
	Task   string `json:"task,omitempty"`
	TaskID string `json:"task_id,omitempty"`
}

// RecordKind names the record.
func (Boarding) RecordKind() string { return "boarding" }

// A Hold keeps a branch from landing, or releases it. The latest one counts.
type Hold struct {
	Order      int  `json:"order"`
	Release    bool `json:"release,omitempty"`
	FromPerson bool `json:"from_person,omitempty"`
}

// RecordKind names the record.
func (Hold) RecordKind() string { return "hold" }

// A Drop asks the train to reject a change, unless it has landed.
type Drop struct {
	Change string `json:"change"`
	Why    string `json:"why"`
}

// RecordKind names the record.
func (Drop) RecordKind() string { return "drop" }

// An Inspection asks for the review of one patch.
type Inspection struct {
	Change string `json:"change"`
	// Round is one more than that of the branch's earlier inspections.
	Round int `json:"round"`
	// Patch is the commit that holds Head, squashed on the base commit Onto.
	Head  string `json:"head"`
	Onto  string `json:"onto"`
	Patch string `json:"patch"`
	// After, if set, is the inspection from which only the difference is shown.
	After string `json:"after,omitempty"`
}

// RecordKind names the record.
func (Inspection) RecordKind() string { return "inspection" }

// A Verdict ends an inspection. Its result is Approve, Block, or "" for a
// reviewer that gave none.
type Verdict struct {
	Inspection string    `json:"inspection"`
	Result     Result    `json:"result,omitempty"`
	Text       string    `json:"text,omitempty"`
	Findings   []Finding `json:"findings,omitempty"`
}

// RecordKind names the record.
func (Verdict) RecordKind() string { return "verdict" }

// A Cause says why a change was rejected.
type Cause string

// The causes of a rejection.
const (
	FailedCheck   Cause = "check"
	BlockedReview Cause = "review"
	Conflict      Cause = "conflict"
	Unfit         Cause = "unfit" // it would break the settings, or undo a rewind
	NothingToLand Cause = "empty"
	Missing       Cause = "missing" // from the remote
	NoVerdict     Cause = "no verdict"
	Dropped       Cause = "dropped"
	Replaced      Cause = "replaced"
)

// WriterCanFix reports whether the rejection is one to send to a writer.
func (c Cause) WriterCanFix() bool {
	return c == FailedCheck || c == BlockedReview || c == Conflict || c == Unfit
}

// An Ending is a train's last word on a change. With no cause, it landed.
type Ending struct {
	Change string `json:"change"`
	Cause  Cause  `json:"cause,omitempty"`
	Reason string `json:"reason,omitempty"`
	Head   string `json:"head,omitempty"`
	Base   string `json:"base,omitempty"`   // the base branch
	Commit string `json:"commit,omitempty"` // the commit that landed
	Flaky  bool   `json:"flaky,omitempty"`
	Pull   string `json:"pull,omitempty"` // the address of its pull request
	// Checked is the commit whose check printed Log, which is the end of that output.
	Checked  string    `json:"checked,omitempty"`
	Log      string    `json:"log,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// CheckBegan and CheckEnded time the check of Checked.
	CheckBegan protocol.Timestamp `json:"check_began,omitempty"`
	CheckEnded protocol.Timestamp `json:"check_ended,omitempty"`
}

// RecordKind names the record.
func (Ending) RecordKind() string { return "ending" }

// A BaseMove notes commits that reached the base, or left it, outside the train.
type BaseMove struct {
	Repo    string `json:"repo"`
	From    string `json:"from"`
	To      string `json:"to"`
	Rewound bool   `json:"rewound,omitempty"`
	// Commits holds a line for each of the latest few.
	Commits []string `json:"commits,omitempty"`
}

// RecordKind names the record.
func (BaseMove) RecordKind() string { return "base-move" }

// MovePrefix starts the subjects of a repository's base moves, one for each.
func MovePrefix(repo string) string { return "train-move/" + protocol.DerivedID(repo) + "/" }
