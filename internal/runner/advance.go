package runner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/state"
)

// linger is how long an idle process is kept, so that a steer finds it ready.
const linger = 10 * time.Minute

// advance starts, feeds, pauses and ends the process, as the task's work needs.
func (s *step) advance() {
	t, l := s.task, &s.live
	switch {
	case l.process == ending:
	case !s.hasWork():
		s.idle()
	case s.pausing():
	case t.Attempt == "" && s.hopeless != "":
		s.abandon(state.Failed, state.NeverRun, s.hopeless, len(t.Requests), nil)
	case t.Attempt == "" && s.blocker != "":
		s.become(state.Queued, s.blocker)
	case l.process == off && !s.slot:
		s.demand, t.Until = wantsSlot, ""
		s.become(state.Queued, "waits for a free slot on "+s.machine)
	case l.process == off:
		l.process, l.heard, t.Attempt, t.Until = starting, s.now, s.attempt, ""
		s.become(state.Running, "starting")
		s.do(launch{})
	case !s.slot:
		s.become(state.Queued, "paused, as "+s.machine+" now runs fewer agents")
		s.endProcess()
	case l.process == up:
		t.Until = ""
		s.deliver()
		s.watch()
	}
}

// pausing reports whether the task waits for a time. A retry that lies further
// off than any can be was planned before the clock was set back.
func (s *step) pausing() bool {
	until := s.task.Until.Time()
	setBack := s.task.State == state.Queued && until.Sub(s.now) > s.pause(mostRecoveries-1)+time.Second
	return s.task.Until != "" && !setBack && !s.due(until)
}

func (s *step) hasWork() bool {
	l := &s.live
	return s.task.Unfinished || l.inTurn || len(l.untaken) > 0 || len(s.requests(s.undelivered)) > 0 || s.mailIsDue()
}

// undelivered reports whether this process is yet to be given a request. One
// that an earlier process took and never replied to may not have been saved.
func (s *step) undelivered(a *state.Asked) bool {
	return a.Settled && (a.Owed() || a.Verb == state.Answer) && !a.Receipt().State.Final() && s.live.carriers[a.ID] == ""
}

func (s *step) idle() {
	t, l := s.task, &s.live
	if question := slices.IndexFunc(t.Needs, isQuestion); question >= 0 {
		s.rest(state.Waiting, waitingOn(t.Needs[question]))
	} else if stop := t.Request(t.StopAfter); stop != nil {
		if s.endProcess() {
			s.abandon(state.Stopped, state.Interrupted, "stopped when done, by "+author(stop), len(t.Requests), stop)
		} else {
			s.become(state.Running, "stopping")
		}
		return
	} else if t.State != state.Idle && !t.State.Closed() { // what woke it was taken back
		s.rest(cmp.Or(t.Rested, state.Idle), "")
		if t.State == state.Waiting {
			s.rest(state.Idle, "")
		}
	}
	if l.process != off && (t.State.Closed() || !s.slot || s.due(l.heard.Add(linger))) {
		s.endProcess()
	} else if l.process != off {
		s.demand = holdsIdle
	}
}

func waitingOn(need state.Need) string {
	return fmt.Sprintf("%s for %s: %s", need.Kind, cmp.Or(need.Of, "a person"), need.Text)
}

// watch tells a turn that waits for a person from one that has stalled.
func (s *step) watch() {
	if i := slices.IndexFunc(s.task.Needs, blocks); i >= 0 {
		s.become(state.Waiting, waitingOn(s.task.Needs[i]))
	} else if s.due(s.live.heard.Add(s.stall)) {
		s.recover(fmt.Sprintf("it stalled, with no sign of life for %v", s.stall), state.Interrupted)
	} else {
		s.become(state.Running, "")
	}
}
