package lead

import (
	"slices"

	"github.com/fleetfs/fleet/internal/state"
)

// A conversation is what a lead's task has been told.
type conversation struct {
	busy, broken  bool
	wakes, streak int
	lastWake      string
	// offered holds every event that it was sent, held those that it has or is
	// about to get, and dealt those before the end of a turn that it finished.
	offered, held, dealt map[string]bool
}

func conversationOf(task *state.Task) conversation {
	c := conversation{offered: map[string]bool{}, held: map[string]bool{}, dealt: map[string]bool{}}
	if task == nil {
		return c
	}
	finished := map[string]bool{}
	for _, report := range task.Reports {
		for _, id := range report.For {
			finished[id] = finished[id] || report.Outcome == state.Finished
		}
	}
	finishedSince := false
	for _, asked := range slices.Backward(task.Requests) {
		c.busy = c.busy || asked.Owed() || !asked.Settled
		finishedSince = finishedSince || finished[asked.ID]
		if asked.Wake == nil {
			continue
		}
		c.wakes++
		if c.lastWake == "" {
			c.lastWake, c.streak = asked.ID, asked.Wake.Streak
		}
		delivered := slices.ContainsFunc(asked.Receipts, func(r state.Receipt) bool { return r.State == state.Delivered })
		for _, event := range asked.Wake.Events {
			c.offered[event.ID] = true
			c.held[event.ID] = c.held[event.ID] || asked.Owed() || delivered && !task.Cleaned
			c.dealt[event.ID] = c.dealt[event.ID] || delivered && finishedSince
		}
	}
	c.broken = !c.busy && task.State.Closed()
	return c
}

// Dealt returns the events that a lead has finished with, and that are yet to be
// marked as heard.
func (b *Board) Dealt() []Event {
	dealt := b.dealt()
	return keep(b.Events(), func(e Event) bool { return dealt[e.ID] })
}

func (b *Board) dealt() map[string]bool {
	all := map[string]bool{}
	for _, task := range b.Leads {
		for id, dealt := range conversationOf(task).dealt {
			all[id] = all[id] || dealt
		}
	}
	return all
}

// Untold returns the events that the lead is still to be told. Those that an
// earlier conversation took, and did not finish with, are among them.
func (b *Board) Untold() []Event {
	dealt, held := b.dealt(), conversationOf(b.Current()).held
	return keep(b.Events(), func(e Event) bool { return !dealt[e.ID] && !held[e.ID] })
}

// Carrier returns the latest wake that holds a chat message, and the task that it
// was sent to.
func (b *Board) Carrier(message string) (task *state.Task, wake *state.Asked) {
	for _, lead := range b.Leads {
		for i, asked := range lead.Requests {
			holds := asked.Wake != nil && slices.ContainsFunc(asked.Wake.Events, func(e state.Event) bool { return e.Message == message })
			if holds && (wake == nil || lead == task || lead == b.Current()) {
				task, wake = lead, &lead.Requests[i]
			}
		}
	}
	return task, wake
}

// Streak counts the lead's turns since the person last spoke, or a change landed.
func (b *Board) Streak() int { return conversationOf(b.Current()).streak }

// Begun reports whether the lead has taken the news of its start, or has failed to.
func (b *Board) Begun() bool {
	current, start := b.Current(), b.startEvent().ID
	return b.heard[start] || current != nil && slices.ContainsFunc(current.Requests, func(a state.Asked) bool {
		holds := a.Wake != nil && slices.ContainsFunc(a.Wake.Events, func(e state.Event) bool { return e.ID == start })
		return holds && (!a.Receipt().State.Underway() || current.State == state.Parked)
	})
}
