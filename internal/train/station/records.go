package station

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/protocol"
)

// trainRecords is a train's part of a ledger.
type trainRecords struct {
	*ledger.Ledger
	repo, device string
	posted       state.TrainStatus
	postedAt     time.Time
	archivedAt   time.Time
}

func (r *trainRecords) Host() state.TrainHost { return queue.Host(r.Ledger, r.repo) }

func (r *trainRecords) Branches() []*state.Branch {
	branches := state.Branches(r.Entries(state.RepoPrefix(r.repo)))
	for _, branch := range branches {
		r.heedWriter(branch)
	}
	return branches
}

func (r *trainRecords) Branch(name string) *state.Branch {
	return r.heedWriter(queue.Branch(r.Ledger, r.repo, name))
}

// heedWriter drops a change whose task was called off. The train reads that for
// itself, so an offer that a host made before it heard of the stop lands nothing.
func (r *trainRecords) heedWriter(branch *state.Branch) *state.Branch {
	if latest := branch.Latest(); latest.Open() && latest.Drop == nil {
		if task := queue.Writer(r.Ledger, latest); task != nil && task.CalledOff() {
			latest.Drop = &state.Drop{
				Change: latest.ID,
				Why:    "its task was stopped, or gave up; `fleet train add " + branch.Name + "` boards it all the same",
			}
		}
	}
	return branch
}

func (r *trainRecords) Write(branch string, payload state.Payload) error {
	_, err := r.Ledger.Write(ledger.Draft{Subject: state.BranchSubject(r.repo, branch), By: state.ByTrain, Payload: payload})
	return err
}

func (r *trainRecords) NoteMove(move state.BaseMove) error {
	_, err := r.Ledger.Write(ledger.Draft{Subject: state.MovePrefix(r.repo) + protocol.NewID(), By: state.ByTrain, Payload: move})
	return err
}

// Post writes what has changed, and now and then what has not: a post can be lost.
func (r *trainRecords) Post(status state.TrainStatus) error {
	if reflect.DeepEqual(status, r.posted) && (len(status.Changes) == 0 || time.Since(r.postedAt) < time.Minute) {
		return nil
	}
	err := r.Ledger.Post(queue.PostID(r.repo, r.device), status)
	if err == nil {
		r.posted, r.postedAt = status, time.Now()
	}
	return err
}

// archive moves what ended a while ago out of every command's way, in batches.
func (r *trainRecords) archive() error {
	const keptInView, keptFor = 20, 10 * time.Minute
	if time.Since(r.archivedAt) < time.Minute {
		return nil
	}
	r.archivedAt = time.Now()
	type ended struct {
		subject string
		at      protocol.Timestamp
	}
	var branches, moves []ended
	all := state.Branches(r.Entries(state.RepoPrefix(r.repo)))
	busy := slices.ContainsFunc(all, (*state.Branch).Open) // an open change may contain a dropped one
	for _, branch := range all {
		if !branch.Open() && branch.HeldBy == "" && (!busy || branch.Latest().Ending.Cause != state.Dropped) {
			branches = append(branches, ended{state.BranchSubject(r.repo, branch.Name), branch.Latest().EndedAt})
		}
	}
	for entry := range state.Each[state.BaseMove](r.Entries(state.MovePrefix(r.repo))) {
		moves = append(moves, ended{entry.Subject, entry.Created})
	}
	var old []string
	for _, all := range [][]ended{branches, moves} {
		slices.SortFunc(all, func(a, b ended) int { return cmp.Compare(b.at, a.at) })
		for _, each := range all[min(len(all), keptInView):] {
			if time.Since(each.at.Time()) > keptFor {
				old = append(old, each.subject)
			}
		}
	}
	if len(old) < keptInView {
		return nil
	}
	return r.Archive(old...)
}
