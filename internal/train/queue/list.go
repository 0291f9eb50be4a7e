package queue

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// A Row is where one change stands.
type Row struct {
	ID     string      `json:"id"`
	Repo   string      `json:"repo"`
	Branch string      `json:"branch"`
	State  state.Stage `json:"state"`
	Reason string      `json:"reason"`
	Cause  state.Cause `json:"cause,omitempty"`
	Task   string      `json:"task,omitempty"`
	// Machine runs the train.
	Machine string `json:"machine"`
	Head    string `json:"head,omitempty"`
	// Commit is the one that landed.
	Commit   string             `json:"commit,omitempty"`
	Flaky    bool               `json:"flaky"`
	Pull     string             `json:"pull_request,omitempty"`
	Findings []state.Finding    `json:"findings,omitempty"`
	Boarded  protocol.Timestamp `json:"boarded"`
	Ended    protocol.Timestamp `json:"ended,omitempty"`
	// Heard means that the train has read all that was asked about the change.
	Heard bool `json:"-"`
}

// Open reports whether the change has yet to land or be rejected.
func (r Row) Open() bool { return r.State != state.Landed && r.State != state.Rejected }

// PostID is the id under which a machine posts the status of a repository's train.
func PostID(repo, device string) string { return protocol.DerivedID(repo, device) }

// Status returns what a train's host has posted, if that answers the host record.
func Status(l *ledger.Ledger, host state.TrainHost) (state.TrainStatus, bool) {
	status, ok := ledger.Posted[state.TrainStatus](l, host.Device, PostID(host.Repo, host.Device))
	if !ok || status.Epoch != host.Epoch || status.Look < host.Look {
		return state.TrainStatus{}, false
	}
	return status, true
}

// List returns the changes of a repository, or of all if it is "": those that
// have ended, oldest first, and then the queue. With all, it reads the archive
// and lists every boarding of a branch, not only its latest.
func List(l *ledger.Ledger, repo string, all bool) []Row {
	prefix, read := state.TrainPrefix, l.Entries
	if repo != "" {
		prefix = state.RepoPrefix(repo)
	}
	if all {
		read = l.History
	}
	var ended, open []Row
	var current train
	for _, branch := range state.Branches(read(prefix)) {
		if current.repo != branch.Repo {
			current = trainOf(l, branch.Repo)
		}
		for _, change := range branch.Changes {
			if row := current.row(change); change == branch.Latest() && row.Open() {
				open = append(open, row)
			} else if change == branch.Latest() || all && !row.Open() {
				ended = append(ended, row)
			}
		}
	}
	slices.SortStableFunc(ended, func(a, b Row) int { return cmp.Compare(a.Ended, b.Ended) })
	return append(ended, open...)
}

// Rows returns where some branches stand, even archived ones.
func Rows(l *ledger.Ledger, repo string, names []string) (rows []Row) {
	current := trainOf(l, repo)
	for _, name := range names {
		if branch := Branch(l, repo, name); branch != nil {
			rows = append(rows, current.row(branch.Latest()))
		}
	}
	return rows
}

type train struct {
	repo   string
	host   state.TrainHost
	status state.TrainStatus
	online bool
}

func trainOf(l *ledger.Ledger, repo string) train {
	t := train{repo: repo, host: Host(l, repo)}
	t.online = tasks.Online()[t.host.Device]
	if t.online {
		t.status, _ = Status(l, t.host)
	}
	return t
}

func (t train) row(change *state.Change) Row {
	row := Row{
		ID: change.ID, Repo: change.Repo, Branch: change.Branch, Task: change.Task, Machine: t.host.Machine,
		Head: change.Head, Boarded: change.Created,
	}
	if e := change.Ending; e != nil {
		row.Reason, row.Cause, row.Head, row.Commit = e.Reason, e.Cause, e.Head, e.Commit
		row.Flaky, row.Pull, row.Findings = e.Flaky, e.Pull, e.Findings
		row.State, row.Ended, row.Heard = state.Rejected, change.EndedAt, true
		if change.Landed() {
			row.State = state.Landed
		}
		return row
	}
	i := slices.IndexFunc(t.status.Changes, func(s state.Standing) bool { return s.Change == change.ID && s.Hold == change.Of.Hold.Order })
	row.State = state.InQueue
	switch {
	case i >= 0 && change.Drop == nil:
		standing := t.status.Changes[i]
		row.State, row.Reason, row.Pull, row.Heard = standing.Stage, standing.Reason, standing.Pull, true
	case change.Drop != nil:
		row.Reason = change.Drop.Why + ", once the train hears of it"
	case change.Of.HeldBy != "":
		row.State, row.Reason = state.Held, "by "+change.Of.HeldBy+", once the train hears of it"
	case t.host.Epoch == 0:
		row.Reason = "no machine runs its train yet"
	case !t.online:
		row.Reason = "the train's machine, " + t.host.Machine + ", is out of reach: start its node, or use `fleet train move`"
	case t.status.Trouble != "" && (t.status.Changes == nil || len(t.status.Changes) >= state.MostStandings):
		row.State, row.Reason, row.Heard = state.Blocked, t.status.Trouble, true
	}
	return row
}

// Dir returns where in a home a repository's train works.
func Dir(home, topic, repo string) string { return filepath.Join(home, "train", topic, repo) }

// LogsDir is the folder in a train's directory that holds the output of checks, by commit.
const LogsDir = "logs"
