package conversation

import (
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/protocol"
)

// A Member is a conversation under one name in one fleet. Most conversations
// are one member; an orchestrator in a bridge fleet too is two.
type Member struct {
	Agent *fleetfs.Agent
	Tie   Tie
	Card  protocol.Card
}

// Members finds every name that c has joined under, in any fleet. The fleets
// that it returns stay open.
func (c Conversation) Members() []Member {
	if c.ID == "" {
		return nil
	}
	return everywhere(func(tie Tie) bool { return tie.Is(c) })
}

// MembersOf finds every name that c has joined one fleet under.
func (c Conversation) MembersOf(fleet *fleetfs.Fleet) []Member {
	if c.ID == "" {
		return nil
	}
	return within(fleet, func(tie Tie) bool { return tie.Is(c) })
}

// Settled is Members for the middle of a turn, when the id alone is almost
// always enough, and looking at processes would be a tenth of a hook's time.
// It returns false if the id was not enough.
func Settled(id string) (members []Member, ok bool) {
	ok = true
	members = everywhere(func(tie Tie) bool {
		ok = ok && (tie.Ended || !tie.Loose) && (tie.ID != id || tie.Process.PID != 0)
		return ok && tie.ID == id
	})
	return members, ok
}

func everywhere(matches func(Tie) bool) (members []Member) {
	for _, dir := range fleetDirs() {
		fleet, err := fleetfs.Open(dir)
		if err != nil {
			continue
		}
		found := within(fleet, matches)
		members = append(members, found...)
		if len(found) == 0 {
			_ = fleet.Close()
		}
	}
	return members
}

func within(fleet *fleetfs.Fleet, matches func(Tie) bool) (members []Member) {
	if Supervised() {
		return nil
	}
	for _, tie := range ties(fleet).Read() {
		if !matches(tie) {
			continue
		}
		if agent, err := fleet.Agent(tie.Name); err == nil {
			card, _ := fleet.Card(tie.Name)
			members = append(members, Member{agent, tie, card})
		}
	}
	return members
}

// Close releases the fleets that Members left open.
func Close(members []Member) {
	for _, member := range members {
		_ = member.Agent.Fleet().Close()
	}
}

// Active returns the members that a command with no --as may act as. A name
// that has signed off counts only when there is no other.
func Active(members []Member) []Member {
	members = slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return m.Tie.Ended || m.Moved() })
	if present := slices.DeleteFunc(slices.Clone(members), Member.SignedOff); len(present) > 0 {
		return present
	}
	return members
}

// Lost reports whether c, having joined the fleet in dir, no longer has the name.
func (c Conversation) Lost(dir, name string) bool {
	fleet, err := fleetfs.Open(dir)
	if err != nil {
		return false
	}
	defer fleet.Close()
	tie := TieOf(fleet, name)
	return c.ID != "" && !Supervised() && (tie.Ended || !tie.Is(c))
}

// Moved reports whether the name has since joined from another machine.
func (m Member) Moved() bool { return m.Card.Machine != "" && m.Card.Machine != m.Tie.Machine }

// SignedOff reports whether the agent has itself said that it is offline.
func (m Member) SignedOff() bool { return m.Card.Status == protocol.Offline && !m.Tie.Ended }
