// Package ops holds every verb once: typed input, a role check, a typed result.
// The command line and the MCP server are thin adapters over it.
package ops

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/conversation"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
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

// Fleet returns the fleet that the caller means.
func (s *Session) Fleet() (*fleetfs.Fleet, error) {
	if s.fleet == nil {
		dir, err := s.locate()
		if err != nil {
			return nil, err
		}
		if s.fleet, err = s.open(dir); err != nil {
			return nil, err
		}
	}
	return s.fleet, nil
}

// workFleet is Fleet for a verb about signed records. A fleet that a guest shares
// holds none, so it is no candidate.
func (s *Session) workFleet() (*fleetfs.Fleet, error) {
	fleet, err := s.Fleet()
	if !errors.Is(err, errNoFleetChosen) {
		return fleet, err
	}
	root, _ := home.Root()
	topics, _ := fleetfs.Topics(root)
	if topics = slices.DeleteFunc(topics, sharedWithGuest()); len(topics) == 1 {
		s.fleet, err = s.open(filepath.Join(root, topics[0]))
	}
	return s.fleet, err
}

func (s *Session) open(dir string) (*fleetfs.Fleet, error) {
	fleet, err := fleetfs.Open(dir)
	if err != nil {
		return nil, err
	}
	fleet.OnProblem = s.notifyProblem
	fleet.Reword = func(id string, values map[string]string) string { return prompts.For(fleet).Render(id, values) }
	s.opened = append(s.opened, fleet)
	return fleet, nil
}

// ChooseTopic points the session at a fleet by its topic, even if a path was
// given for another.
func (s *Session) ChooseTopic(topic string) {
	if dir := cmp.Or(s.Dir, os.Getenv("FLEET_DIR")); dir == "" || filepath.Base(dir) != topic {
		s.Dir, s.Topic, s.topicChosen = "", topic, true
	}
}

// errNoFleetChosen is wrapped when nothing says which fleet is meant.
var errNoFleetChosen = errors.New("no fleet is chosen")

func (s *Session) locate() (string, error) {
	if dir := cmp.Or(s.Dir, os.Getenv("FLEET_DIR")); dir != "" && !s.topicChosen {
		if s.Topic != "" && s.Topic != filepath.Base(dir) {
			s.notify("using %s: --dir and $FLEET_DIR come before --fleet", dir)
		}
		return home.Abs(dir)
	}
	root, rootErr := home.Root()
	if s.Topic != "" {
		if err := cmp.Or(rootErr, protocol.CheckTopic(s.Topic)); err != nil {
			return "", err
		}
		if dir := filepath.Join(root, s.Topic); fleetfs.IsFleet(dir) {
			return dir, nil
		}
		topics, _ := fleetfs.Topics(root)
		return "", fmt.Errorf("no fleet %s under %s: %s", s.Topic, root, suggest.Among(s.Topic, topics))
	}
	if here, err := os.Getwd(); err == nil {
		if dir, ok := fleetfs.Enclosing(here); ok {
			return dir, nil
		}
	}
	topics, err := fleetfs.Topics(root)
	if dir, ok := s.tiedFleet(); ok && (!s.joining || len(topics) == 0) {
		return dir, nil
	}
	switch err = cmp.Or(rootErr, err); {
	case err != nil:
		return "", err
	case len(topics) == 0:
		return "", fmt.Errorf("%w, and %s holds none: create one with `fleet init TOPIC`, or give --dir", errNoFleetChosen, root)
	case len(topics) > 1:
		return "", fmt.Errorf("%w: give --fleet with one of %s, or set $FLEET_DIR", errNoFleetChosen, strings.Join(topics, ", "))
	}
	return filepath.Join(root, topics[0]), nil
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

// list keeps an empty result an array in JSON.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
