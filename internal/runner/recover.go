package runner

import (
	"fmt"
	"strconv"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

const (
	mostRecoveries = 3
	mostContinues  = 2
	// unknownReset is how long to park when the tool does not say.
	unknownReset = 15 * time.Minute
	// nodeStopped is no fault of the task's, so it may happen twice running.
	nodeStopped = "the node stopped"
)

// failed handles a turn, a start or a process that failed. acted says that the
// agent got something done first.
func (s *step) failed(failure *harness.Failure, acted bool) {
	t := s.task
	switch failure.Cause {
	case harness.UsageLimit:
		resets := failure.Resets
		if resets.IsZero() {
			resets = s.now.Add(unknownReset)
		} else if !resets.After(s.now) { // this clock is ahead of the vendor's
			resets = s.now.Add(s.pause(mostRecoveries))
		}
		s.become(state.Parked, "usage limit of "+t.Tool)
		t.Until = protocol.At(resets)
		s.endProcess()
	case harness.Passing:
		if t.Continues >= mostContinues {
			s.escalate(state.ModelError, fmt.Sprintf("%s, %d times in a row", failure.Message, t.Continues+1))
			return
		}
		s.become(state.Queued, "continues after: "+failure.Message)
		t.Until = protocol.At(s.now.Add(s.pause(t.Continues)))
		t.Continues++
	case harness.ContextFull, harness.CannotResume:
		t.Session, t.Handoff, t.Unfinished = "", "task.handoff.lost", true
		if failure.Cause == harness.ContextFull {
			t.Handoff = "task.handoff.full"
		}
		if acted { // long work fills a context, and that is no loop
			t.LastFailure, t.Recoveries = "", 0
		}
		s.recover(failure.Message, state.ModelError)
	case harness.AbnormalExit:
		s.recover(failure.Message, state.Crashed)
	case harness.Unusable:
		s.escalate(state.Crashed, failure.Message)
	default:
		s.escalate(state.ModelError, failure.Message)
	}
}

// recover arranges for a run that was cut off to resume, unless that is hopeless.
func (s *step) recover(why string, outcome state.Outcome) {
	t := s.task
	why = clip(why, longestLine/2)
	s.dropNeeds(blocks)
	switch {
	case why == t.LastFailure:
		s.escalate(outcome, "it failed the same way twice: "+why)
		return
	case t.Recoveries >= mostRecoveries:
		s.escalate(outcome, fmt.Sprintf("it was cut off after %d recoveries: %s", t.Recoveries, why))
		return
	case why != nodeStopped:
		t.LastFailure = why
	}
	t.Until = protocol.At(s.now.Add(s.pause(t.Recoveries)))
	t.Recoveries++
	s.become(state.Queued, fmt.Sprintf("resumes (%d of %d) after: %s", t.Recoveries, mostRecoveries, why))
	s.endProcess()
}

// escalate gives up, and leaves the choice to whoever asked for the task.
func (s *step) escalate(outcome state.Outcome, why string) {
	t := s.task
	s.endProcess()
	s.abandon(state.Failed, outcome, why, len(t.Requests), nil)
	choices := tasks.ChoicesMark + fmt.Sprintf(" `fleet resume %s`, `fleet switch %[1]s --tool TOOL`, or `fleet stop %[1]s`.", t.Name)
	for i := range s.progress.Reports {
		s.progress.Reports[i].Text += choices
	}
	s.needDecision(state.Escalation, why+choices, s.lead)
}

func (s *step) needDecision(kind state.NeedKind, text, of string) {
	id := protocol.DerivedID(string(kind), s.task.ID, strconv.Itoa(s.task.Seq))
	s.need(state.Need{ID: id, Kind: kind, Text: text, Options: []string{string(state.Resume), string(state.Stop)}, Of: of})
}
