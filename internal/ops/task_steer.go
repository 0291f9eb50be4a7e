package ops

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// SteerInput is a message for a task's agent.
type SteerInput struct {
	Name string `json:"name"`
	Text string `json:"text"`
	Now  bool   `json:"now,omitempty"`
	Key  string `json:"key,omitempty"`
}

// Steer sends a steer, and does not wait for it to arrive.
func (s *Session) Steer(in SteerInput) (Steer, error) {
	// A process's first signature costs a millisecond more, which can pass while it reads.
	go ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	author, l, err := s.asDirector()
	if err != nil {
		return Steer{}, err
	}
	if namesLead(l, in.Name) {
		return s.steerLead(l, in)
	}
	if err := checkSteered(l, in.Name); err != nil {
		return Steer{}, err
	}
	if agent := standing.Lookup(l, in.Name); agent != nil {
		if in.Name = steerable(l, agent, author, in.Key); in.Name == "" {
			return s.steerStanding(l, agent, author, in)
		}
	}
	settings, err := home.Load()
	if err != nil {
		return Steer{}, err
	}
	request := state.Request{
		Verb: state.Steer, Text: in.Text, Now: in.Now, Expires: protocol.At(time.Now().Add(settings.Duration(home.SteerExpiry))),
	}
	task, asked, err := tasks.Ask(l, author, in.Name, request, in.Key)
	if err != nil {
		return Steer{}, err
	}
	if !asked.Settled && !tasks.Online()[task.Spawn.Host] {
		s.noteUnreachable(task)
	}
	return steerOf(task, asked), nil
}

// Withdraw takes back a steer that is still queued. The host settles it, so
// while that is offline the steer stays queued.
func (s *Session) Withdraw(ctx context.Context, in KeyedRef) (Steer, error) {
	author, l, err := s.asDirector()
	if err != nil {
		return Steer{}, err
	}
	steers, err := s.Steers(TasksInput{})
	if err != nil {
		return Steer{}, err
	}
	steer, err := byPrefix("steer", in.ID, steers, func(s Steer) string { return s.ID })
	if err != nil || steer.State == state.Withdrawn {
		return steer, err
	}
	if steer.State == state.Pending {
		task, asked, err := tasks.Ask(l, author, steer.Task, state.Request{Verb: state.Withdraw, Target: steer.ID}, in.Key)
		if err != nil {
			return Steer{}, err
		}
		task = s.awaitHost(ctx, l, task, asked.ID)
		if refusal := task.Request(asked.ID).Receipt(); refusal.State == state.Undelivered {
			return Steer{}, fmt.Errorf("it is too late to withdraw %s: %s", steer.ID, refusal.Detail)
		}
		return steerOf(task, task.Request(steer.ID)), nil
	}
	return Steer{}, fmt.Errorf("it is too late to withdraw %s: the steer is already %s", steer.ID, steer.State)
}
