package runner

import (
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// onTrain reports whether a task's branch waits to land, so that the task must
// be neither cleaned nor archived.
func onTrain(l *ledger.Ledger, task *state.Task) bool { return queue.Awaits(l, task) }

// awaitsLanding reports whether the tasks that come after a finished one must
// still wait. Work that was turned away may yet be fixed, or added by hand.
func awaitsLanding(l *ledger.Ledger, task *state.Task) bool {
	return onTrain(l, task) || queue.TurnedAway(l, task)
}
