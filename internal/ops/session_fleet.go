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
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/internal/suggest"
	"github.com/fleetfs/fleet/protocol"
)

// errNoFleetChosen is wrapped when nothing says which fleet is meant.
var errNoFleetChosen = errors.New("no fleet is chosen")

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

// openAll returns the fleets under the root, opening those that are new to the
// session.
func (s *Session) openAll() (fleets []*fleetfs.Fleet, err error) {
	root, err := home.Root()
	if err != nil {
		return nil, err
	}
	topics, err := fleetfs.Topics(root)
	known := map[string]*fleetfs.Fleet{}
	for _, fleet := range s.opened {
		known[fleet.Dir()] = fleet
	}
	for _, topic := range topics {
		dir := filepath.Join(root, topic)
		if known[dir] != nil {
			fleets = append(fleets, known[dir])
		} else if fleet, err := s.open(dir); err == nil {
			fleets = append(fleets, fleet)
		} else {
			s.notify("%v", err)
		}
	}
	return fleets, err
}

// ChooseTopic points the session at a fleet by its topic, even if a path was
// given for another.
func (s *Session) ChooseTopic(topic string) {
	if dir := cmp.Or(s.Dir, os.Getenv("FLEET_DIR")); dir == "" || filepath.Base(dir) != topic {
		s.Dir, s.Topic, s.topicChosen = "", topic, true
	}
}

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
		return "", fmt.Errorf("no fleet %s under %s: %s", s.Topic, root, suggest.Among(s.Topic, Topics()))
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
	err = cmp.Or(rootErr, err)
	switch {
	case err != nil:
		return "", err
	case len(topics) == 0:
		return "", fmt.Errorf("%w, and %s holds none: create one with `fleet init TOPIC`, or give --dir", errNoFleetChosen, root)
	case len(topics) > 1:
		return "", fmt.Errorf("%w: give --fleet with one of %s, or set $FLEET_DIR", errNoFleetChosen, strings.Join(topics, ", "))
	}
	return filepath.Join(root, topics[0]), nil
}

// workFleet is Fleet for a verb about signed records. A fleet that a guest shares
// holds none, so it is no candidate.
func (s *Session) workFleet() (*fleetfs.Fleet, error) {
	fleet, err := s.Fleet()
	if !errors.Is(err, errNoFleetChosen) {
		return fleet, err
	}
	machines := control.NodeStatus().Machines
	topics := slices.DeleteFunc(Topics(), func(topic string) bool {
		return slices.ContainsFunc(machines, func(m control.Machine) bool { return m.Kind == roster.Guest && slices.Contains(m.Fleets, topic) })
	})
	if root, _ := home.Root(); len(topics) == 1 {
		s.fleet, err = s.open(filepath.Join(root, topics[0]))
	}
	return s.fleet, err
}

// Ledger returns the fleet's signed records.
func (s *Session) Ledger() (*ledger.Ledger, error) {
	if s.ledger == nil {
		fleet, err := s.workFleet()
		dir, homeErr := home.Dir()
		if err = cmp.Or(err, homeErr); err != nil {
			return nil, err
		}
		if s.ledger, err = ledger.Open(fleet, dir); err != nil {
			return nil, err
		}
	}
	return s.ledger, nil
}

// reopenLedger is for after a node's first start, which makes the machine's key.
func (s *Session) reopenLedger() (*ledger.Ledger, error) {
	s.ledger = nil
	return s.Ledger()
}

// isUnder reports whether a fleet is the one that a root holds for its topic.
func isUnder(root string, fleet *fleetfs.Fleet) bool {
	return home.SamePlace(fleet.Dir(), filepath.Join(root, fleet.Topic()))
}
