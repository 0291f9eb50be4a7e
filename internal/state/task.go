package state

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// A Task is all that the records say of one supervised agent.
type Task struct {
	ID, Name string
	Spawn    Spawn
	Status
	// Seq numbers the host's latest progress, and Changed is when the state last did.
	Seq     int
	Changed protocol.Timestamp
	// Rival means that another spawn, made while machines were apart, has the name.
	Rival bool
	// Requests are in the order in which they count. The first stands for the
	// spawn, under the task's id, and has no verb.
	Requests   []Asked
	Statements []Said
	Reports    []Told
}

// Asked is a request, and what has come of it.
type Asked struct {
	ID, By, Device string
	Created        protocol.Timestamp
	Request
	Settled  bool
	Reported bool
	Receipts []Receipt // oldest first
}

// Receipt returns the latest receipt.
func (a Asked) Receipt() Receipt {
	if len(a.Receipts) == 0 {
		return Receipt{For: a.ID, State: Pending}
	}
	return a.Receipts[len(a.Receipts)-1]
}

// Owed reports whether the request is an instruction that has had no report.
func (a Asked) Owed() bool { return (a.Verb == "" || a.Instructs()) && !a.Reported }

// SameAuthor reports whether one agent made both requests, or a person did.
func (a Asked) SameAuthor(b Asked) bool { return a.By == b.By && a.FromPerson == b.FromPerson }

// Said is a statement.
type Said struct {
	ID string
	Statement
	Settled bool
}

// Told is a report, and when its host made it.
type Told struct {
	Report
	Seq     int
	Created protocol.Timestamp
}

// Request returns the request that has an id, or nil.
func (t *Task) Request(id string) *Asked {
	if i := slices.IndexFunc(t.Requests, func(a Asked) bool { return a.ID == id }); i >= 0 {
		return &t.Requests[i]
	}
	return nil
}

// NextOrder returns the order of a request that follows all that are known.
func (t *Task) NextOrder() int { return t.Requests[len(t.Requests)-1].Order + 1 }

// AtRest reports whether the host has dealt with everything that was asked.
func (t *Task) AtRest() bool {
	return !slices.ContainsFunc(t.Requests, func(a Asked) bool { return a.Owed() || !a.Settled })
}

// Open reports whether the task has work, or is about to.
func (t *Task) Open() bool { return !t.State.Closed() || !t.AtRest() }

// Ended reports whether the task has no work left, and waits for no answer.
func (t *Task) Ended() bool { return !t.Open() && len(t.Needs) == 0 }

// Working is Open, but for requests that give the agent nothing to do, such as to clean.
func (t *Task) Working() bool {
	return !t.State.Closed() || slices.ContainsFunc(t.Requests, Asked.Owed)
}

// Apply adds the host's next step.
func (t *Task) Apply(progress Progress, at protocol.Timestamp) {
	if progress.State != t.State {
		t.Changed = at
	}
	t.Status, t.Seq = progress.Status, progress.Seq
	for _, id := range progress.Settled {
		if asked := t.Request(id); asked != nil {
			asked.Settled = true
		} else if i := slices.IndexFunc(t.Statements, func(s Said) bool { return s.ID == id }); i >= 0 {
			t.Statements[i].Settled = true
		}
	}
	for _, receipt := range progress.Receipts {
		if asked := t.Request(receipt.For); asked != nil {
			asked.Receipts = append(asked.Receipts, receipt)
		}
	}
	for _, report := range progress.Reports {
		for _, id := range report.For {
			if asked := t.Request(id); asked != nil {
				asked.Reported = true
			}
		}
		if report.Outcome != Cancelled {
			t.Reports = append(t.Reports, Told{report, progress.Seq, at})
		}
	}
}

// Tasks folds entries into tasks, by name and then by generation. A record
// whose spawn has not arrived waits for it.
func Tasks(entries []Entry) (tasks []*Task) {
	bySubject := map[string][]Entry{}
	for _, entry := range entries {
		bySubject[entry.Subject] = append(bySubject[entry.Subject], entry)
	}
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		if name := TaskName(subject); name != subject && protocol.ValidName(name) {
			tasks = append(tasks, tasksNamed(name, bySubject[subject])...)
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
		task.Requests = append(task.Requests, Asked{ID: entry.ID, By: entry.By, Device: entry.Device, Created: entry.Created, Request: request})
	}
	add(origin, Request{Task: task.ID, FromPerson: spawn.FromPerson, Term: spawn.Term})
	for entry, request := range Each[Request](entries) {
		if request.Task == task.ID && request.Order > 0 && request.Verb != "" {
			add(entry, request)
		}
	}
	slices.SortStableFunc(task.Requests, func(a, b Asked) int { return cmp.Compare(a.Order, b.Order) })

	// Only the host says what happened.
	hosts := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Device != spawn.Host || e.Fields.Get("task") != task.ID })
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
