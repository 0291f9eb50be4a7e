package refresh

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/schedule"
	"github.com/fleetfs/fleet/internal/state"
)

// apart is the time between the nightly refreshes of one machine.
const apart = time.Minute

// Nightly returns the job of a fleet's nightly refresh, unless that is off or
// the fleet has never had a lead. place is the fleet's among those of its host.
func Nightly(l *ledger.Ledger, settings home.Settings, place int) (job schedule.Job, on bool) {
	cron, off := schedule.Daily(settings.Get(home.MemoryRefresh), settings.Get(home.TimeZone))
	job = schedule.Job{Cron: cron, Delay: time.Duration(place) * apart, GiveUp: 3 * time.Hour}
	host := lead.Office(l).Host
	for _, r := range All(l) {
		job.Running = job.Running || r.End == nil && r.Host == host
		if r.Slot.Time().After(job.Last) {
			job.Last = r.Slot.Time()
		}
	}
	return job, off == nil && host != ""
}

// A Service is the part of a node that starts the refreshes that it hosts, and
// sees them to their end.
type Service struct {
	hub    *ledger.Hub
	device string
	log    *slog.Logger
	// skipped holds, for each fleet, the last slot at which nothing had been said.
	skipped map[string]time.Time
	begun   time.Time // when a nightly one last did
}

// NewService returns the service of the machine with a device id.
func NewService(hub *ledger.Hub, device string, log *slog.Logger) *Service {
	return &Service{hub: hub, device: device, log: log, skipped: map[string]time.Time{}}
}

func (*Service) String() string { return "refresh" }

// Serve runs until ctx ends.
func (s *Service) Serve(ctx context.Context) error {
	changes := s.hub.Subscribe(state.RefreshSubject, state.TaskSubject(TaskName("")))
	defer changes.Close()
	return schedule.Loop(ctx, changes.Ready, func(now time.Time) time.Time {
		changes.Take()
		settings, err := home.Load()
		if err != nil { // it is being edited, and may say that the refresh is off
			settings = home.Settings{home.MemoryRefresh.Key: "off"}
		}
		return s.look(s.hub.Ledgers(), settings, now)
	})
}

// look does what is due, and returns when to look again.
func (s *Service) look(ledgers []*ledger.Ledger, settings home.Settings, now time.Time) (wake time.Time) {
	slices.SortFunc(ledgers, func(a, b *ledger.Ledger) int { return cmp.Compare(a.Fleet.Topic(), b.Fleet.Topic()) })
	place := 0
	for _, l := range ledgers {
		for _, r := range All(l) {
			if r.End == nil && r.Host == s.device {
				s.warn(l, advance(l, r, now))
			}
		}
		if job, on := Nightly(l, settings, place); on && lead.Office(l).Host == s.device {
			place++
			wake = schedule.Sooner(wake, s.beginIfDue(l, job, now))
		}
	}
	return wake
}

func (s *Service) beginIfDue(l *ledger.Ledger, job schedule.Job, now time.Time) (next time.Time) {
	slot, next := job.Due(now)
	if !slot.After(s.skipped[l.Fleet.Topic()]) {
		return next
	}
	// After downtime all fleets are due at once.
	if now.Sub(s.begun).Abs() < apart {
		return s.begun.Add(apart)
	}
	if _, err := Begin(l, slot, ""); errors.Is(err, ErrNothingSaid) {
		s.skipped[l.Fleet.Topic()] = slot
	} else {
		s.begun = now
		s.warn(l, err)
	}
	return next
}

func (s *Service) warn(l *ledger.Ledger, err error) {
	if err != nil {
		s.log.Warn("cannot refresh memory", "fleet", l.Fleet.Topic(), "error", err)
	}
}
