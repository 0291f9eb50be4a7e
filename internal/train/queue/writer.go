package queue

import (
	"context"

	"github.com/fleetfs/fleet/internal/git"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// Writer returns the task that wrote a change, or nil.
func Writer(l *ledger.Ledger, change *state.Change) *state.Task {
	if change.Task == "" {
		return nil
	}
	return tasks.WithID(l, change.Task, change.TaskID)
}

// ReturnKey is the retry key of the request that sends a change back to its writer.
func ReturnKey(change *state.Change) string { return "return " + change.ID }

// Mending reports whether a task's work is on its way to the train: about to
// board, about to be sent back, or being fixed.
func Mending(l *ledger.Ledger, task *state.Task) bool {
	if task.Branch == "" || task.Cleaned || task.CalledOff() {
		return false
	}
	branch := Branch(l, task.Spawn.Repo, task.Branch)
	if id, _ := task.Offer(branch); id != "" || branch == nil {
		return id != ""
	}
	latest := branch.Latest()
	returned := task.Request(ledger.KeyID(state.ByTrain, ReturnKey(latest)))
	return latest.TaskID == task.ID && latest.Returns() && (returned == nil || task.Working())
}

// WaitsForTrain is why a task that Awaits is not cleaned away.
const WaitsForTrain = "its branch waits for the train"

// Awaits reports whether a task's work has yet to land or be turned away. In a
// repository that has no check, there is nothing to wait for.
func Awaits(l *ledger.Ledger, task *state.Task) bool {
	if task.Branch == "" {
		return false
	}
	branch := Branch(l, task.Spawn.Repo, task.Branch)
	return (branch != nil && branch.Open() || Mending(l, task)) && isSetUp(l, task.Spawn.Repo)
}

// isSetUp goes by what the train has posted, and until then by this machine's
// copy of the base.
func isSetUp(l *ledger.Ledger, name string) bool {
	if status, _ := Status(l, Host(l, name)); status.Commit != "" {
		return !status.Unset
	}
	dir, _ := home.Dir()
	repo, err := repos.Find(dir, name)
	if err != nil {
		return true
	}
	base, _ := repo.Origin().BaseCommit(context.Background())
	listed, err := git.Run(context.Background(), repo.Path, "", nil, "ls-tree", base, settings.Path)
	return listed != "" || err != nil
}

// TurnedAway reports whether the train's last word on a task's work is no.
func TurnedAway(l *ledger.Ledger, task *state.Task) bool {
	branch := Branch(l, task.Spawn.Repo, task.Branch)
	return branch != nil && !branch.Open() && !branch.Latest().Landed() && branch.Latest().Ending.Cause != state.NothingToLand
}
