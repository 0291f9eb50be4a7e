package ops

import (
	"fmt"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/ledger"
)

// A Session is one caller's use of the verbs. It finds the fleet and the agent
// when a verb first needs them, and never guesses either.
type Session struct {
	Dir   string // the fleet's path, else $FLEET_DIR
	Topic string // else the fleet's topic under the root
	As    string // the agent, else $FLEET_AS
	// Conversation stands in for the fleet and the agent, once it has joined.
	Conversation conversation.Conversation
	// LocalFilesOnly keeps attachments inside the working directory, for a
	// caller whose tool asks no one before it runs a verb.
	LocalFilesOnly bool
	// Supervised is set when a node serves an agent that it runs.
	Supervised *Supervised
	// ForPerson is set for an MCP client that a person has set up to speak for them.
	ForPerson bool
	// Notify receives what the caller should know that is not a result.
	Notify func(text string)

	confirmed   string // the proposal that an operator carries out
	topicChosen bool
	joining     bool
	members     *[]conversation.Member

	fleet  *fleetfs.Fleet
	ledger *ledger.Ledger
	agent  *fleetfs.Agent
	opened []*fleetfs.Fleet
	others map[string]*Session // by directory, for a verb that reads every fleet
	shown  []fleetfs.Mail
	boards boards
}

// Close releases the fleets that the session opened.
func (s *Session) Close() {
	for _, fleet := range s.opened {
		_ = fleet.Close()
	}
	if s.members != nil {
		conversation.Close(*s.members)
	}
}

// ConfirmShown is called once a result has reached the caller. Only then does
// the mail in it count as seen.
func (s *Session) ConfirmShown() {
	if len(s.shown) > 0 && s.agent != nil {
		if err := s.agent.MarkSeen(s.shown); err != nil {
			s.notify("could not note this mail as seen, so `done --all` will leave it: %v", err)
		}
	}
	s.shown = nil
}

func (s *Session) notify(format string, args ...any) {
	if s.Notify != nil {
		s.Notify(fmt.Sprintf(format, args...))
	}
}

func (s *Session) notifyProblem(problem fleetfs.Problem) { s.notify("%s", problem) }
