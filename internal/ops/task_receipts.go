package ops

import (
	"context"
	"time"

	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// clockSkew is how far behind this machine's clock a host's may be.
const clockSkew = time.Minute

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

// receiptsOf returns a steer as of each receipt that is worth telling, oldest first.
func receiptsOf(task *state.Task, asked *state.Asked) []Steer {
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
		steer.State = state.Overdue
		steer.Detail = "its time is up by this machine's clock, and " + task.Spawn.Machine + " has not said whether it went in"
		steers = append(steers, steer)
	}
	return steers
}

func steerOf(task *state.Task, asked *state.Asked) Steer {
	steers := receiptsOf(task, asked)
	return steers[len(steers)-1]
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
				for steers := receiptsOf(task, asked); told < len(steers) && err == nil; told++ {
					final, err = steers[told].State.Final(), each(steers[told])
				}
			}
		}
		return final, err
	})
}

// Steers lists the steers of some tasks.
func (s *Session) Steers(in TasksInput) (steers []Steer, err error) {
	_, picked, err := s.pickTasks(in)
	for _, task := range picked {
		for i := range task.Requests {
			if asked := &task.Requests[i]; asked.Verb == state.Steer && asked.Wake == nil {
				steers = append(steers, steerOf(task, asked))
			}
		}
	}
	return orEmpty(steers), err
}
