package ops

import (
	"context"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// steerable returns the task of the conversation that an agent is having, or ""
// if a steer is to start a run. A retry goes where its key first went.
func steerable(l *ledger.Ledger, agent *standing.Agent, author tasks.Author, key string) (name string) {
	id := ledger.KeyID(author.Name, key)
	for _, run := range agent.Own(standing.Runs(l.Entries(state.RunPrefix))) {
		if run.Start == nil || run.Cause != state.ByMessage {
			continue
		}
		task := l.Task(standing.TaskName(run.ID))
		if task != nil && task.Request(id) != nil {
			return task.Name
		} else if task != nil && run.End == nil && task.Attempt != "" && !task.State.Closed() {
			name = task.Name
		}
	}
	if id != "" && standing.FindRun(l, id) != nil || agent.Mode != state.Active {
		return ""
	}
	return name
}

func (s *Session) steerStanding(l *ledger.Ledger, agent *standing.Agent, author tasks.Author, in SteerInput) (Steer, error) {
	run, err := standing.Message(l, agent, author.Name, in.Text, in.Key)
	if err != nil {
		return Steer{}, err
	}
	s.wakeHost(context.Background(), l, agent.Name)
	return runSteer(Steer{
		ID: run.ID, Task: agent.Name, Machine: agent.Machine, By: author.Name, Created: run.Created, Text: run.Text,
	}, run), nil
}

// runSteer gives a steer the receipt that its run stands for.
func runSteer(steer Steer, run *state.Run) Steer {
	steer.State = state.Pending
	switch {
	case run.End != nil && run.End.Failure != "":
		steer.State, steer.Detail = state.Undelivered, run.End.Failure
	case run.End != nil:
		steer.State, steer.Detail = state.Acknowledged, run.End.Answer
	case run.Start != nil:
		steer.State, steer.Detail = state.Delivered, "started "+standing.TaskName(run.ID)
	}
	return steer
}

func followRunSteer(ctx context.Context, l *ledger.Ledger, steer Steer, each func(Steer) error) error {
	var told state.Delivery
	return l.Until(ctx, func() (bool, error) {
		if steer = runSteer(steer, standing.FindRun(l, steer.ID)); steer.State == told {
			return false, nil
		}
		told = steer.State
		return told.Final(), each(steer)
	})
}
