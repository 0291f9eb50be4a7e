// Package notify is the service of a node that tells the person at this machine
// when something waits on them, once for each thing.
package notify

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/durable"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/schedule"
)

const (
	// settle lets a burst of records arrive, and auto-pilot have its say.
	settle     = 500 * time.Millisecond
	retryEvery = 30 * time.Second
	// mostAtOnce is the number above which one notification stands for all.
	mostAtOnce = 3
)

// A Service notifies of the needs of every fleet.
type Service struct {
	hub     *ledger.Hub
	file    string // lists what it has notified of
	log     *slog.Logger
	readers map[*ledger.Ledger]*lead.Reader
}

// New returns the service of the machine with a home.
func New(hub *ledger.Hub, homeDir string, log *slog.Logger) *Service {
	return &Service{hub: hub, file: filepath.Join(homeDir, "node", "notified.json"), log: log}
}

func (*Service) String() string { return "notifications" }

// Serve notifies until ctx ends.
func (s *Service) Serve(ctx context.Context) error {
	changes := s.hub.Subscribe("")
	defer changes.Close()
	var again <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changes.Ready:
		case <-again:
		}
		if !pace.Sleep(ctx, settle) {
			return ctx.Err()
		}
		changes.Take()
		again = nil
		if s.look(ctx, time.Now()) {
			again = time.After(retryEvery)
		}
	}
}

// look notifies of what is new, and reports whether something was held back.
func (s *Service) look(ctx context.Context, now time.Time) (held bool) {
	settings, err := home.Load()
	if err != nil {
		return true
	}
	var notified, waiting []string
	_ = durable.ReadJSON(s.file, &notified) // at worst it notifies again
	var fresh []note
	for _, n := range s.notes() {
		waiting = append(waiting, n.id)
		if !slices.Contains(notified, n.id) {
			fresh = append(fresh, n)
		}
	}
	if len(fresh) == 0 {
		return false
	}
	zone, _ := schedule.Zone(settings.Get(home.TimeZone)) // both were checked when they were loaded
	if quiet, _ := home.ParseHours(settings.Get(home.NotifyQuiet)); quiet.Hold(now.In(zone)) {
		return true
	}
	if len(fresh) > mostAtOnce {
		fresh = []note{{title: "fleet", text: fmt.Sprintf("%d things wait on you: see `fleet needs`", len(fresh))}}
	}
	for _, n := range fresh {
		if err := show(ctx, settings, n); err != nil && settings.Get(home.NotifyCommand) != "" {
			s.log.Warn("the notification command failed", "error", err)
		}
	}
	if err := durable.WriteJSON(s.file, waiting); err != nil {
		s.log.Warn("cannot note what was notified", "error", err)
	}
	return false
}

type note struct{ id, fleet, title, text string }

func (s *Service) notes() (notes []note) {
	readers := map[*ledger.Ledger]*lead.Reader{}
	for _, l := range s.hub.Ledgers() {
		readers[l] = s.readers[l]
		if readers[l] == nil {
			readers[l] = &lead.Reader{}
		}
		for _, wait := range readers[l].Read(l).AllWaits() {
			if topic := l.Fleet.Topic(); !wait.Piloted {
				notes = append(notes, note{wait.ID, topic, fmt.Sprintf("%s: %s from %s", topic, wait.Kind, wait.Task), wait.Brief})
			}
		}
	}
	s.readers = readers
	return notes
}
