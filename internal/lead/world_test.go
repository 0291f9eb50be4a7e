package lead

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A world is a ledger with no files, and a lead's host with no process.
type world struct {
	subjects map[string][]state.Entry
	count    int
	now      time.Time
	seen     map[string]time.Time
	policy   Policy
	steps    map[string]int // the latest progress of each task
	lead     string         // the task of its conversation
}

const host = "HOST"

func newWorld() *world {
	w := &world{
		subjects: map[string][]state.Entry{}, now: time.Date(2030, 1, 2, 3, 0, 0, 0, time.UTC), seen: map[string]time.Time{}, steps: map[string]int{},
		policy: Policy{Automatic: true, Turns: 10, Bundle: time.Minute},
	}
	w.appoint()
	w.turn()
	return w
}

func (w *world) Subjects(prefix string) []string {
	return keep(slices.Sorted(maps.Keys(w.subjects)), func(s string) bool { return strings.HasPrefix(s, prefix) })
}
func (w *world) Count(subject string) int           { return len(w.subjects[subject]) }
func (w *world) About(subject string) []state.Entry { return w.subjects[subject] }

func (w *world) add(subject, by string, payload state.Payload) string {
	w.count++
	return w.addAs(protocol.DerivedID(fmt.Sprint(w.count)), subject, by, payload)
}

func (w *world) addAs(id, subject, by string, payload state.Payload) string {
	w.now = w.now.Add(time.Millisecond)
	record := protocol.Record{Kind: payload.RecordKind(), ID: id, By: by, Created: protocol.At(w.now), Fields: state.Encode(payload)}
	w.subjects[subject] = append(w.subjects[subject], state.Entry{Record: record, Subject: subject, Device: host})
	return id
}

func (w *world) appoint() {
	w.add(state.Lead, state.Person, state.Appointment{Epoch: Read(w).Office.Epoch + 1, Role: state.LeadRole, Host: host, Machine: "desk", Repo: "shop"})
}

func (w *world) say(voice state.Voice, text string) {
	w.count++
	id := protocol.DerivedID(fmt.Sprint(w.count))
	w.addAs(id, state.ChatPrefix+id, string(voice), state.Remark{Seq: w.count, Voice: voice, Text: text})
}

func (w *world) step(name string, progress state.Progress) {
	w.steps[name]++
	progress.Task, progress.Seq = name, w.steps[name]
	w.add(state.TaskSubject(name), name, progress)
}

// start gives the lead a writer that is running. A task's id is its name.
func (w *world) start(name, order string) {
	w.addAs(name, state.TaskSubject(name), state.Lead, state.Spawn{Host: host, Term: Read(w).Office.Term, Job: state.Job{Repo: "shop", Kind: state.Write, Order: order}})
	w.step(name, state.Progress{Status: state.Status{State: state.Running}, Settled: []string{name}})
}

func (w *world) finish(name, text string) {
	w.step(name, state.Progress{
		Status:  state.Status{State: state.Done, Result: state.Ready, Head: "head", Branch: name},
		Reports: []state.Report{{ID: "report-" + name, For: []string{name}, Outcome: state.Finished, Result: state.Ready, Head: "head", Text: text}},
	})
}

func (w *world) fail(name string) {
	w.step(name, state.Progress{Status: state.Status{State: state.Failed}, Reports: []state.Report{{ID: "report-" + name, For: []string{name}, Outcome: state.Crashed}}})
}

func (w *world) board(name string) string {
	return w.add(state.BranchSubject("shop", name), state.ByTrain, state.Boarding{Repo: "shop", Branch: name, Head: "head", Task: name, TaskID: name})
}

func (w *world) land(name string) {
	w.add(state.BranchSubject("shop", name), state.ByTrain, state.Ending{Change: w.board(name), Commit: "c0ffee"})
}

func (w *world) decide() Decision {
	return Read(w).Decide(w.policy, w.now, func(e Event) time.Time {
		if w.seen[e.ID].IsZero() {
			w.seen[e.ID] = w.now
		}
		return w.seen[e.ID]
	})
}

// wake sends the wake that is due, and returns its events.
func (w *world) wake() []state.Event {
	d, b := w.decide(), Read(w)
	if d.Request == nil {
		return nil
	}
	var settled []string
	if d.Request.Order = 1; d.Blank {
		w.lead = fmt.Sprint("lead-", w.count)
		spawn := state.Spawn{Host: host, Conversation: b.Office.Conversation(), Generation: w.count, Job: state.Job{Role: state.LeadRole}}
		settled = []string{w.addAs(w.lead, state.TaskSubject(w.lead), state.Person, spawn)}
	} else {
		d.Request.Order = b.Current().NextOrder()
	}
	d.Request.Task = w.lead
	id := w.add(state.TaskSubject(w.lead), "node", *d.Request)
	w.step(w.lead, state.Progress{Status: state.Status{State: state.Running, Profile: d.Request.Profile}, Settled: append(settled, id), Receipts: []state.Receipt{{For: id, State: state.Delivered}}})
	return d.Request.Wake.Events
}

// end ends the lead's turn, and returns the events that it finished with.
func (w *world) end(outcome state.Outcome) (events []state.Event) {
	current := state.Current(w.About(state.TaskSubject(w.lead)))
	report := state.Report{ID: fmt.Sprint("turn-", w.count), Outcome: outcome}
	for _, asked := range keep(current.Requests, state.Asked.Owed) {
		if report.For = append(report.For, asked.ID); asked.Wake != nil {
			events = append(events, asked.Wake.Events...)
		}
	}
	status := state.Status{State: state.Idle, Profile: current.Profile}
	if outcome != state.Finished {
		status.State = state.Failed
	}
	w.step(w.lead, state.Progress{Status: status, Reports: []state.Report{report}})
	return events
}

func (w *world) mark() {
	for _, event := range Read(w).Dealt() {
		w.add(event.Subject, "node", state.Heard{Events: []string{event.ID}})
	}
}

// turn plays a whole one, if one is due, and returns what it told.
func (w *world) turn() string {
	var told []string
	for _, event := range w.wake() {
		told = append(told, strings.TrimSpace(strings.TrimPrefix(event.Prompt, "lead.event.")+" "+event.Values["name"]))
	}
	if told != nil {
		w.end(state.Finished)
		w.mark()
	}
	return strings.Join(told, ", ")
}
