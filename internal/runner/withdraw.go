package runner

import "github.com/fleetfs/fleet/internal/state"

func (s *step) withdraw(asked *state.Asked) bool {
	steer := s.task.Request(asked.Target)
	switch {
	case steer == nil || !steer.Settled: // it is refused when its turn comes
	case steer.Receipt().State == state.Withdrawn:
	case !steer.Receipt().State.Underway():
		s.receipt(asked, state.Undelivered, "the steer is already "+string(steer.Receipt().State))
	case s.recall(steer):
		s.withdrawn(steer, *asked)
	case s.live.recalling[steer.ID] || s.live.process == ending:
		return false
	default:
		s.receipt(asked, state.Undelivered, "the agent's tool has taken the steer")
	}
	return true
}

func (s *step) withdrawn(steer *state.Asked, withdrawal state.Asked) {
	why := "withdrawn by " + author(&withdrawal)
	if !withdrawal.SameAuthor(*steer) || steer.Receipt().State == state.Sending && s.live.carriers[steer.ID] == "" {
		s.refuse(steer, state.Withdrawn, why)
		return
	}
	s.receipt(steer, state.Withdrawn, why)
	s.report(state.Report{For: []string{steer.ID}, Outcome: state.Cancelled})
}

// recall reports whether a steer is out of the tool's hands, and asks for it if
// not. One that the tool will not give back is about to be delivered.
func (s *step) recall(steer *state.Asked) bool {
	l := &s.live
	carrier := l.carriers[steer.ID]
	if _, asked := l.recalling[steer.ID]; carrier == steer.ID && l.process == up && !asked {
		l.recalling[steer.ID] = true
		s.do(recall{steer.ID, carrier})
	}
	return carrier == ""
}

func (s *step) recalled(e recalled) {
	s.live.recalling[e.request] = false
	if steer := s.task.Request(e.request); e.ok && steer.Receipt().State == state.Sending {
		delete(s.live.untaken, e.request)
		delete(s.live.carriers, e.request)
		s.receipt(steer, state.Pending, "")
	}
}

func (s *step) expireSteers() {
	for _, steer := range s.requests(func(a *state.Asked) bool {
		return a.Expires != "" && a.Receipt().State.Underway()
	}) {
		if s.due(steer.Expires.Time()) && s.recall(steer) {
			s.refuse(steer, state.Expired, "the agent could not take it in time")
		}
	}
}
