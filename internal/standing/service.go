package standing

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/schedule"
	"github.com/fleetfs/fleet/internal/state"
)

// A Service is the part of a node that fires its agents' schedules, and takes
// each agent's runs through the runner, one at a time.
type Service struct {
	hub       *ledger.Hub
	device    string
	postOffer func()
	log       *slog.Logger
}

// NewService returns the service of the machine with a device id. postOffer has
// the runner post its offer soon.
func NewService(hub *ledger.Hub, device string, postOffer func(), log *slog.Logger) *Service {
	return &Service{hub, device, postOffer, log}
}

func (*Service) String() string { return "standing" }

// Serve runs until ctx ends.
func (s *Service) Serve(ctx context.Context) error {
	changes, indexes := s.hub.Subscribe(state.StandingPrefix, state.RunPrefix, state.TaskSubject(taskPrefix)), Indexes{}
	defer changes.Close()
	return schedule.Loop(ctx, changes.Ready, func(now time.Time) (wake time.Time) {
		taken := changes.Take()
		indexes.Apply(taken, s.hub.Ledgers(), s.device)
		for _, change := range taken {
			if name, ok := strings.CutPrefix(change.Subject, state.StandingPrefix); ok {
				s.warn(change.Ledger, erase(change.Ledger, name))
				s.postOffer()
			} else if strings.HasPrefix(change.Subject, state.TaskPrefix) && change.Ledger.Count(change.Subject) > 0 {
				s.warn(change.Ledger, cleanStopped(change.Ledger, state.TaskName(change.Subject), s.device))
			}
		}
		settings, err := home.Load()
		if err != nil { // it is being edited, and may hold a budget
			return now.Add(time.Second)
		}
		for _, index := range indexes {
			wake = schedule.Sooner(wake, s.look(index, settings, now))
		}
		if len(taken) > 0 {
			pace.Sleep(ctx, gather)
		}
		return wake
	})
}

// gather lets a burst of events be looked at together.
const gather = 10 * time.Millisecond

// look does what is due in one fleet, and returns when to look again.
func (s *Service) look(x *Index, settings home.Settings, now time.Time) (wake time.Time) {
	byName := map[string][]*state.Run{}
	for _, run := range x.Runs {
		byName[run.Name] = append(byName[run.Name], run)
	}
	var old []string
	for name, runs := range byName {
		slices.SortFunc(runs, byAge)
		h := host{x.Ledger, x.Agents[name], settings, now}
		again, err := h.advance(runs)
		s.warn(x.Ledger, err)
		wake = schedule.Sooner(wake, again)
		for _, run := range runs[:max(0, len(runs)-keptInView)] {
			if run.Settled() || run.End != nil && h.gone(run) {
				old = append(old, state.RunPrefix+run.ID)
			}
		}
	}
	for name, agent := range x.Agents {
		slots, next := Due(agent, byName[name], settings, now)
		for _, slot := range slots {
			_, err := x.Ledger.Write(Calling(agent, state.ByNode, slot.ID, slot.Call))
			s.warn(x.Ledger, err)
		}
		wake = schedule.Sooner(wake, next)
	}
	if len(old) >= packAt {
		s.warn(x.Ledger, x.Ledger.Archive(old...))
	}
	return wake
}

// Each agent's latest runs stay in view, and the others are archived in batches.
const (
	keptInView = 2
	packAt     = 20
)

func (s *Service) warn(l *ledger.Ledger, err error) {
	if err != nil {
		s.log.Warn("cannot run a standing agent", "fleet", l.Fleet.Topic(), "error", err)
	}
}
