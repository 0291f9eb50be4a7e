package standing

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// An Index holds the agents and the runs that one machine hosts in one fleet. It
// folds only what has changed, so a long queue costs a new event nothing.
type Index struct {
	Ledger *ledger.Ledger
	Agents map[string]*Agent     // by name, the deleted too
	Runs   map[string]*state.Run // by id, those that are not archived
}

// Indexes holds an index for each fleet.
type Indexes map[*ledger.Ledger]*Index

// Apply takes in a subscription's changes, and forgets the fleets that are gone.
func (all Indexes) Apply(changes []ledger.Change, present []*ledger.Ledger, device string) {
	for _, change := range changes {
		l := change.Ledger
		if all[l] == nil {
			all[l] = &Index{l, map[string]*Agent{}, map[string]*state.Run{}}
			for _, subject := range l.Subjects("") {
				all[l].refold(subject, device)
			}
		}
		all[l].refold(change.Subject, device)
	}
	maps.DeleteFunc(all, func(l *ledger.Ledger, _ *Index) bool { return !slices.Contains(present, l) })
}

func (x *Index) refold(subject, device string) {
	if name, ok := strings.CutPrefix(subject, state.StandingPrefix); ok {
		x.Agents[name] = Named(x.Ledger, name)
		if x.Agents[name] == nil || x.Agents[name].Host != device {
			delete(x.Agents, name)
		}
	} else if id, ok := strings.CutPrefix(subject, state.RunPrefix); ok {
		delete(x.Runs, id)
		if x.Ledger.Count(subject) == 0 {
			return
		}
		if run := FindRun(x.Ledger, id); run != nil && run.Host == device {
			x.Runs[id] = run
		}
	}
}
