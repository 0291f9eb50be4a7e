package lead

import (
	"slices"
	"strconv"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/state"
)

const (
	// A wake has to fit in a record. What does not waits for the next.
	mostEvents  = 60
	largestWake = 64 << 10
	// longestConversation is the number of wakes after which the next one goes to a
	// blank conversation, so that the records which are read for each stay few.
	longestConversation = 60
)

// A Policy is the person's settings for when the lead is woken.
type Policy struct {
	Automatic        bool
	Turns            int
	Bundle           time.Duration
	LightModel       string
	QuietCompletions bool
}

// PolicyOf reads a machine's settings.
func PolicyOf(settings home.Settings) Policy {
	return Policy{
		Automatic: settings.On(home.LeadAuto), Turns: settings.Int(home.LeadTurns), Bundle: settings.Duration(home.LeadBundle),
		LightModel: settings.Get(home.LeadLightModel), QuietCompletions: settings.On(home.LeadQuiet),
	}
}

// A Decision says what to do about the lead now.
type Decision struct {
	// Request, if set, is a wake to send. Blank says that it needs a new conversation.
	Request *state.Request
	Blank   bool
	// Paused, if set, is the id of the wake with which the lead used up its turns.
	Paused string
	// Alarm is when to decide again, if nothing happens before.
	Alarm time.Time
}

// Decide is the whole policy of waking. It does no I/O and reads no clock: seen
// says when this machine first saw an event.
func (b *Board) Decide(policy Policy, now time.Time, seen func(Event) time.Time) (d Decision) {
	if !b.Office.Held() {
		return d
	}
	current, untold := b.Current(), b.Untold()
	talk := conversationOf(current)
	urgency, since := state.Passive, now
	othersBusy := slices.ContainsFunc(b.Work, func(w *Work) bool { return w.Ours() && w.Busy() })
	for _, event := range untold {
		hushed := policy.QuietCompletions && event.Completion && event.Urgency == state.Routine && othersBusy
		// What a conversation failed to take is no reason to try it again.
		if event.Urgency == state.Passive || talk.offered[event.ID] || hushed {
			continue
		}
		urgency = max(urgency, event.Urgency)
		if seen(event).Before(since) {
			since = seen(event)
		}
	}
	streak := talk.streak + 1
	if slices.ContainsFunc(untold, func(e Event) bool { return e.Landing }) {
		streak = 1
	}
	switch {
	case urgency == state.Personal:
		streak = 0
	case talk.busy || talk.broken || !policy.Automatic:
		return d
	case streak > policy.Turns:
		return Decision{Paused: talk.lastWake}
	case urgency == state.Passive:
		return d
	case urgency == state.Routine && othersBusy && now.Before(since.Add(policy.Bundle)):
		return Decision{Alarm: since.Add(policy.Bundle)}
	}

	d.Blank = current == nil || current.Cleaned || !talk.busy && !talk.broken && talk.wakes >= longestConversation
	d.Request = &state.Request{Verb: state.Steer, Wake: &state.Wake{Streak: streak}, Profile: b.Office.Profile}
	for _, event := range fit(untold) {
		d.Request.Wake.Events = append(d.Request.Wake.Events, event.Event)
		d.Request.Now = d.Request.Now || event.Now && talk.busy
	}
	if urgency == state.Routine && policy.LightModel != "" {
		d.Request.Model = policy.LightModel
	}
	if !d.Blank && !talk.busy && d.Request.Profile != current.Profile {
		d.Request.Verb = state.Switch
	}
	return d
}

// fit keeps what one wake can hold, the most urgent first, in its order.
func fit(events []Event) []Event {
	byUrgency := slices.Clone(events)
	slices.SortStableFunc(byUrgency, func(a, b Event) int { return int(b.Urgency - a.Urgency) })
	taken, size := map[string]bool{}, 0
	for _, event := range byUrgency {
		for _, value := range event.Values {
			size += len(strconv.Quote(strconv.Quote(value))) // as a record spells it
		}
		if len(taken) > 0 && (len(taken) >= mostEvents || size > largestWake) {
			break
		}
		taken[event.ID] = true
	}
	return keep(events, func(e Event) bool { return taken[e.ID] })
}
