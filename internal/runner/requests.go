package runner

import (
	"slices"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/state"
)

// mostAtOnce keeps a step within one record.
const mostAtOnce = 32

const taskGone = "the task is gone"

// settleRequests deals with new requests, in order. It returns false when one
// of them must wait for an event, and everything else with it.
func (s *step) settleRequests() bool {
	t := s.task
	if t.Rival && !t.State.Closed() {
		if !s.endProcess() {
			return false
		}
		s.settleAll()
		s.abandon(state.Failed, state.Interrupted, "another machine gave this name to a different task at the same time", len(t.Requests), nil)
	}
	for i := range t.Requests {
		if asked := &t.Requests[i]; !asked.Settled {
			if len(s.progress.Settled) >= mostAtOnce || !s.handle(i, asked) {
				return false
			}
			s.settle(asked)
		}
	}
	return true
}

func (s *step) settleAll() {
	for _, asked := range s.requests(func(a *state.Asked) bool { return !a.Settled }) {
		s.settle(asked)
	}
}

// handle reports whether it is done with a request.
func (s *step) handle(position int, asked *state.Asked) bool {
	overtaken := func(by func(state.Asked) bool) bool {
		return slices.ContainsFunc(s.task.Requests[position+1:], func(later state.Asked) bool { return later.Settled && by(later) })
	}
	if s.office.Refuses(asked.ID, asked.Term) {
		s.refuseStale(asked)
		return true
	}
	switch asked.Verb {
	case "":
	case state.Steer, state.Resume, state.Switch:
		if overtaken(func(later state.Asked) bool { return later.Verb == state.Stop && !later.WhenDone }) {
			s.refuse(asked, state.Undelivered, "the task was stopped before it arrived")
			return true
		}
		return s.instruct(asked)
	case state.Stop:
		return overtaken(func(later state.Asked) bool { return later.Instructs() }) || s.stop(position, asked)
	case state.Withdraw:
		return s.withdraw(asked)
	case state.Answer:
		s.answer(asked)
	case state.Clean:
		return s.clean(asked)
	default:
		s.receipt(asked, state.Undelivered, "the node of "+s.machine+" is too old for this request")
	}
	return true
}

// refuseStale turns down what a lead asked after it was replaced.
func (s *step) refuseStale(asked *state.Asked) {
	if !asked.Owed() {
		s.receipt(asked, state.Undelivered, state.StaleLead)
	} else if s.refuse(asked, state.Undelivered, state.StaleLead); asked.Verb == "" {
		s.rest(state.Failed, state.StaleLead)
	}
}

// refuse ends an instruction that the agent will never see.
func (s *step) refuse(asked *state.Asked, delivery state.Delivery, why string) {
	outcome := state.NeverRun
	if asked.Receipt().State == state.Sending && s.live.carriers[asked.ID] == "" {
		outcome, why = state.Unknown, "it is unknown whether it arrived; "+why
	}
	s.receipt(asked, delivery, why)
	s.report(state.Report{For: []string{asked.ID}, Outcome: outcome, Text: why})
}

func (s *step) instruct(asked *state.Asked) bool {
	t := s.task
	withdrawal := slices.IndexFunc(t.Requests, func(a state.Asked) bool { return a.Verb == state.Withdraw && a.Target == asked.ID })
	switch {
	case withdrawal >= 0:
		s.withdrawn(asked, t.Requests[withdrawal])
	case asked.Expires != "" && !s.now.Before(asked.Expires.Time()):
		s.refuse(asked, state.Expired, "it reached "+s.machine+" too late")
	case t.Cleaned || t.Rival:
		s.refuse(asked, state.Undelivered, taskGone)
	case asked.Verb == state.Steer && t.Attempt == "" && asked.Wake == nil:
		s.refuse(asked, state.Undelivered, "the task has not started")
	case asked.Verb == state.Switch && !s.endProcess():
		return false
	default:
		s.accept(asked)
	}
	return true
}

// accept lets an instruction through, for advance to deliver.
func (s *step) accept(asked *state.Asked) {
	t := s.task
	if t.State.Closed() || asked.Verb != state.Steer {
		t.Recoveries, t.Continues, t.LastFailure, t.Until = 0, 0, "", ""
	}
	t.StopAfter, t.Muted, t.Echoes = "", false, 0
	s.dropNeeds(func(n state.Need) bool {
		return !n.Blocks && (n.Kind != state.Question || asked.FromPerson || n.Of == asked.By)
	})
	if asked.Verb == state.Switch {
		if asked.Tool != t.Tool && t.Session != "" || asked.By == state.ByTrain {
			t.Session, t.Handoff = "", "task.handoff.moved"
		}
		t.Profile = asked.Profile
	}
	if !asked.FromPerson && s.live.process == up && (t.Spawn.Kind == state.Write || t.Spawn.Repo != "" && bringsNews(asked)) {
		s.do(refreshBase{}) // it may be told to rebase
	}
}

func (s *step) stop(position int, asked *state.Asked) bool {
	if asked.WhenDone && (s.hasWork() || s.task.State == state.Waiting) {
		s.task.StopAfter = asked.ID
		return true
	}
	if !s.endProcess() {
		return false
	}
	if s.task.State == state.Done && !s.hasWork() { // it did finish; from now on, mail leaves it alone
		s.task.Muted, s.task.Needs = true, nil
		s.become(state.Done, "it had finished when "+author(asked)+" stopped it")
		return true
	}
	s.abandon(state.Stopped, state.Interrupted, "stopped by "+author(asked), position, asked)
	return true
}

func (s *step) answer(asked *state.Asked) {
	t := s.task
	i := slices.IndexFunc(t.Needs, func(n state.Need) bool { return n.ID == asked.Target })
	switch {
	case i < 0:
		s.receipt(asked, state.Undelivered, "the task no longer waits for that answer")
		return
	case !asked.FromPerson && t.Needs[i].Of != asked.By && !t.Needs[i].AutoPilotMay(*asked):
		s.receipt(asked, state.Undelivered, "only a person can answer that")
		return
	case t.Needs[i].Blocks:
		s.receipt(asked, state.Acknowledged, "")
		s.do(answer{asked.Target, harness.Answer{Allow: asked.Allow, Text: asked.Text, Choices: asked.Choices}})
		s.live.heard = s.now
	}
	t.Needs = slices.Delete(t.Needs, i, i+1)
}

func (s *step) clean(asked *state.Asked) bool {
	switch {
	case s.task.Cleaned:
		s.receipt(asked, state.Acknowledged, "")
	case !s.task.State.Closed() || s.hasWork():
		s.receipt(asked, state.Undelivered, "it is in use")
	default:
		if s.endProcess() && !s.live.cleaning {
			s.live.cleaning = true
			s.do(cleanUp{*asked})
		}
		return false
	}
	return true
}

func (s *step) cleaned(e cleaned) {
	t, asked := s.task, s.task.Request(e.request)
	s.live.cleaning = false
	s.settle(asked)
	if e.kept != "" {
		t.Keep = clip(e.kept, longestLine)
		s.receipt(asked, state.Undelivered, e.kept)
		return
	}
	t.Cleaned, t.Worktree, t.Session, t.Keep, t.Needs = true, "", "", "", nil
	s.receipt(asked, state.Acknowledged, "")
}

// author names who made a request, for a person or a model to read.
func author(asked *state.Asked) string {
	if asked.FromPerson {
		return "the person"
	}
	return asked.By
}
