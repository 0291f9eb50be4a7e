package state

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// Tasks folds entries into tasks, by name and then by generation. A record
// whose spawn has not arrived waits for it.
func Tasks(entries []Entry) (tasks []*Task) {
	for subject, about := range bySubject(entries) {
		if name := TaskName(subject); name != subject && protocol.ValidName(name) {
			tasks = append(tasks, tasksNamed(name, about)...)
		}
	}
	return tasks
}

// Current returns the task that holds a name now, given the entries about it.
func Current(entries []Entry) (current *Task) {
	for _, task := range Tasks(entries) {
		if !task.Rival {
			current = task
		}
	}
	return current
}

func tasksNamed(name string, entries []Entry) (tasks []*Task) {
	for entry, spawn := range Each[Spawn](entries) {
		tasks = append(tasks, newTask(name, entry, spawn, entries))
	}
	slices.SortStableFunc(tasks, func(a, b *Task) int { // of two rivals, a later lead's comes first
		return cmp.Or(cmp.Compare(a.Spawn.Generation, b.Spawn.Generation), cmp.Compare(b.Spawn.Term, a.Spawn.Term))
	})
	for i := 1; i < len(tasks); i++ {
		tasks[i].Rival = tasks[i].Spawn.Generation == tasks[i-1].Spawn.Generation
	}
	return tasks
}

func newTask(name string, origin Entry, spawn Spawn, entries []Entry) *Task {
	task := &Task{ID: origin.ID, Name: name, Spawn: spawn, Status: Status{State: Queued, Profile: spawn.Profile}, Changed: origin.Created}
	add := func(entry Entry, request Request) {
		task.Requests = append(task.Requests, Asked{
			ID: entry.ID, By: entry.By, Device: entry.Device, Created: entry.Created, Request: request,
		})
	}
	add(origin, Request{Task: task.ID, FromPerson: spawn.FromPerson, Term: spawn.Term})
	for entry, request := range Each[Request](entries) {
		if request.Task == task.ID && request.Order > 0 && request.Verb != "" {
			add(entry, request)
		}
	}
	slices.SortStableFunc(task.Requests, func(a, b Asked) int { return cmp.Compare(a.Order, b.Order) })

	// Only the host says what happened.
	hosts := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		return e.Device != spawn.Host || e.Fields.Get("task") != task.ID
	})
	for entry, statement := range Each[Statement](hosts) {
		task.Statements = append(task.Statements, Said{ID: entry.ID, Statement: statement})
	}
	slices.SortStableFunc(task.Statements, func(a, b Said) int { return cmp.Compare(a.Order, b.Order) })
	type step struct {
		Progress
		at protocol.Timestamp
	}
	var steps []*step
	for entry, progress := range Each[Progress](hosts) {
		steps = append(steps, &step{progress, entry.Created})
	}
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, step := range steps {
		task.Apply(step.Progress, step.at)
	}
	return task
}
