package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// orchestratorCap is how many open tasks an orchestrator may have.
const orchestratorCap = 32

// Ledger returns the fleet's signed records.
func (s *Session) Ledger() (*ledger.Ledger, error) {
	if s.ledger == nil {
		fleet, err := s.workFleet()
		dir, homeErr := home.Dir()
		if err = cmp.Or(err, homeErr); err != nil {
			return nil, err
		}
		if s.ledger, err = ledger.Open(fleet, dir); err != nil {
			return nil, err
		}
	}
	return s.ledger, nil
}

// isPerson reports whether nothing suggests that the caller is an agent.
func (s *Session) isPerson() bool {
	if s.ForPerson {
		return !s.supervised()
	}
	return !s.insideAgent() && !s.LocalFilesOnly && s.Supervised == nil && s.agentName() == ""
}

// director returns who the caller is, if it may start and direct tasks: a
// person, or the fleet's orchestrator on its own machine.
func (s *Session) director() (tasks.Author, *ledger.Ledger, error) {
	if s.leads() {
		return s.asLead()
	} else if s.supervised() {
		return tasks.Author{}, nil, errors.New("a supervised agent cannot start, steer or stop others: call ask_lead")
	}
	l, err := s.Ledger()
	if err != nil {
		return tasks.Author{}, nil, err
	}
	if s.isPerson() {
		return tasks.Person(), l, nil
	} else if s.agentName() == "" {
		return tasks.Author{}, nil, errors.New("an agent cannot act as the person: join with --orchestrator, or leave this to the person's own terminal")
	}
	agent, err := s.Agent()
	if err != nil {
		return tasks.Author{}, nil, err
	}
	cards, err := l.Fleet.Cards()
	card, _ := l.Fleet.Card(agent.Name())
	switch holder := l.Fleet.Orchestrator(cards); {
	case err != nil:
	case holder == "":
		err = fmt.Errorf("only a person or the orchestrator may direct tasks, and %s has no orchestrator", l.Fleet.Topic())
	case holder != agent.Name() || l.Count(state.TaskSubject(holder)) > 0 || lead.Office(l).Held():
		err = fmt.Errorf("only a person or the orchestrator may direct tasks, and %s is neither", agent.Name())
	case card.Machine != home.Machine():
		err = fmt.Errorf("%s is on %s, and may direct tasks only from there", holder, card.Machine)
	default:
		err = checkAppointed(agent)
	}
	return tasks.Author{Name: agent.Name(), MostOpen: orchestratorCap}, l, err
}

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
	author, l, err := s.director()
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
		Repo: in.Repo, Prompt: in.Prompt, Kind: in.Kind, ProfileName: in.Profile, Paths: in.Paths, After: splitNames(in.After), Size: in.Size,
		Profile: state.Profile{Tool: in.Tool, Model: in.Model, Effort: in.Effort},
		Order:   in.order, Brief: in.brief, NoTrain: s.leads() && s.Supervised.Role == state.OperatorRole,
	}}
}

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

// awaitHost waits a while for a host that is online to settle a request, and
// returns the task as it then stands.
func (s *Session) awaitHost(ctx context.Context, l *ledger.Ledger, task *state.Task, request string) *state.Task {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = l.Until(ctx, func() (bool, error) {
		task = latest(l, task)
		return task.Request(request).Settled || !tasks.Online()[task.Spawn.Host], nil
	})
	if !task.Request(request).Settled {
		s.noteUnreachable(task)
	}
	return task
}

const waitsForNode = "this machine's node is not running, so this waits: run `fleet up`"

func (s *Session) noteUnreachable(task *state.Task) {
	if nodeIsDown() {
		s.notify(waitsForNode)
	} else {
		s.notify("%s has not answered yet; this waits for it", task.Spawn.Machine)
	}
}

// latest folds a task again.
func latest(l *ledger.Ledger, task *state.Task) *state.Task {
	for _, named := range tasks.Named(l, task.Name) {
		if named.ID == task.ID && len(named.Requests) >= len(task.Requests) {
			return named
		}
	}
	return task
}
