// Package queue is the merge train as its users see it: it writes their requests
// to the ledger, and reads where each change stands. Its caller checks who is asking.
package queue

import (
	"fmt"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Branch returns what the records say of a branch, or nil.
func Branch(l *ledger.Ledger, repo, name string) *state.Branch {
	return state.BranchOf(l.About(state.BranchSubject(repo, name)))
}

// Host returns where a repository's train runs. Its epoch is 0 if nowhere yet.
func Host(l *ledger.Ledger, repo string) state.TrainHost {
	return state.TrainHosts(l.About(state.HostSubject(repo)))[repo]
}

// Move has a machine run a repository's train from now on.
func Move(l *ledger.Ledger, by, repo, device, machine, key string) (host state.TrainHost, err error) {
	err = l.Exclusively(func() error {
		if host = Host(l, repo); host.Device == device {
			return nil
		}
		next := state.TrainHost{Repo: repo, Device: device, Machine: machine, Epoch: host.Epoch + 1}
		_, err := l.Write(ledger.Draft{Subject: state.HostSubject(repo), By: by, Payload: next, ID: ledger.KeyID(by, key)})
		host = Host(l, repo)
		return err
	})
	return host, err
}

// Nudge asks a train to look again, now, at whatever blocks it.
func Nudge(l *ledger.Ledger, repo string) error {
	host := Host(l, repo)
	host.Look++
	_, err := l.Write(ledger.Draft{Subject: state.HostSubject(repo), By: state.ByTrain, Payload: host})
	return err
}

// Board offers branches of one repository, in order. One that is on the train at
// the same commit stays as it is. An id makes a retry safe.
func Board(l *ledger.Ledger, by, id string, boardings ...state.Boarding) error {
	repo := boardings[0].Repo
	return l.Exclusively(func() error {
		order := 0
		for _, branch := range state.Branches(l.Entries(state.RepoPrefix(repo))) {
			order = max(order, branch.Latest().Order)
		}
		for _, boarding := range boardings {
			if branch := Branch(l, repo, boarding.Branch); branch != nil {
				latest := branch.Latest()
				if same := latest.Head == boarding.Head; same && latest.Open() && latest.Drop == nil && boarding.Head != "" {
					continue
				} else if task := Writer(l, latest); same && task != nil && !task.CalledOff() {
					boarding.Task, boarding.TaskID = task.Name, task.ID // it is still that task's work
				}
				order, boarding.Drops = max(order, latest.Order), branch.Drops
			}
			order++
			boarding.Order = order
			draft := ledger.Draft{Subject: state.BranchSubject(repo, boarding.Branch), By: by, Payload: boarding, ID: id}
			if _, err := l.Write(draft); err != nil {
				return err
			}
		}
		return nil
	})
}

// Hold keeps a branch from landing, or releases it. A person's hold is not an
// agent's to change.
func Hold(l *ledger.Ledger, author tasks.Author, repo, name string, release bool, key string) error {
	return l.Exclusively(func() error {
		branch := Branch(l, repo, name)
		held := branch.HeldBy != ""
		switch {
		case held && release && branch.Hold.FromPerson && !author.Person:
			return fmt.Errorf("a person holds %s, so only a person can release it", name)
		case !release && branch.Latest().Landed():
			return fmt.Errorf("%s has landed already", name)
		case held != release && (release || branch.Hold.FromPerson || !author.Person):
			return nil
		}
		hold := state.Hold{Order: branch.Hold.Order + 1, Release: release, FromPerson: author.Person}
		_, err := l.Write(ledger.Draft{
			Subject: state.BranchSubject(repo, name), By: author.Name, Payload: hold,
			ID: keyFor(author, key, "hold", release),
		})
		return err
	})
}

// Drop asks the train to reject a branch's change.
func Drop(l *ledger.Ledger, author tasks.Author, repo, name, key string) error {
	return l.Exclusively(func() error {
		latest := Branch(l, repo, name).Latest()
		if latest.Landed() {
			return fmt.Errorf("%s has landed already, as %.12s: revert that to undo it", name, latest.Ending.Commit)
		}
		// Even if this one has ended: a newer one may be on its way from another machine.
		drop := state.Drop{Change: latest.ID, Why: "dropped by " + author.Name}
		_, err := l.Write(ledger.Draft{
			Subject: state.BranchSubject(repo, name), By: author.Name, Payload: drop,
			ID: keyFor(author, key, "drop", false),
		})
		return err
	})
}

func keyFor(author tasks.Author, key, verb string, undo bool) string {
	return ledger.KeyID(fmt.Sprint(author.Name, verb, undo), key)
}
