package state

import (
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// MostReturns is how often one piece of work is sent back to its writer.
const MostReturns = 5

// Returns reports whether a change is a rejected one that goes back to its
// writer. Any other rejection is left to whoever gave the task.
func (c *Change) Returns() bool {
	fixable := func(c *Change) bool { return !c.Open() && c.Ending.Cause.WriterCanFix() }
	attempts := slices.DeleteFunc(slices.Clone(c.Attempts()), func(c *Change) bool { return !fixable(c) })
	return c.TaskID != "" && fixable(c) && len(attempts) <= MostReturns
}

// Blocks counts the reviews that have blocked the change's attempts.
func (c *Change) Blocks() int {
	return len(slices.DeleteFunc(c.Inspections(), func(i Inspected) bool { return i.Verdict == nil || i.Verdict.Result != Block }))
}

// CalledOff reports whether someone has stopped a task, or the agent has taken
// back its word, so that nothing which it offered may land. It does not wait
// for the task's host, which may be out of reach, except to learn that a lead
// which asked had not been replaced.
func (t *Task) CalledOff() bool {
	for _, asked := range slices.Backward(t.Requests) {
		if asked.Verb == Stop && !asked.WhenDone && asked.Receipt().State != Undelivered && (asked.Term == "" || asked.Settled) {
			return true
		}
		if asked.Instructs() && asked.By != ByTrain {
			break
		}
	}
	return t.Rival || t.Result == GaveUp
}

// Offer returns the boarding that a task has earned and not yet had, with its
// id, or no id. branch is nil if it has never boarded.
//
// Each `ready` boards once. After a return, a new commit is enough. A head that
// the train missed, as its push came late, boards once more.
func (t *Task) Offer(branch *Branch) (id string, boarding Boarding) {
	ready := t.Spawn.Kind == Write && !t.Spawn.NoTrain && t.Result == Ready && t.Head != ""
	if !ready || t.Open() || t.State == Failed || t.Cleaned || t.CalledOff() {
		return "", boarding
	}
	boarding = Boarding{Repo: t.Spawn.Repo, Branch: t.Branch, Head: t.Head, Task: t.Name, TaskID: t.ID}
	for _, said := range t.Statements {
		if said.Result == Ready && said.Attempt == t.Attempt {
			id = protocol.DerivedID(t.ID, said.ID)
		}
	}
	if branch == nil {
		return id, boarding
	}
	late := protocol.DerivedID(t.ID, t.Head)
	switch latest := branch.Latest(); {
	case latest.Head == t.Head && !latest.Open() && latest.Ending.Cause == Missing && t.Pushed && branch.Change(late) == nil:
		return late, boarding
	case latest.Head == t.Head && (latest.Open() || !latest.Ending.Cause.WriterCanFix()):
		return "", boarding
	case id != "" && branch.Change(id) == nil:
		return id, boarding
	case latest.Head != t.Head && latest.Returns():
		return protocol.DerivedID(t.ID, latest.ID), boarding
	}
	return "", boarding
}

// Inspects reports whether a task is a train's reviewer, whom no agent may reach.
func (t *Task) Inspects() bool {
	return t.Spawn.Kind == Review && t.Spawn.Commit != "" && t.Requests[0].By == ByTrain && !t.Spawn.FromPerson
}
