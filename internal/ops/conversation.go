package ops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/conversation"
)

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
