// Package station is the node's part in merge trains. It runs those that this
// machine hosts, boards the branches of its own writers, and brings them what
// the trains found.
package station

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
)

// A Station is a service of the node.
type Station struct {
	hub          *ledger.Hub
	home, device string
	log          *slog.Logger

	lines map[lineKey]*line
	// failed holds what to try again, with the error that was logged for it.
	failed map[ledger.Change]string
}

// New returns the station of a machine.
func New(hub *ledger.Hub, home, device string, log *slog.Logger) *Station {
	return &Station{hub: hub, home: home, device: device, log: log}
}

func (*Station) String() string { return "train" }

// Serve follows the ledgers until ctx ends.
func (s *Station) Serve(ctx context.Context) error {
	const retryEvery = 5 * time.Second
	s.lines, s.failed = map[lineKey]*line{}, map[ledger.Change]string{}
	defer s.closeLines(func(lineKey, *line) bool { return true })
	changes := s.hub.Subscribe(state.TaskPrefix, state.TrainPrefix, state.HostPrefix)
	defer changes.Close()
	ticker := time.NewTicker(retryEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changes.Ready:
			for _, change := range changes.Take() {
				s.note(change, s.attend(ctx, change))
			}
		case <-ticker.C:
			s.assign(ctx)
			present := s.hub.Ledgers()
			maps.DeleteFunc(s.failed, func(c ledger.Change, _ string) bool { return !slices.Contains(present, c.Ledger) })
			for change := range maps.Clone(s.failed) {
				s.note(change, s.attend(ctx, change))
			}
		}
	}
}

func (s *Station) attend(ctx context.Context, change ledger.Change) (err error) {
	l, subject := change.Ledger, change.Subject
	var task *state.Task
	switch {
	case strings.HasPrefix(subject, state.HostPrefix):
		s.assign(ctx)
		s.wake(l)
	case strings.HasPrefix(subject, state.TaskPrefix) && l.Count(subject) > 0:
		if task = l.Task(state.TaskName(subject)); task != nil && task.Inspects() {
			s.wake(l)
			return s.dismiss(ctx, l, task)
		}
	case strings.HasPrefix(subject, state.TrainPrefix) && l.Count(subject) > 0:
		s.assign(ctx) // the repository may have just been added again
		s.wake(l)
		branch := state.BranchOf(l.About(subject))
		if branch == nil {
			return nil
		}
		for _, inspection := range branch.Inspections {
			if l.Count(state.TaskSubject(inspection.Reviewer())) > 0 {
				err = errors.Join(err, s.dismiss(ctx, l, l.Task(inspection.Reviewer())))
			}
		}
		if name := branch.Latest().Task; name != "" {
			task = l.Task(name)
		}
	}
	if task != nil && task.Spawn.Host == s.device && task.Branch != "" {
		err = errors.Join(err, s.tendWriter(l, task))
	}
	return err
}

func (s *Station) note(change ledger.Change, err error) {
	if err == nil {
		delete(s.failed, change)
	} else if s.failed[change] != err.Error() {
		s.failed[change] = err.Error()
		s.log.Warn("will try again", "fleet", change.Ledger.Fleet.Topic(), "about", change.Subject, "error", err)
	}
}
