package ops

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/protocol"
)

var errNoAgent = errors.New("say who you are: join first, or run fleet with --as NAME or $FLEET_AS")

// Agent returns the agent that the caller acts as, after checking it in.
func (s *Session) Agent() (*fleetfs.Agent, error) {
	if s.agent != nil {
		return s.agent, nil
	}
	fleet, err := s.Fleet()
	if err != nil {
		return nil, err
	}
	name := s.agentName()
	if name == "" {
		return nil, cmp.Or(s.whyNameless(), errNoAgent)
	}
	if err := protocol.CheckName(name); err != nil {
		return nil, err
	}
	if err := s.Conversation.MayActAs(fleet, name); err != nil {
		return nil, err
	}
	if s.agent, err = fleet.Agent(name); err != nil {
		return nil, fmt.Errorf("%w (a new agent first runs `fleet join --as %s`)", err, name)
	}
	s.checkIn(s.agent)
	return s.agent, nil
}

// checkIn does not fail a verb that only reads.
func (s *Session) checkIn(agent *fleetfs.Agent) {
	if err := agent.CheckIn(); err != nil {
		s.notify("could not refresh the card of %s: %v", agent.Name(), err)
	}
	s.concede(agent.Fleet(), agent.Name())
}

// reader returns the fleet and, for a verb that anyone may run, the name of the
// agent if one was given.
func (s *Session) reader() (*fleetfs.Fleet, string, error) {
	fleet, err := s.Fleet()
	if err != nil || s.agentName() == "" {
		return fleet, "", cmp.Or(err, s.whyNameless())
	}
	agent, err := s.Agent()
	if err != nil {
		return nil, "", err
	}
	return fleet, agent.Name(), nil
}

// agentName returns the name that the caller acts under, or "".
func (s *Session) agentName() string {
	if name := s.givenName(); name != "" {
		return name
	}
	if names := s.tiedNames(); len(names) == 1 {
		return names[0]
	}
	return ""
}

func (s *Session) givenName() string { return cmp.Or(s.As, os.Getenv("FLEET_AS")) }

// memberships returns the names that the caller's conversation has, in any fleet.
func (s *Session) memberships() []conversation.Member {
	if s.members == nil {
		s.members = new(s.Conversation.Members())
	}
	return conversation.Active(*s.members)
}

// tiedFleet returns the fleet that the caller's conversation has joined, under
// the name given if there is one, unless it has joined none or several.
func (s *Session) tiedFleet() (string, bool) {
	var dirs []string
	for _, member := range s.memberships() {
		if name := s.givenName(); name == "" || name == member.Tie.Name {
			dirs = append(dirs, member.Agent.Fleet().Dir())
		}
	}
	if dirs = slices.Compact(dirs); len(dirs) != 1 {
		return "", false
	}
	return dirs[0], true
}

// tiedNames returns the names that the caller's conversation has in the chosen
// fleet, or in all of them before one is chosen.
func (s *Session) tiedNames() (names []string) {
	var members []conversation.Member
	if s.fleet != nil {
		members = conversation.Active(s.Conversation.MembersOf(s.fleet))
	} else {
		members = s.memberships()
	}
	for _, member := range members {
		names = append(names, member.Tie.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// whyNameless returns why the caller has no name, if that is a fault even for a
// verb that needs none.
func (s *Session) whyNameless() error {
	if names := s.tiedNames(); len(names) > 1 {
		return fmt.Errorf("this conversation has joined as %s: say which you are with --as NAME", strings.Join(names, " and "))
	}
	return nil
}
