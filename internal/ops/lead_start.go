package ops

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// StartLeadInput describes a lead. What it leaves out stays as it was, or else
// comes from the default profile and this machine.
type StartLeadInput struct {
	Repo        string `json:"repo,omitempty"`
	Tool        string `json:"tool,omitempty"`
	Model       string `json:"model,omitempty"`
	Effort      string `json:"effort,omitempty"`
	ProfileName string `json:"profile,omitempty"`
	On          string `json:"on,omitempty"`
	Fresh       bool   `json:"fresh,omitempty"`
	Operator    *bool  `json:"operator,omitempty"`
	Key         string `json:"key,omitempty"`
}

// StartLead appoints a lead in the next epoch, and returns once it has its first
// message, if its machine can be reached.
func (s *Session) StartLead(ctx context.Context, in StartLeadInput) (Lead, error) {
	l, err := s.asPerson("start a lead")
	if err != nil {
		return Lead{}, err
	}
	if in.Operator != nil && *in.Operator && in.Repo != "" {
		return Lead{}, errors.New("an operator works over every repository: leave out --repo")
	}
	if _, err := s.node(ctx); err != nil {
		return Lead{}, err
	} else if l, err = s.reopenLedger(); err != nil {
		return Lead{}, err
	}
	last := lead.Office(l)
	if card, err := l.Fleet.Card(state.Lead); err == nil && last.Term == "" && card.Status != protocol.Offline {
		return Lead{}, errors.New("an agent has joined as lead, which is the lead's name: end it with `fleet status --as lead offline`")
	}
	awaitOwnOffer(ctx) // or a node that has just started would be passed over
	var next state.Appointment
	err = withFreshOffers(ctx, l, func() (err error) {
		next, err = nextAppointment(l, in, last)
		return err
	})
	if err != nil {
		return Lead{}, err
	}
	if last.Term != "" && next.Role != last.Role {
		s.notify("this replaces the %s with a new %s", last.Role, next.Role)
	}
	if in.Tool+in.Model+in.ProfileName == "" && last.Term != "" && (next.Tool != last.Tool || last.Model != "" && next.Model != last.Model) {
		s.notify("it runs in %s, as %s cannot run it as before", next.Tool, next.Machine)
	}
	cards, _ := l.Fleet.Cards()
	if holder := l.Fleet.Orchestrator(cards); holder != "" && holder != state.Lead {
		s.notify("the lead takes over the orchestrator's role from %s", holder)
	}
	if err := lead.Appoint(l, next, in.Fresh, in.Key); err != nil {
		return Lead{}, err
	}
	status := s.awaitLead(ctx, l, (*lead.Board).Begun)
	if status.State == state.Failed {
		return status, fmt.Errorf("the lead did not start on %s: %s", status.Machine, status.Reason)
	}
	return status, nil
}

// StopLead ends the lead's turn and its wakes. Its agents and the train carry on.
func (s *Session) StopLead(ctx context.Context, in Keyed) (Lead, error) {
	l, err := s.asPerson("stop the lead")
	if err != nil {
		return Lead{}, err
	}
	if office := lead.Office(l); office.Held() {
		next := office.Appointment
		next.Stopped = true
		if err := lead.Appoint(l, next, false, in.Key); err != nil {
			return Lead{}, err
		}
	}
	return s.awaitLead(ctx, l, func(b *lead.Board) bool { return b.Current() == nil || !b.Current().Open() }), nil
}

func (s *Session) awaitLead(ctx context.Context, l *ledger.Ledger, settled func(*lead.Board) bool) Lead {
	const patience = time.Minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var reader lead.Reader
	b := reader.Read(l)
	_ = l.Until(ctx, func() (bool, error) {
		b = reader.Read(l)
		return settled(b) || !tasks.Online()[b.Office.Host], nil
	})
	if !settled(b) {
		s.notify(waitsForMachine, b.Office.Machine)
	}
	return leadOf(l, b)
}
