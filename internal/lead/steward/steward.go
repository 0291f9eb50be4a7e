// Package steward is the service of a node that attends on the leads which run
// there. It carries out what package lead decides: the runner hosts the lead's
// conversation, and the steward says when that gets a turn, and with what.
package steward

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// A Steward attends on this machine's leads, in every fleet.
type Steward struct {
	hub          *ledger.Hub
	home, device string
	awaited      func(topic, dir string) int
	log          *slog.Logger
}

// New returns the steward of the machine with a home and a device id. awaited
// counts the files that sync is still to bring to a directory of a fleet.
func New(hub *ledger.Hub, homeDir, device string, awaited func(topic, dir string) int, log *slog.Logger) *Steward {
	return &Steward{hub, homeDir, device, awaited, log}
}

func (*Steward) String() string { return "steward" }

// Serve gives each fleet that has ever had a lead an attendant, until ctx ends.
func (s *Steward) Serve(ctx context.Context) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	changes := s.hub.Subscribe(state.Lead)
	defer changes.Close()
	attended := map[*ledger.Ledger]bool{}
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-changes.Ready:
		}
		present := s.hub.Ledgers()
		maps.DeleteFunc(attended, func(l *ledger.Ledger, _ bool) bool { return !slices.Contains(present, l) })
		for _, change := range changes.Take() {
			if l := change.Ledger; change.Subject == state.Lead && !attended[l] {
				attended[l] = true
				serving.Go(func() {
					defer cancelOnPanic(cancel)
					newAttendant(s, l).serve(ctx)
				})
			}
		}
	}
}

// cancelOnPanic turns a panic into the failure of the service, which is restarted.
func cancelOnPanic(cancel context.CancelCauseFunc) {
	if problem := recover(); problem != nil {
		cancel(fmt.Errorf("%v\n%s", problem, debug.Stack()))
	}
}
