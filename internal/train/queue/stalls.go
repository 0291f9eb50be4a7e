package queue

import (
	"maps"
	"slices"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// Stalls returns, for each train on which nothing can land until someone acts,
// the change that has waited longest. Its reason is the train's trouble.
func Stalls(l *ledger.Ledger) (stalls []Row) {
	for _, repo := range slices.Sorted(maps.Keys(state.TrainHosts(l.Entries(state.HostPrefix)))) {
		if trainOf(l, repo).status.Trouble == "" {
			continue
		}
		rows := List(l, repo, false)
		if i := slices.IndexFunc(rows, func(row Row) bool { return row.State == state.Blocked }); i >= 0 {
			stalls = append(stalls, rows[i])
		}
	}
	return stalls
}
