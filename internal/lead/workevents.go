package lead

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// LandedPrompt tells of a change that has reached the base.
const LandedPrompt = "lead.event.landed"

// ConsultBrief frames the question that a lead puts to an adviser.
const ConsultBrief = "lead.consult"

func (w *Work) event(source, prompt string, urgency state.Urgency, at protocol.Timestamp, filled values) Event {
	filled["name"] = w.Name
	return newEvent(state.TaskSubject(w.Name), source, prompt, urgency, at, filled)
}

func (w *Work) events() (events []Event) {
	for _, report := range w.Reports {
		if event, ok := w.reportEvent(report); ok {
			events = append(events, event)
		}
	}
	if !w.Ours() {
		return events
	}
	for _, need := range w.Needs {
		if need.Kind == state.Question && need.Of == state.Lead && !w.Answered(need) {
			events = append(events, w.event(need.ID, "lead.event.question", state.Pressing, need.Since, values{
				"text": Quote(need.Text, longQuote), "options": Quote(strings.Join(need.Options, " | "), usualQuote),
				"recommendation": Quote(need.Recommendation, usualQuote),
			}))
		}
	}
	for _, asked := range w.Requests[1:] {
		prompt := "lead.event.steered"
		if asked.By == state.AutoPilot {
			prompt = "lead.event.autopilot"
		} else if !asked.FromPerson || asked.Verb == state.Clean {
			continue
		}
		events = append(events, w.event(asked.ID, prompt, state.Passive, asked.Created, values{
			"verb": string(asked.Verb), "text": Quote(asked.Text, usualQuote),
		}))
	}
	for _, change := range w.Changes {
		if event, ok := w.changeEvent(change); ok {
			events = append(events, event)
		}
	}
	return append(events, w.setbacks...)
}

// Answered reports whether an answer to a need is on its way.
func (w *Work) Answered(need state.Need) bool {
	return slices.ContainsFunc(w.Requests, func(a state.Asked) bool { return a.Verb == state.Answer && a.Target == need.ID })
}

func (w *Work) reportEvent(report state.Told) (Event, bool) {
	forLead := slices.ContainsFunc(report.For, func(id string) bool { return w.Request(id) != nil && w.Request(id).Term != "" })
	forPerson := slices.ContainsFunc(report.For, func(id string) bool { return w.Request(id) != nil && w.Request(id).FromPerson })
	finished := report.Outcome == state.Finished
	wentWell := finished && (report.Result == state.Ready || report.Result == state.Completed || report.Result == state.Approve)
	// A writer that was sent back, and has no new commit, will not board by itself.
	wentWell = wentWell && (forLead || !slices.ContainsFunc(w.Changes, func(c *state.Change) bool {
		return c.Head == report.Head && c.Returns() && w.Change() == c && c.EndedAt < report.Created
	}))
	failed := report.Outcome == state.Crashed || report.Outcome == state.ModelError || report.Result == state.GaveUp
	urgency, limit := state.Routine, longQuote
	switch {
	case !forLead && !w.Ours():
		return Event{}, false
	case !forLead && (wentWell || forPerson && !failed):
		urgency = state.Passive // it answers the person, or the train
	case !finished || report.Result == state.GaveUp || w.Spawn.Brief == ConsultBrief:
		urgency = state.Pressing
	}
	if w.Spawn.Kind == state.Write {
		limit = usualQuote
	}
	prompt, outcome := "lead.event.report", string(report.Outcome)
	if report.Corrects != "" {
		prompt = "lead.event.report.corrected"
	}
	if report.Result != "" {
		outcome += ", " + string(report.Result)
	}
	event := w.event(report.ID, prompt, urgency, report.Created, values{
		"outcome": outcome, "text": Quote(report.Text+"\n"+findings(report.Findings), limit),
	})
	event.Completion = wentWell
	return event, true
}

func (w *Work) changeEvent(change *state.Change) (Event, bool) {
	switch {
	case change.Open() && w.Stall != "":
		return w.event(change.ID, "lead.event.stalled", state.Pressing, change.Created, values{"reason": Quote(w.Stall, usualQuote)}), true
	case change.Open() || change.Ending.Cause == state.Replaced || w.CalledOff() && !change.Landed():
		return Event{}, false
	case change.Landed():
		event := w.event(change.ID, LandedPrompt, state.Routine, change.EndedAt, values{"findings": Quote(findings(change.Ending.Findings), usualQuote)})
		event.Completion, event.Landing = true, true
		return event, true
	}
	prompt, urgency := "lead.event.rejected", state.Pressing
	if change.Returns() {
		prompt, urgency = "lead.event.returned", state.Passive
	}
	return w.event(change.ID, prompt, urgency, change.EndedAt, values{
		"cause": string(change.Ending.Cause), "reason": Quote(change.Ending.Reason, shortQuote),
	}), true
}

func findings(all []state.Finding) string {
	var lines []string
	for _, finding := range all {
		lines = append(lines, finding.Line())
	}
	return strings.Join(lines, "\n")
}

// setbacks tells of what a task's host dealt with by itself: a run that it
// resumed, or parked until a limit lifts.
func setbacks(task *state.Task, entries []state.Entry) (events []Event) {
	work, seen := &Work{Task: task}, map[string]bool{}
	held := keep(entries, func(e state.Entry) bool { return e.Fields.Get("until") != "" && e.Device == task.Spawn.Host })
	var steps []state.Progress
	at := map[int]protocol.Timestamp{}
	for entry, progress := range state.Each[state.Progress](held) {
		if progress.Task == task.ID {
			steps, at[progress.Seq] = append(steps, progress), entry.Created
		}
	}
	slices.SortFunc(steps, func(a, b state.Progress) int { return cmp.Compare(a.Seq, b.Seq) })
	for _, step := range steps {
		if source := task.ID + string(step.Until) + strconv.Itoa(step.Recoveries); !seen[source] {
			seen[source] = true
			events = append(events, work.event(source, "lead.event.resumed", state.Passive, at[step.Seq], values{
				"reason": Quote(step.Reason, shortQuote), "until": string(step.Until),
			}))
		}
	}
	return events
}
