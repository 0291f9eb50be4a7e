package ops

import (
	"slices"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// A Task is one row of Tasks.
type Task struct {
	Name     string             `json:"name"`
	State    state.Phase        `json:"state"`
	Reason   string             `json:"reason"`
	Until    protocol.Timestamp `json:"until,omitempty"`
	Machine  string             `json:"machine"`
	Online   bool               `json:"online"`
	Repo     string             `json:"repo"`
	Kind     state.Kind         `json:"kind"`
	Role     state.Role         `json:"role,omitempty"`
	Tool     string             `json:"tool"`
	Model    string             `json:"model"`
	Size     string             `json:"size,omitempty"`
	Branch   string             `json:"branch"`
	Worktree string             `json:"worktree"`
	Head     string             `json:"head"`
	Result   state.Result       `json:"result"`
	By       string             `json:"by"`
	ID       string             `json:"id"`
	Created  protocol.Timestamp `json:"created"`
	Changed  protocol.Timestamp `json:"changed"`
	Tokens   int64              `json:"tokens"`
	// ContextPercent and CostUSD are nil while the tool has not said.
	ContextPercent *float64 `json:"context_percent"`
	CostUSD        *float64 `json:"cost_usd"`
}

// Label is what a person calls it: each of the lead's conversations has a name of its own.
func (t Task) Label() string {
	if t.Role.Leads() {
		return state.Lead
	}
	return t.Name
}

// A board adds to tasks what is known of their machines.
type board struct {
	ledger *ledger.Ledger
	online map[string]bool
	offers map[string]state.Offer
}

func newBoard(l *ledger.Ledger) *board {
	return &board{l, tasks.Online(), map[string]state.Offer{}}
}

func (b *board) row(t *state.Task) Task {
	online, known := b.online[t.Spawn.Host]
	row := Task{
		Name: t.Name, State: t.State, Reason: t.Reason, Until: t.Until, Machine: t.Spawn.Machine, Online: online,
		Repo: t.Spawn.Repo, Kind: t.Spawn.Kind, Role: t.Spawn.Role, Tool: t.Tool, Model: t.Model, Size: t.Spawn.Size,
		Branch: t.Branch, Worktree: t.Worktree, Head: t.Head, Result: t.Result,
		By: t.Requests[0].By, ID: t.ID, Created: t.Requests[0].Created, Changed: t.Changed,
	}
	if slices.ContainsFunc(t.Requests, state.Asked.Owed) && (t.State.Closed() || t.State == state.Idle) {
		row.State, row.Reason = state.Queued, "has a new instruction"
	}
	switch {
	case row.State.Closed() || online:
	case known || len(b.online) == 0:
		row.Reason = t.Spawn.Machine + " is offline"
	default:
		row.State, row.Reason = state.Failed, t.Spawn.Machine+" was removed"
	}
	meter := b.meter(t)
	row.Tokens = meter.Tokens
	if meter.ContextWindow > 0 {
		row.ContextPercent = new(100 * float64(meter.ContextTokens) / float64(meter.ContextWindow))
	}
	if meter.CostNanos > 0 {
		row.CostUSD = new(float64(meter.CostNanos) / 1e9)
	}
	return row
}

// meter prefers the host's offer, which is more up to date during a turn.
func (b *board) meter(t *state.Task) state.Meter {
	if t.State != state.Running {
		return t.Meter
	}
	offer, read := b.offers[t.Spawn.Host]
	if !read {
		offer, _ = ledger.Posted[state.Offer](b.ledger, t.Spawn.Host, t.Spawn.Host)
		b.offers[t.Spawn.Host] = offer
	}
	if posted := offer.Meters[t.ID]; posted.Tokens >= t.Tokens && posted != (state.Meter{}) {
		return posted
	}
	return t.Meter
}

// TasksInput picks tasks.
type TasksInput struct {
	Names []string `json:"names,omitempty"`
	All   bool     `json:"all,omitempty"`
}

// Tasks lists the open tasks and the latest that ended, or those that are named.
func (s *Session) Tasks(in TasksInput) ([]Task, error) {
	if fleet, err := s.workFleet(); err == nil && s.ledger == nil && len(in.Names) == 0 && !in.All {
		if rows, fresh := readBoard(fleet); fresh {
			return rows, nil
		}
	}
	return s.foldTasks(in)
}

func (s *Session) foldTasks(in TasksInput) ([]Task, error) {
	l, picked, err := s.pickTasks(in)
	if err != nil {
		return nil, err
	}
	board, rows := newBoard(l), make([]Task, len(picked))
	for i, task := range picked {
		rows[i] = board.row(task)
	}
	return rows, nil
}

func (s *Session) pickTasks(in TasksInput) (l *ledger.Ledger, picked []*state.Task, err error) {
	if l, err = s.Ledger(); err != nil {
		return nil, nil, err
	}
	for _, name := range in.Names {
		if name == state.Lead { // for its transcript, or what it was told
			if current := lead.Read(l).Current(); current != nil {
				name = current.Name
			}
		}
		task, err := tasks.Find(l, name)
		if err != nil {
			return nil, nil, err
		}
		picked = append(picked, task)
	}
	switch {
	case len(in.Names) > 0:
	case in.All:
		picked = state.Tasks(l.History(state.TaskPrefix))
	default:
		picked = slices.DeleteFunc(state.Tasks(l.Entries(state.TaskPrefix)), func(t *state.Task) bool { return t.Cleaned })
	}
	return l, picked, nil
}

func (s *Session) pickTask(name string) (*ledger.Ledger, *state.Task, error) {
	l, picked, err := s.pickTasks(TasksInput{Names: []string{name}})
	if err != nil {
		return nil, nil, err
	}
	return l, picked[0], nil
}
