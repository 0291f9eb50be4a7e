package ops

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// clockSkew is how far behind this machine's clock a host's may be.
const clockSkew = time.Minute

// SteerInput is a message for a task's agent.
type SteerInput struct {
	Name string `json:"name"`
	Text string `json:"text"`
	Now  bool   `json:"now,omitempty"`
	Key  string `json:"key,omitempty"`
}

// A Steer is a steer, as of one of its receipts.
type Steer struct {
	ID      string             `json:"id"`
	Task    string             `json:"task"`
	State   state.Delivery     `json:"state"`
	Detail  string             `json:"detail"`
	Machine string             `json:"machine"`
	Expires protocol.Timestamp `json:"expires,omitempty"`
	By      string             `json:"by"`
	Now     bool               `json:"now"`
	Created protocol.Timestamp `json:"created"`
	Text    string             `json:"text"`
}

// history returns a steer as of each receipt that is worth telling, oldest first.
func history(task *state.Task, asked *state.Asked) []Steer {
	steer := Steer{
		ID: asked.ID, Task: task.Name, State: state.Pending, Machine: task.Spawn.Machine, Expires: asked.Expires,
		By: asked.By, Now: asked.Now, Created: asked.Created, Text: asked.Text,
	}
	steers := []Steer{steer}
	for _, receipt := range asked.Receipts {
		if receipt.State != state.Pending && receipt.State != state.Sending {
			steer.State, steer.Detail = receipt.State, receipt.Detail
			steers = append(steers, steer)
		}
	}
	if len(steers) == 1 && asked.Expires != "" && time.Since(asked.Expires.Time()) > clockSkew {
		steer.State, steer.Detail = state.Overdue, "its time is up by this machine's clock, and "+task.Spawn.Machine+" has not said whether it went in"
		steers = append(steers, steer)
	}
	return steers
}

func steerOf(task *state.Task, asked *state.Asked) Steer {
	steers := history(task, asked)
	return steers[len(steers)-1]
}

// Steer sends a steer, and does not wait for it to arrive.
func (s *Session) Steer(in SteerInput) (Steer, error) {
	// A process's first signature costs a millisecond more, which can pass while it reads.
	go ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	author, l, err := s.director()
	if err != nil {
		return Steer{}, err
	}
	if namesLead(l, in.Name) {
		return s.steerLead(l, in)
	} else if err := checkSteered(l, in.Name); err != nil {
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
	request := state.Request{Verb: state.Steer, Text: in.Text, Now: in.Now, Expires: protocol.At(time.Now().Add(settings.Duration(home.SteerExpiry)))}
	task, asked, err := tasks.Ask(l, author, in.Name, request, in.Key)
	if err != nil {
		return Steer{}, err
	}
	if !asked.Settled && !tasks.Online()[task.Spawn.Host] {
		s.noteUnreachable(task)
	}
	return steerOf(task, asked), nil
}

// FollowSteer passes on each of a steer's receipts, from the first to the last.
func (s *Session) FollowSteer(ctx context.Context, steer Steer, each func(Steer) error) error {
	l, err := s.Ledger()
	if err != nil {
		return err
	}
	if namesLead(l, steer.Task) {
		return followLeadSteer(ctx, l, steer, each)
	}
	if standing.FindRun(l, steer.ID) != nil {
		return followRunSteer(ctx, l, steer, each)
	}
	told := 0
	return l.Until(ctx, func() (final bool, err error) {
		for _, task := range tasks.Named(l, steer.Task) {
			if asked := task.Request(steer.ID); asked != nil {
				for steers := history(task, asked); told < len(steers) && err == nil; told++ {
					final, err = steers[told].State.Final(), each(steers[told])
				}
			}
		}
		return final, err
	})
}

// Steers lists the steers of some tasks.
func (s *Session) Steers(in TasksInput) (steers []Steer, err error) {
	_, picked, err := s.pick(in)
	for _, task := range picked {
		for i := range task.Requests {
			if asked := &task.Requests[i]; asked.Verb == state.Steer && asked.Wake == nil {
				steers = append(steers, steerOf(task, asked))
			}
		}
	}
	return list(steers), err
}

// KeyedRef names a steer or a need, by its id or the start of that.
type KeyedRef struct {
	ID  string `json:"id"`
	Key string `json:"key,omitempty"`
}

// Withdraw takes back a steer that is still queued. The host settles it, so
// while that is offline the steer stays queued.
func (s *Session) Withdraw(ctx context.Context, in KeyedRef) (Steer, error) {
	author, l, err := s.director()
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

// byPrefix finds the one item whose id starts with what was typed.
func byPrefix[T any](what, typed string, items []T, id func(T) string) (found T, err error) {
	count := 0
	for _, item := range items {
		if typed != "" && strings.HasPrefix(id(item), typed) {
			found = item
			count++
		}
	}
	if count > 1 {
		err = fmt.Errorf("%d ids start with %.60q: give more of it", count, typed)
	} else if count == 0 {
		err = fmt.Errorf("no %s %.60q: `fleet %[1]ss` lists them", what, typed)
	}
	return found, err
}
