package ops

import (
	"context"
	"errors"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// SpawnInput describes a task.
type SpawnInput struct {
	Name    string     `json:"name"`
	Repo    string     `json:"repo"`
	Prompt  string     `json:"prompt"`
	Kind    state.Kind `json:"kind,omitempty"`
	Tool    string     `json:"tool,omitempty"`
	Model   string     `json:"model,omitempty"`
	Effort  string     `json:"effort,omitempty"`
	Profile string     `json:"profile,omitempty"`
	On      string     `json:"on,omitempty"`
	Paths   []string   `json:"paths,omitempty"`
	After   []string   `json:"after,omitempty"`
	Size    string     `json:"size,omitempty"`
	Key     string     `json:"key,omitempty"`

	order, brief string // a lead's
}

// Spawn asks a machine for a task, and returns once that has answered, if it can.
func (s *Session) Spawn(ctx context.Context, in SpawnInput) (Task, error) {
	author, l, err := s.asDirector()
	if err != nil {
		return Task{}, err
	}
	if in.Name == string(state.Withdraw) {
		return Task{}, errors.New("`fleet steer withdraw` is a command, so pick another name")
	}
	var task *state.Task
	var repeated bool
	err = withFreshOffers(ctx, l, func() (err error) {
		if in.Repo == "" {
			if in.Repo, err = usualRepo(l, ""); err != nil {
				return err
			}
		}
		task, repeated, err = tasks.Spawn(l, author, s.orderOf(in))
		return err
	})
	if err != nil {
		return Task{}, err
	}
	if repeated {
		s.notify("%s was asked for before, so nothing new was started", task.Name)
	}
	task = s.awaitHost(ctx, l, task, task.ID)
	return newBoard(l).row(task), nil
}

func (s *Session) orderOf(in SpawnInput) tasks.Order {
	return tasks.Order{Name: in.Name, On: in.On, Key: in.Key, Job: state.Job{
		Repo: in.Repo, Prompt: in.Prompt, Kind: in.Kind, ProfileName: in.Profile, Paths: in.Paths,
		After: splitNames(in.After), Size: in.Size,
		Profile: state.Profile{Tool: in.Tool, Model: in.Model, Effort: in.Effort},
		Order:   in.order, Brief: in.brief, NoTrain: s.leads() && s.Supervised.Role == state.OperatorRole,
	}}
}
