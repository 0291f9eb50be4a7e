package ops

import (
	"errors"
	"fmt"

	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// supervised reports whether a node runs the caller.
func (s *Session) supervised() bool { return s.Supervised != nil || conversation.Supervised() }

// insideAgent reports whether the caller is in a coding tool's shell, under any name.
func (s *Session) insideAgent() bool { return s.Conversation.ID != "" || conversation.Supervised() }

// isPerson reports whether nothing suggests that the caller is an agent.
func (s *Session) isPerson() bool {
	if s.ForPerson {
		return !s.supervised()
	}
	return !s.insideAgent() && !s.LocalFilesOnly && s.Supervised == nil && s.agentName() == ""
}

func errPersonOnly(what string) error {
	return fmt.Errorf("only a person may %s: run this in a terminal of your own, with no --as or $FLEET_AS", what)
}

// outsideAgent is for a verb about this machine, which a person may run under an agent's name.
func (s *Session) outsideAgent(what string) error {
	if s.insideAgent() {
		return fmt.Errorf("only a person may %s: run this in a terminal of your own", what)
	}
	return nil
}

// inPerson refuses even a client that a person has set up to speak for them.
func (s *Session) inPerson(what string) error {
	if !s.isPerson() || s.ForPerson {
		return errPersonOnly(what)
	}
	return nil
}

func (s *Session) ledgerInPerson(what string) (*ledger.Ledger, error) {
	if err := s.inPerson(what); err != nil {
		return nil, err
	}
	return s.Ledger()
}

// asPerson returns the ledger, for a verb that is a person's alone.
func (s *Session) asPerson(what string) (*ledger.Ledger, error) {
	if !s.isPerson() {
		return nil, errPersonOnly(what)
	}
	return s.Ledger()
}

func (s *Session) leads() bool { return s.Supervised != nil && s.Supervised.Role.Leads() }

// asLead returns who the caller is, if it is the fleet's lead now.
func (s *Session) asLead() (tasks.Author, *ledger.Ledger, error) {
	if !s.leads() {
		return tasks.Author{}, nil, errors.New("only the lead can do this")
	}
	l, err := s.Ledger()
	if err != nil {
		return tasks.Author{}, nil, err
	}
	office := lead.Office(l)
	if !office.Held() || office.Conversation() != s.Supervised.Conversation {
		return tasks.Author{}, nil, errors.New("you are no longer the lead: end your turn")
	}
	return tasks.Author{Name: state.Lead, MostOpen: orchestratorCap, Term: office.Term}, l, nil
}

// asKeeper returns who the caller is, if it may change the lead's lists: the lead
// itself, or a person.
func (s *Session) asKeeper(what string) (tasks.Author, *ledger.Ledger, error) {
	if s.leads() {
		return s.asLead()
	}
	l, err := s.asPerson(what)
	return tasks.Person(), l, err
}

// orchestratorCap is how many open tasks an orchestrator may have.
const orchestratorCap = 32

// asDirector returns who the caller is, if it may start and direct tasks: a
// person, or the fleet's orchestrator on its own machine.
func (s *Session) asDirector() (tasks.Author, *ledger.Ledger, error) {
	if s.leads() {
		return s.asLead()
	}
	if s.supervised() {
		return tasks.Author{}, nil, errors.New("a supervised agent cannot start, steer or stop others: call ask_lead")
	}
	l, err := s.Ledger()
	if err != nil {
		return tasks.Author{}, nil, err
	}
	if s.isPerson() {
		return tasks.Person(), l, nil
	}
	if s.agentName() == "" {
		return tasks.Author{}, nil, errors.New("an agent cannot act as the person: join with --orchestrator, or leave this to the person's own terminal")
	}
	agent, err := s.Agent()
	if err != nil {
		return tasks.Author{}, nil, err
	}
	cards, err := l.Fleet.Cards()
	card, _ := l.Fleet.Card(agent.Name())
	switch holder := l.Fleet.Orchestrator(cards); {
	case err != nil:
	case holder == "":
		err = fmt.Errorf("only a person or the orchestrator may direct tasks, and %s has no orchestrator", l.Fleet.Topic())
	case holder != agent.Name() || l.Count(state.TaskSubject(holder)) > 0 || lead.Office(l).Held():
		err = fmt.Errorf("only a person or the orchestrator may direct tasks, and %s is neither", agent.Name())
	case card.Machine != home.Machine():
		err = fmt.Errorf("%s is on %s, and may direct tasks only from there", holder, card.Machine)
	default:
		err = checkAppointed(agent)
	}
	return tasks.Author{Name: agent.Name(), MostOpen: orchestratorCap}, l, err
}
