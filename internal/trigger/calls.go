package trigger

import (
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// store makes a call durable, unless it is there already. It returns what puts it
// in the fleet's folder, or nil for a repeat.
func (s *Service) store(l *ledger.Ledger, agent *standing.Agent, event string, call state.Call) (publish func() error, err error) {
	id := protocol.DerivedID(agent.Agent, string(call.Cause), event)
	mine := make(chan struct{})
	for {
		other, busy := s.storing.LoadOrStore(id, mine)
		if !busy {
			break
		}
		<-other.(chan struct{})
	}
	defer close(mine)
	defer s.storing.Delete(id)
	if standing.FindRun(l, id) != nil {
		return nil, nil
	}
	_, publish, err = l.Commit(standing.Calling(agent, state.ByNode, id, call))
	return publish, err
}

// call is store, for a caller that is in no hurry.
func (s *Service) call(l *ledger.Ledger, agent *standing.Agent, event string, call state.Call) error {
	call.Text = fit(call.Text)
	publish, err := s.store(l, agent, event, call)
	if err != nil || publish == nil {
		return err
	}
	return publish()
}
