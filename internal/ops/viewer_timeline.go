package ops

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// A Timeline is what each agent did in a stretch of time.
type Timeline struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Lanes has the lead first, and then the agents that began last.
	Lanes []*Lane `json:"lanes"`
}

// A Lane is one agent's spans, oldest first, cut to the timeline.
type Lane struct {
	state.Doer
	Spans []state.Span `json:"spans"`
}

// Total returns how long the lane's spans of one occupation last together.
func (l *Lane) Total(occupation state.Occupation) (total time.Duration) {
	for _, span := range l.Spans {
		if span.Occupation == occupation {
			total += span.To.Sub(span.From)
		}
	}
	return total
}

// Timeline covers the last stretch of time, or as much of it as had any activity.
func (s *Session) Timeline(past *Past, last time.Duration) (Timeline, error) {
	l, err := s.Ledger()
	if err != nil {
		return Timeline{}, err
	}
	now, activity, silent := time.Now(), past.activityIn(l), silentSince()
	timeline, earliest, lanes := Timeline{From: now, To: now, Lanes: []*Lane{}}, now.Add(-last), map[string]*Lane{}
	add := func(span state.Span) {
		if span.To = cmp.Or(span.To, silent[span.Host], now); !span.To.After(earliest) || span.Agent == "" {
			return
		}
		span.From, span.To = between(span.From, earliest, now), between(span.To, span.From, now)
		if lanes[span.Agent] == nil {
			lanes[span.Agent] = &Lane{}
			timeline.Lanes = append(timeline.Lanes, lanes[span.Agent])
		}
		lanes[span.Agent].Spans = append(lanes[span.Agent].Spans, span)
	}
	for span := range activity.Spans(earliest) {
		add(span)
	}
	for _, host := range state.TrainHosts(l.Entries(state.HostPrefix)) {
		status, _ := queue.Status(l, host)
		for _, check := range status.Checks {
			for _, change := range check.Changes {
				add(activity.SpanOfChange(change, state.InCheck, check.Since.Time(), cmp.Or(check.Ended.Time(), silent[host.Device])))
			}
		}
	}
	for _, lane := range timeline.Lanes {
		lane.tidy()
		timeline.From = between(timeline.From, earliest, lane.Spans[0].From)
	}
	slices.SortFunc(timeline.Lanes, compareLanes)
	return timeline, nil
}

// tidy joins spans that overlap, as the checks of several stacks do.
func (l *Lane) tidy() {
	slices.SortFunc(l.Spans, func(a, b state.Span) int {
		return cmp.Or(a.From.Compare(b.From), cmp.Compare(a.Occupation, b.Occupation))
	})
	l.Doer = l.Spans[len(l.Spans)-1].Doer
	joined := l.Spans[:0]
	for _, span := range l.Spans {
		last := len(joined) - 1
		for last >= 0 && joined[last].Occupation != span.Occupation {
			last--
		}
		if last < 0 || span.From.After(joined[last].To) {
			joined = append(joined, span)
		} else if span.To.After(joined[last].To) {
			joined[last].To = span.To
		}
	}
	l.Spans = joined
}

func compareLanes(a, b *Lane) int {
	switch state.Lead {
	case a.Agent:
		return -1
	case b.Agent:
		return 1
	}
	if order := b.Spans[0].From.Compare(a.Spans[0].From); order != 0 {
		return order
	}
	return cmp.Compare(a.Agent, b.Agent)
}

// between prefers the upper bound, if the two cross.
func between(at, lower, upper time.Time) time.Time {
	if at.Before(lower) {
		at = lower
	}
	if at.After(upper) {
		return upper
	}
	return at
}

// silentSince says when each machine that is out of reach was last heard, by
// device. Nothing is known of its work since.
func silentSince() map[string]time.Time {
	status, since := control.NodeStatus(), map[string]time.Time{}
	for _, machine := range append(status.Machines, status.Removed...) {
		if !machine.Online && machine.Via == "" {
			since[machine.Device] = machine.LastSeen
		}
	}
	return since
}
