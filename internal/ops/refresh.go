package ops

import (
	"context"
	"errors"
	"time"

	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/refresh"
	"github.com/fleetfs/fleet/internal/tasks"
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
	} else if err != nil {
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
	return Refreshed{run.ID, refresh.TaskName(run.ID), run.End.Line, run.End.Failure, list(changes)}, err
}
