package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// findWorker returns a task that the lead may direct. A reviewer is not one: nothing
// may sway a verdict.
func (s *Session) findWorker(name string) (*state.Task, error) {
	_, l, err := s.asLead()
	if err != nil {
		return nil, err
	}
	task, err := tasks.Find(l, name)
	if err == nil && (task.Spawn.Role != "" || task.Requests[0].By == state.ByTrain || task.Requests[0].By == state.AutoPilot) {
		return nil, fmt.Errorf("%s is not yours to direct", name)
	}
	return task, err
}

// An Act is what came of something that a lead did to agents.
type Act struct {
	// Proposed, if set, is what the person has been asked to confirm. Nothing else is.
	Proposed  string     `json:"proposed,omitempty"`
	Task      *Task      `json:"task,omitempty"`
	Steer     *Steer     `json:"steer,omitempty"`
	Cleanings []Cleaning `json:"cleanings,omitempty"`
	Mailed    []string   `json:"mailed,omitempty"`
}

func taskAct(task Task, err error) (Act, error) { return Act{Task: &task}, err }

// SpawnAgentInput describes a worker.
type SpawnAgentInput struct {
	Name    string     `json:"name"`
	Prompt  string     `json:"prompt"`
	Order   string     `json:"order,omitempty"`
	Kind    state.Kind `json:"kind,omitempty"`
	Size    string     `json:"size,omitempty"`
	Paths   []string   `json:"paths,omitempty"`
	After   []string   `json:"after,omitempty"`
	Repo    string     `json:"repo,omitempty"`
	On      string     `json:"on,omitempty"`
	Profile string     `json:"profile,omitempty"`
	Tool    string     `json:"tool,omitempty"`
	Model   string     `json:"model,omitempty"`
}

// SpawnAgent starts a worker, as part of the only open order if none is named.
func (s *Session) SpawnAgent(ctx context.Context, in SpawnAgentInput) (Act, error) {
	_, l, err := s.asLead()
	if err != nil {
		return Act{}, err
	}
	order, err := lead.FindOpenOrder(l, in.Order)
	if err != nil && !errors.Is(err, lead.ErrNoOrder) {
		return Act{}, err
	} else if order != nil {
		in.Order = order.Name
		if i := slices.IndexFunc(order.Plan.Parts, func(p state.Part) bool { return p.Name == in.Name }); i >= 0 {
			part := order.Plan.Parts[i]
			in.Size = cmp.Or(in.Size, part.Size)
			if in.Paths == nil {
				in.Paths = part.Paths
			}
			if in.After == nil {
				in.After = part.After
			}
		}
	}
	return s.startWorker(ctx, l, in, "")
}

func (s *Session) startWorker(ctx context.Context, l *ledger.Ledger, in SpawnAgentInput, brief string) (Act, error) {
	if in.Repo = cmp.Or(in.Repo, lead.Office(l).Repo); in.Repo == "" {
		return Act{}, errors.New("name the repository")
	}
	spawn := SpawnInput{
		Name: in.Name, Repo: in.Repo, Prompt: in.Prompt, Kind: in.Kind, Tool: in.Tool, Model: in.Model, Profile: in.Profile, On: in.On,
		Paths: in.Paths, After: in.After, Size: in.Size, Key: s.confirmed, order: in.Order, brief: brief,
	}
	if !s.asksFirst() {
		return taskAct(s.Spawn(ctx, spawn))
	}
	host, profile, err := tasks.Place(l, s.orderOf(spawn))
	if err = cmp.Or(protocol.CheckNewName(in.Name), err); err != nil {
		return Act{}, err
	}
	in.On, in.Tool, in.Model = host.Device, profile.Tool, profile.Model // what is shown is what will run
	shown := fmt.Sprintf("Start %s on %s, to %s in %s with %s:\n%s",
		in.Name, host.Name, cmp.Or(in.Kind, state.Write), in.Repo, strings.TrimSpace(in.Tool+" "+in.Model), in.Prompt)
	return s.propose(proposal{Start: &in, Brief: brief}, shown)
}

// ConsultInput is a question for an adviser.
type ConsultInput struct {
	Question string `json:"question"`
	Repo     string `json:"repo,omitempty"`
	Profile  string `json:"profile,omitempty"`
}

// Consult starts an agent that can only read. Its advice is its report.
func (s *Session) Consult(ctx context.Context, in ConsultInput) (Act, error) {
	_, l, err := s.asLead()
	if err != nil {
		return Act{}, err
	}
	name := "adviser-" + tasks.Short(protocol.NewID())
	return s.startWorker(ctx, l, SpawnAgentInput{
		Name: name, Prompt: in.Question, Kind: state.Read, Repo: in.Repo, Profile: in.Profile,
	}, lead.ConsultBrief)
}
