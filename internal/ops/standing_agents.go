package ops

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/standing"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// A StandingAgent is one standing agent, and how it stands.
type StandingAgent struct {
	Name        string     `json:"name"`
	Inbox       string     `json:"inbox"`
	Description string     `json:"description"`
	State       state.Mode `json:"state"`
	Machine     string     `json:"machine"`
	Revision    int        `json:"revision"`
	// Today and Month are what it has spent, and Daily its budget.
	Today   int64              `json:"today_nanos"`
	Month   int64              `json:"month_nanos"`
	Daily   int64              `json:"daily_nanos"`
	NextRun protocol.Timestamp `json:"next_run"`
	LastRun *StandingRun       `json:"last_run"`
	Queued  int                `json:"queued"`
	// Spent names the budget that has nothing left, if one has.
	Spent string `json:"budget_spent,omitempty"`
	// Missing is what its machine lacks.
	Missing []standing.Prerequisite `json:"missing"`
}

func standingRow(l *ledger.Ledger, agent *standing.Agent, runs []*state.Run) StandingAgent {
	now := time.Now()
	settings, _ := home.Load() // `fleet doctor` says what is wrong with them
	spent, _ := standing.Spent(l, agent.Host, now)
	row := StandingAgent{
		Name: agent.Name, Inbox: agent.Inbox(), Description: agent.Def.Description, State: agent.Mode,
		Machine: agent.Machine, Revision: agent.Number,
		Today: spent.Today[agent.Agent], Month: spent.Month[agent.Agent], Daily: agent.Def.Budget.Daily.Int(),
		Missing: standing.Missing(standing.Prerequisites(l, agent.Def, agent.Host, agent.Machine)),
	}
	account := standing.Account{Ledger: l, Settings: settings, Grant: &standing.Grant{Run: &state.Run{}, Def: agent.Def}}
	account.Grant.Agent = agent.Agent
	if agent.Unreadable != nil {
		row.Description = "unreadable: " + agent.Unreadable.Error()
	} else if _, err := account.LeftOn(agent.Host, now); errors.Is(err, standing.ErrSpent) {
		row.Spent = err.Error()
	}
	runs = agent.Own(runs)
	if _, next := standing.Due(agent, runs, settings, now); !next.IsZero() {
		row.NextRun = protocol.At(next)
	}
	var last *state.Run
	for _, run := range runs {
		if run.Start == nil && run.End == nil {
			row.Queued++
		} else {
			last = run
		}
	}
	if last != nil {
		row.LastRun = new(runRow(l, last))
	}
	return row
}

// StandingAgents lists the standing agents, and then the nightly refresh.
func (s *Session) StandingAgents() (rows []StandingAgent, err error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	runs := standing.Runs(l.Entries(state.RunPrefix))
	for _, agent := range standing.All(l) {
		rows = append(rows, standingRow(l, agent, runs))
	}
	settings, err := home.Load()
	return append(rows, refreshRow(l, settings)), err
}

// StandingDetail is all of one agent.
type StandingDetail struct {
	StandingAgent
	Definition definition.Definition `json:"definition"`
	// Webhook and Memory are known only on its machine.
	Webhook string  `json:"webhook,omitempty"`
	Memory  *string `json:"memory"`
}

// Standing returns one agent. Its memory is shown only to a person.
func (s *Session) Standing(name string) (StandingDetail, error) {
	l, agent, err := s.findStanding(name)
	if err != nil {
		return StandingDetail{}, err
	}
	detail := StandingDetail{StandingAgent: standingRow(l, agent, standing.Runs(l.Entries(state.RunPrefix))), Definition: agent.Def}
	if self, _ := l.Self(); self.Device != agent.Host || !s.isPerson() {
		return detail, nil
	}
	if slices.ContainsFunc(agent.Def.Triggers, func(t definition.Trigger) bool { return t.Type == definition.Webhook }) {
		settings, _ := home.Load()
		detail.Webhook = "http://" + settings.Get(home.WebhookListen) + standing.WebhookPath(l.Fleet.Topic(), agent.Name)
	}
	err = standing.WithMemory(l, agent.Name, agent.Agent, func(store memory.Store) error {
		detail.Memory = new(store.Read("").Text)
		return nil
	})
	return detail, err
}

func (s *Session) findStanding(name string) (*ledger.Ledger, *standing.Agent, error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, nil, err
	}
	agent, err := standing.Find(l, name)
	return l, agent, err
}

// SetStandingInput pauses, resumes, kills or deletes a standing agent.
type SetStandingInput struct {
	Name string
	Mode state.Mode
	Key  string
}

// SetStanding is for a person.
func (s *Session) SetStanding(ctx context.Context, in SetStandingInput) (StandingAgent, error) {
	l, err := s.ledgerInPerson("pause, resume, kill or delete a standing agent")
	if err != nil {
		return StandingAgent{}, err
	}
	agent, err := standing.SetMode(l, in.Name, in.Mode, in.Key)
	if err != nil {
		return StandingAgent{}, err
	}
	s.wakeHost(ctx, l, agent.Name)
	return standingRow(l, agent, nil), nil
}

// wakeHost starts this machine's node, which either hosts the agent or syncs to the one that does.
func (s *Session) wakeHost(ctx context.Context, l *ledger.Ledger, name string) {
	agent := standing.Named(l, name)
	if _, err := s.node(ctx); err != nil {
		s.notify("this takes effect once the node runs: %v", err)
	} else if self, _ := l.Self(); self.Device != agent.Host && !tasks.Online()[agent.Host] {
		s.notify("%s is out of reach; this takes effect when it is back", agent.Machine)
	}
}
