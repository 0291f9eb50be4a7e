package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

const (
	waitsForNode    = "this machine's node is not running, so this waits: run `fleet up`"
	waitsForMachine = "%s has not answered yet; this waits for it"
)

// withFreshOffers gives a repository or a tool that was added a moment ago the
// time to be offered.
func withFreshOffers(ctx context.Context, l *ledger.Ledger, try func() error) error {
	const inTransit, longest = 500 * time.Millisecond, 30 * time.Second
	err := try()
	if !errors.Is(err, tasks.ErrNoFit) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, longest)
	defer cancel()
	awaitOwnOffer(ctx)
	for began := time.Now(); ; time.Sleep(inTransit / 10) {
		hosts, _ := tasks.Hosts(l)
		probing := slices.ContainsFunc(hosts, func(h tasks.Host) bool { return h.Probing && h.Online })
		if err = try(); !errors.Is(err, tasks.ErrNoFit) || ctx.Err() != nil || !probing && time.Since(began) > inTransit {
			return err
		}
	}
}

// awaitOwnOffer returns once this machine has posted all that it can take.
func awaitOwnOffer(ctx context.Context) {
	if h, err := control.FindHome(); err == nil {
		_, _ = control.Offer.Call(ctx, h, control.Nothing{}, nil) // the node may be down
	}
}

// askTask asks something of a task, and returns it once its host has answered,
// if that can.
func (s *Session) askTask(ctx context.Context, name string, request state.Request, key string) (Task, error) {
	author, l, err := s.asDirector()
	if err != nil {
		return Task{}, err
	}
	var task *state.Task
	var asked *state.Asked
	err = withFreshOffers(ctx, l, func() (err error) {
		task, asked, err = tasks.Ask(l, author, name, request, key)
		return err
	})
	if err != nil {
		return Task{}, err
	}
	task = s.awaitHost(ctx, l, task, asked.ID)
	if receipt := task.Request(asked.ID).Receipt(); receipt.State == state.Undelivered {
		return Task{}, fmt.Errorf("%s: %s", name, receipt.Detail)
	}
	return newBoard(l).row(task), nil
}

// awaitHost waits a while for a host that is online to settle a request, and
// returns the task as it then stands.
func (s *Session) awaitHost(ctx context.Context, l *ledger.Ledger, task *state.Task, request string) *state.Task {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = l.Until(ctx, func() (bool, error) {
		task = refold(l, task)
		return task.Request(request).Settled || !tasks.Online()[task.Spawn.Host], nil
	})
	if !task.Request(request).Settled {
		s.noteUnreachable(task)
	}
	return task
}

func (s *Session) noteUnreachable(task *state.Task) {
	if nodeIsDown() {
		s.notify(waitsForNode)
	} else {
		s.notify(waitsForMachine, task.Spawn.Machine)
	}
}

// refold folds a task again.
func refold(l *ledger.Ledger, task *state.Task) *state.Task {
	if again := tasks.WithID(l, task.Name, task.ID); again != nil && len(again.Requests) >= len(task.Requests) {
		return again
	}
	return task
}
