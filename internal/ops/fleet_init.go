package ops

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/roster"
	"github.com/fleetfs/fleet/protocol"
)

// Initialised is the result of Init.
type Initialised struct {
	Topic   string `json:"topic"`
	Dir     string `json:"dir"`
	Created bool   `json:"created"`
}

// Init makes a fleet. A bare name is a topic under the root; anything else is
// a path.
func (s *Session) Init(topicOrPath string) (Initialised, error) {
	dir, err := s.initDir(topicOrPath)
	if err != nil {
		return Initialised{}, err
	}
	const separator = string(filepath.Separator)
	if root, err := home.Root(); err == nil && home.SamePlace(dir, root) {
		return Initialised{}, fmt.Errorf("%s is the root, which holds one fleet for each topic: run `fleet init TOPIC`", root)
	} else if err == nil && strings.HasPrefix(root, strings.TrimSuffix(dir, separator)+separator) {
		return Initialised{}, fmt.Errorf("%s holds the root, %s, so it cannot be a fleet: run `fleet init TOPIC`", dir, root)
	}
	created := !fleetfs.IsFleet(dir)
	fleet, err := fleetfs.Init(dir, s.notifyProblem)
	if err != nil {
		return Initialised{}, err
	}
	s.noteGuests(fleet)
	return Initialised{Topic: fleet.Topic(), Dir: fleet.Dir(), Created: created}, fleet.Close()
}

// noteGuests is for a bridge that was deleted and is made again: it is still shared.
func (s *Session) noteGuests(fleet *fleetfs.Fleet) {
	dir, _ := home.Dir()
	root, _ := home.Root()
	known, err := roster.Load(dir)
	if err != nil || !home.SamePlace(filepath.Dir(fleet.Dir()), root) {
		return
	}
	if guest := known.GuestOf(fleet.Topic()); guest != nil {
		s.notify("%s is shared with the guest %s: for a private fleet take another topic, or run `fleet machines remove %s`", fleet.Topic(), guest.Name, roster.Short(guest.Device))
	}
}

func (s *Session) initDir(topicOrPath string) (string, error) {
	if dir := cmp.Or(s.Dir, os.Getenv("FLEET_DIR")); topicOrPath == "" && dir != "" {
		return home.Abs(dir)
	}
	if topicOrPath == "" && s.Topic == "" {
		return "", errors.New("name the fleet: `fleet init TOPIC`, or a path")
	}
	if strings.ContainsAny(topicOrPath, "/"+string(filepath.Separator)) || topicOrPath == "." || topicOrPath == "~" {
		return home.Abs(topicOrPath)
	}
	topic := cmp.Or(topicOrPath, s.Topic)
	root, err := home.Root()
	return filepath.Join(root, topic), cmp.Or(protocol.CheckTopic(topic), err)
}

// FleetSummary is one row of Fleets.
type FleetSummary struct {
	Topic        string `json:"topic"`
	Dir          string `json:"dir"`
	Agents       int    `json:"agents"`
	Orchestrator string `json:"orchestrator"`
}

// Fleets lists the fleets under the root.
func (s *Session) Fleets() ([]FleetSummary, error) {
	summaries := []FleetSummary{}
	fleets, err := s.openAll()
	for _, fleet := range fleets {
		cards, err := fleet.Cards()
		if err != nil {
			s.notify("%s: %v", fleet.Dir(), err)
		}
		summaries = append(summaries, FleetSummary{fleet.Topic(), fleet.Dir(), len(cards), fleet.Orchestrator(cards)})
	}
	return summaries, err
}

// Busiest returns the first of the fleets with the most agents, for a view to
// open on when none was named. Of no fleets, it is the zero value.
func Busiest(fleets []FleetSummary) (busiest FleetSummary) {
	for i, fleet := range fleets {
		if i == 0 || fleet.Agents > busiest.Agents {
			busiest = fleet
		}
	}
	return busiest
}

// Topics names the fleets under the root, and reads none of them.
func Topics() []string {
	root, _ := home.Root()
	topics, _ := fleetfs.Topics(root) // a root that cannot be read has none
	return topics
}
