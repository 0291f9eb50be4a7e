package ops

import (
	"cmp"
	"context"
	"errors"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A StandingRun is one run of a standing agent.
type StandingRun struct {
	ID       string             `json:"id"`
	Name     string             `json:"name"`
	Created  protocol.Timestamp `json:"created"`
	Cause    state.Prompting    `json:"cause"`
	From     string             `json:"from"`
	Text     string             `json:"text"`
	State    state.Phase        `json:"state"`
	Revision int                `json:"revision"`
	// Task is the name that `fleet logs` takes.
	Task   string `json:"task"`
	Answer string `json:"answer"`
	Reason string `json:"reason"`
	Nanos  int64  `json:"cost_nanos"`
}

func (r *StandingRun) end(end state.RunEnd) {
	r.State, r.Answer, r.Reason, r.Nanos = state.Done, end.Answer, end.Failure, end.Nanos
	if end.Failure != "" {
		r.State = state.Failed
	}
}

func runRow(l *ledger.Ledger, run *state.Run) StandingRun {
	row := StandingRun{
		ID: run.ID, Name: run.Name, Created: run.Created, Cause: run.Cause, From: run.From, Text: run.Text, State: state.Queued,
	}
	if run.Start != nil {
		row.State, row.Revision, row.Task = state.Running, run.Start.Number, standing.TaskName(run.ID)
	}
	if run.End != nil {
		row.end(*run.End)
	} else if row.Task != "" {
		if task := l.Task(row.Task); task != nil && !task.State.Closed() {
			row.State, row.Reason, row.Nanos = task.State, task.Reason, task.CostNanos
		}
	}
	if run.Relayed != nil && run.Relayed.Failure != "" {
		row.Reason = cmp.Or(row.Reason, "its answer was not delivered: "+run.Relayed.Failure)
	}
	return row
}

// StandingActivity lists an agent's last runs, oldest first, or all of them if last is 0.
func (s *Session) StandingActivity(name string, last int) (rows []StandingRun, err error) {
	l, agent, err := s.findStanding(name)
	if err != nil {
		return nil, err
	}
	for _, run := range standing.LastRuns(l, agent, max(0, last)) {
		rows = append(rows, runRow(l, run))
	}
	return orEmpty(rows), nil
}

// RunStandingInput asks for a run. With no text, it has that of the agent's first schedule.
type RunStandingInput struct{ Name, Text, Key string }

// RunStanding does not wait for the run.
func (s *Session) RunStanding(ctx context.Context, in RunStandingInput) (StandingRun, error) {
	author, l, err := s.asDirector()
	if err == nil {
		err = l.Refresh()
	}
	if err != nil {
		return StandingRun{}, err
	}
	agent, err := standing.Find(l, in.Name)
	if err != nil {
		return StandingRun{}, err
	}
	for _, trigger := range agent.Def.Triggers {
		in.Text = cmp.Or(in.Text, trigger.Message, trigger.Schedule)
	}
	if in.Text == "" {
		return StandingRun{}, errors.New(agent.Name + " has no schedule, so it needs a message")
	}
	run, err := standing.Message(l, agent, author.Name, in.Text, in.Key)
	if err != nil {
		return StandingRun{}, err
	}
	s.wakeHost(ctx, l, agent.Name)
	return runRow(l, run), nil
}

// AwaitRun returns a run once it has ended. It goes on if ctx does not.
func (s *Session) AwaitRun(ctx context.Context, id string) (row StandingRun, err error) {
	l, err := s.Ledger()
	if err != nil {
		return row, err
	}
	err = l.Until(ctx, func() (bool, error) {
		was, run := row.Reason, standing.FindRun(l, id)
		if run == nil {
			return false, errors.New("no such run")
		}
		if row = runRow(l, run); row.Reason != was && (row.State == state.Waiting || row.State == state.Parked) {
			s.notify("%s: %s; see `fleet needs`", row.State, row.Reason)
		}
		return run.End != nil, nil
	})
	return row, err
}
