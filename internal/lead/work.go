package lead

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
)

// Work is a task, and what the train has made of it.
type Work struct {
	*state.Task
	// Changes are its boardings, oldest first.
	Changes []*state.Change
	// Stall says why the train cannot go on with its change. Only the lead's host fills it in.
	Stall string

	setbacks []Event
}

func worksOf(entries []state.Entry) (works []Work) {
	for _, task := range state.Tasks(entries) {
		work := Work{Task: task}
		if work.Ours() {
			work.setbacks = setbacks(task, entries)
		}
		works = append(works, work)
	}
	return works
}

func (r *Reader) withBranch(l Records, work Work) *Work {
	if !work.Ours() || work.Head == "" || work.Spawn.NoTrain {
		return &work
	}
	subject := state.BranchSubject(work.Spawn.Repo, work.Branch)
	if branch, _ := r.fold(l, subject, foldWith(state.BranchOf)).value.(*state.Branch); branch != nil {
		work.Changes = keep(branch.Changes, func(c *state.Change) bool { return c.TaskID == work.ID })
	}
	return &work
}

// Ours reports whether a lead started the task.
func (w *Work) Ours() bool { return w.Spawn.Term != "" }

// Change returns the task's latest boarding, or nil.
func (w *Work) Change() *state.Change {
	if len(w.Changes) == 0 {
		return nil
	}
	return w.Changes[len(w.Changes)-1]
}

// Boarded reports whether the train has a change of the task's.
func (w *Work) Boarded() bool { return slices.ContainsFunc(w.Changes, (*state.Change).Open) }

// Unmerged reports whether the task has commits that were meant for the base,
// and are not on it.
func (w *Work) Unmerged() bool {
	return w.Head != "" && !w.Spawn.NoTrain && !slices.ContainsFunc(w.Changes, func(c *state.Change) bool {
		return c.Head == w.Head && (c.Landed() || !c.Open() && c.Ending.Cause == state.NothingToLand)
	})
}

// Busy reports whether the task is at work, or about to be.
func (w *Work) Busy() bool { return w.State == state.Running || w.State == state.Queued }

// Standing says in a word or two where the work stands.
func (w *Work) Standing() string {
	change := w.Change()
	switch {
	case !w.AtRest() && (w.State.Closed() || w.State == state.Idle):
		return string(state.Queued)
	case w.State != state.Done:
		return string(w.State)
	case w.Boarded():
		return "boarded"
	case change == nil || change.Head != w.Head:
		return cmp.Or(string(w.Result), string(w.State))
	case change.Landed():
		return string(state.Landed)
	}
	return string(state.Rejected)
}

// Findings returns the points of review that did not keep its changes from landing.
func (w *Work) Findings() (findings []state.Finding) {
	for _, change := range w.Changes {
		if change.Landed() {
			findings = append(findings, change.Ending.Findings...)
		}
	}
	return findings
}

// Holds reports whether the lead still needs a task on its board, so that it
// must not be archived.
func (b *Board) Holds(task *state.Task) bool {
	if current := b.Current(); task.Spawn.Role.Leads() {
		return current != nil && current.ID == task.ID
	}
	work := find(b.Work, func(w *Work) bool { return w.ID == task.ID })
	if work == nil {
		return false
	}
	order := b.Order(task.Spawn.Order)
	return order != nil && order.Open() || slices.ContainsFunc(work.events(), func(e Event) bool { return !b.heard[e.ID] })
}
