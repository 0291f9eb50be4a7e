package ops

import (
	"errors"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/wake"
	"github.com/fleetfs/fleet/protocol"
)

// JoinInput describes the agent that joins.
type JoinInput struct {
	Role         string `json:"role,omitempty"`
	Tool         string `json:"tool,omitempty"`
	Orchestrator bool   `json:"orchestrator,omitempty"`
	Force        bool   `json:"force,omitempty"`
	// Resign gives up the orchestrator's role.
	Resign bool `json:"-"`
}

// Joined is the result of Join.
type Joined struct {
	protocol.Card
	Fleet  string `json:"fleet"`
	Unread int    `json:"unread"`
}

// Join gives the caller a card and an inbox. With no name, it is named for its
// role and its machine.
func (s *Session) Join(in JoinInput) (Joined, error) {
	s.joining = true // having joined one fleet says nothing of which comes next
	fleet, err := s.Fleet()
	if err != nil {
		return Joined{}, err
	}
	if in.Orchestrator {
		if err := checkNoGuest(fleet); err != nil {
			return Joined{}, err
		}
	}
	name := s.agentName()
	if name == "" || s.givenName() == "" && in.Role != "" {
		if name, err = defaultName(in, home.Machine()); err != nil {
			return Joined{}, err
		}
	}
	s.agent, err = s.Conversation.Join(fleet, fleetfs.JoinRequest{
		Name: name, Role: in.Role, Tool: in.Tool, Machine: home.Machine(), Orchestrator: in.Orchestrator,
		Resign: in.Resign, Force: in.Force,
	})
	if err != nil {
		return Joined{}, err
	}
	if in.Orchestrator {
		appoint(s.agent)
	} else if in.Resign {
		dismiss(s.agent)
	}
	wake.Revive(s.agent)
	card, err := fleet.Card(name)
	return Joined{Card: card, Fleet: fleet.Topic(), Unread: len(fleet.Unread(name))}, err
}

// defaultName shortens the role rather than the machine, which is what tells
// two agents of one role apart.
func defaultName(in JoinInput, machine string) (string, error) {
	const longest, longestMachine = 40, 20
	role := protocol.Slug(in.Role)
	if role == "" && in.Orchestrator {
		role = "orch"
	}
	if role == "" {
		return "", errors.New("give a name with --as NAME, or a --role to make one from")
	}
	host, _, _ := strings.Cut(machine, ".")
	host = protocol.Slug(host)
	host = host[:min(len(host), longestMachine)]
	return protocol.Slug(role[:min(len(role), longest-1-len(host))] + "-" + host), nil
}

// StatusInput says what the agent is doing.
type StatusInput struct {
	Status protocol.Status `json:"status"`
	Task   string          `json:"task,omitempty"`
	Key    string          `json:"key,omitempty"`
}

// Status updates the caller's card.
func (s *Session) Status(in StatusInput) (protocol.Card, error) {
	if err := errors.Join(in.Status.Check(), protocol.CheckText("task", in.Task, protocol.MaxLine)); err != nil {
		return protocol.Card{}, err
	}
	agent, err := s.Agent()
	if err != nil {
		return protocol.Card{}, err
	}
	return fleetfs.Once(s.fleet, agent.Name(), "status", in.Key, func() (protocol.Card, error) {
		return agent.SetStatus(in.Status, in.Task)
	})
}
