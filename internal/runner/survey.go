package runner

import (
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/proctree"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// survey gathers what decide needs to know of the world.
func (a *actor) survey() world {
	const remind = 5 * time.Minute
	settings := a.currentSettings()
	w := world{
		now: time.Now(), attempt: proctree.NewMark(), machine: home.Machine(), slot: a.ask(a, a.demand), lead: a.lead(), mail: a.inbox,
		timing: timing{retry: settings.Duration(home.AgentRetry), stall: settings.Duration(home.AgentStall), remind: remind},
	}
	if slices.ContainsFunc(a.task.Requests, func(asked state.Asked) bool { return asked.Term != "" && !asked.Settled }) {
		w.office = lead.Office(a.ledger)
	}
	if a.task.Attempt == "" && a.task.Open() {
		w.blocker, w.hopeless = a.obstacles()
	}
	if w.mail.fromTasks && a.task.Echoes >= mostEchoes {
		w.mail.circling = slices.ContainsFunc(state.Tasks(a.ledger.Entries(state.TaskPrefix)), func(t *state.Task) bool {
			return slices.ContainsFunc(t.Needs, func(n state.Need) bool { return n.Kind == state.Circle })
		})
	}
	return w
}

// obstacles says what a task that has not started waits for, and why it never will.
func (a *actor) obstacles() (blocker, hopeless string) {
	if err := tasks.CheckPrivate(a.ledger); err != nil {
		return "", err.Error()
	}
	if roleOf(a.task).instructions == "" {
		return "", "the node of " + home.Machine() + " is too old for its role"
	}
	if asker := a.task.Requests[0].Device; asker != a.device && !a.ledger.StillPaired(asker) {
		return "", "the machine that asked for it has been removed"
	}
	for _, name := range a.task.Spawn.After {
		switch earlier := a.ledger.Task(name); {
		case earlier == nil || !earlier.Ended():
			blocker = "waits for " + name
		case earlier.State != state.Done && (earlier.State != state.Stopped || earlier.Result == ""):
			return "", fmt.Sprintf("it comes after %s, which %s", name, earlier.State)
		case awaitsLanding(a.ledger, earlier):
			blocker = "waits for " + name + " to land"
		}
	}
	return blocker, ""
}

// awaitsLanding reports whether the tasks that come after a finished one must
// still wait. Work that was turned away may yet be fixed, or added by hand.
func awaitsLanding(l *ledger.Ledger, task *state.Task) bool {
	return queue.Awaits(l, task) || queue.TurnedAway(l, task)
}
