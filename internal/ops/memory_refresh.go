package ops

import (
	"context"
	"errors"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/refresh"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// A Refreshed is how a refresh of memory ended.
type Refreshed struct {
	// ID is also the batch of its changes. It is "" if there was nothing to read.
	ID      string          `json:"id"`
	Task    string          `json:"task"`
	Line    string          `json:"line"`
	Failure string          `json:"failure,omitempty"`
	Changes []memory.Change `json:"changes"`
}

// RefreshMemory is for a person. It waits for the run, which goes on if ctx ends.
func (s *Session) RefreshMemory(ctx context.Context, key string) (Refreshed, error) {
	l, err := s.layerToEdit(ctx, true)
	if err != nil {
		return Refreshed{}, err
	}
	run, err := refresh.Begin(l, time.Time{}, key)
	if errors.Is(err, refresh.ErrNothingSaid) {
		return Refreshed{Line: err.Error(), Changes: []memory.Change{}}, nil
	}
	if err != nil {
		return Refreshed{}, err
	}
	if _, err := s.node(ctx); err != nil {
		return Refreshed{}, err
	}
	if !tasks.Online()[run.Host] && run.End == nil {
		s.notify("the lead's machine is offline; the refresh runs when it is back, even if you stop waiting")
	}
	err = l.Until(ctx, func() (bool, error) {
		run = refresh.Find(l, run.ID)
		return run.End != nil, nil
	})
	if err != nil {
		return Refreshed{}, err
	}
	changes, err := refresh.Changes(l, run.ID)
	return Refreshed{run.ID, refresh.TaskName(run.ID), run.End.Line, run.End.Failure, orEmpty(changes)}, err
}

// RefreshName is how the nightly refresh of memory is listed. No Definition can have it.
const RefreshName = "(memory refresh)"

func refreshRow(l *ledger.Ledger, settings home.Settings) StandingAgent {
	row := StandingAgent{
		Name: RefreshName, Description: "Brings memory up to date with the lead's chat", State: "off", Missing: []standing.Prerequisite{},
	}
	if job, on := refresh.Nightly(l, settings, 0); on {
		_, next := job.Due(time.Now())
		machine, _ := lead.Machine(l, lead.Office(l).Host) // one that was removed has no name
		row.State, row.Machine, row.NextRun = state.Active, machine.Name, protocol.At(next)
	}
	today := time.Now().UTC().Format(time.DateOnly)
	for _, r := range refresh.All(l) {
		row.LastRun = &StandingRun{
			ID: r.ID, Name: RefreshName, Created: r.Created, Cause: state.ByCron, State: state.Running, Task: refresh.TaskName(r.ID),
		}
		if r.End != nil {
			row.LastRun.end(state.RunEnd{Failure: r.End.Failure, Answer: r.End.Line})
		}
		if day := r.Created.Time().UTC().Format(time.DateOnly); day[:len("2027-01")] != today[:len("2027-01")] {
			continue
		} else if task := l.Task(row.LastRun.Task); task != nil {
			row.Month += task.CostNanos
			if day == today {
				row.Today += task.CostNanos
			}
		}
	}
	return row
}
