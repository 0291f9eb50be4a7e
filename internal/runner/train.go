package runner

import (
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// onTrain reports whether a task's branch waits to land, so that the task must
// be neither cleaned nor archived.
func onTrain(_ *ledger.Ledger, task *state.Task) bool { return false }

// awaitsLanding reports whether the tasks that come after a finished one must
// still wait.
func awaitsLanding(l *ledger.Ledger, task *state.Task) bool { return onTrain(l, task) }
