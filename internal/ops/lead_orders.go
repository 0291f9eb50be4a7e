package ops

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// An Order is one thing that the lead has taken on.
type Order struct {
	Name string `json:"name"`
	// State is open, closed or dropped.
	State  string             `json:"state"`
	Opened protocol.Timestamp `json:"opened"`
	state.Opening
	// Checked is passed, failed or running, once the check has been asked for.
	Checked string       `json:"checked,omitempty"`
	Plan    []state.Part `json:"plan"`
	Work    []Work       `json:"work"`
	Summary string       `json:"summary"`
	// Findings did not keep its changes from landing.
	Findings  []state.Finding `json:"findings"`
	Abandoned []string        `json:"abandoned,omitempty"`
}

// Work is where one task stands, the train included.
type Work struct {
	Name     string `json:"name"`
	Standing string `json:"state"`
	// Commit is the one that landed.
	Commit string `json:"commit,omitempty"`
}

func workOf(work *lead.Work) Work {
	row := Work{Name: work.Name, Standing: work.Standing()}
	if change := work.Change(); change != nil && change.Landed() {
		row.Commit = change.Ending.Commit
	}
	return row
}

func orderRow(b *lead.Board, order *state.Order) Order {
	row := Order{
		Name: order.Name, State: "open", Opened: order.Opened, Opening: order.Opening, Plan: orEmpty(order.Plan.Parts), Work: []Work{},
	}
	for _, work := range b.WorkOn(order.Name) {
		row.Work, row.Findings = append(row.Work, workOf(work)), append(row.Findings, work.Findings()...)
	}
	switch {
	case order.Tried != nil && order.Tried.Passed:
		row.Checked = "passed"
	case order.Tried != nil:
		row.Checked = "failed"
	case order.Trial.Round > 0:
		row.Checked = "running"
	}
	if closing := order.Closing; closing != nil {
		row.State = "closed"
		row.Summary = closing.Summary
		row.Findings = closing.Findings
		row.Abandoned = closing.Abandoned
		if closing.Dropped {
			row.State = "dropped"
		}
	}
	row.Findings = orEmpty(row.Findings)
	return row
}

// Orders lists the open orders and the latest that were closed, or those that are named.
func (s *Session) Orders(in TasksInput) (rows []Order, err error) {
	l, err := s.Ledger()
	if err != nil {
		return nil, err
	}
	b := s.leadBoard(l)
	orders := b.Orders
	if len(in.Names) > 0 {
		orders = make([]*state.Order, len(in.Names))
	} else if in.All {
		orders = state.EachSubject(l.History(state.OrderPrefix), state.OrderOf)
		slices.SortStableFunc(orders, func(a, b *state.Order) int { return cmp.Compare(a.Opened, b.Opened) })
	}
	for i, name := range in.Names {
		if orders[i], err = lead.FindOrder(l, name); err != nil {
			return nil, err
		}
	}
	for _, order := range orders {
		rows = append(rows, orderRow(b, order))
	}
	return orEmpty(rows), nil
}

// OpenOrderInput describes an order.
type OpenOrderInput struct {
	Name string `json:"name,omitempty"`
	state.Opening
}

// OpenOrder is for the lead.
func (s *Session) OpenOrder(in OpenOrderInput) (Order, error) {
	_, l, err := s.asLead()
	switch {
	case err != nil:
		return Order{}, err
	case in.Check != "" && lead.Office(l).Repo == "":
		return Order{}, errors.New("an operator has no repository to run a check in: leave it out")
	case strings.TrimSpace(in.Check) == "" && lead.Office(l).Repo != "" && lead.NamesCheck(in.DoneWhen):
		return Order{}, errors.New("done_when names a check, so put its command in check; if there is none, word done_when with no backticks and nothing that must pass")
	}
	order, err := lead.OpenOrder(l, in.Name, in.Opening)
	if err != nil {
		return Order{}, err
	}
	return orderRow(lead.Read(l), order), nil
}

// PlanInput divides an order into parts.
type PlanInput struct {
	Order string       `json:"order,omitempty"`
	Parts []state.Part `json:"parts"`
}

// Plan is for the lead. It returns the parts in the order to start them in.
func (s *Session) Plan(in PlanInput) ([]state.Part, error) {
	_, l, err := s.asLead()
	if err != nil {
		return nil, err
	}
	order, err := lead.Plan(l, in.Order, in.Parts)
	if err != nil {
		return nil, err
	}
	if pairs := lead.Overlaps(order.Plan.Parts); len(pairs) > 0 {
		s.notify("these would change the same files at once: %s", strings.Join(pairs, "; "))
	}
	return order.Plan.Parts, nil
}

// CloseOrder is for the lead.
func (s *Session) CloseOrder(in lead.Closure) (Order, error) {
	author, l, err := s.asLead()
	if err != nil {
		return Order{}, err
	}
	order, err := lead.Close(l, author, in)
	if err != nil {
		return Order{}, err
	}
	return orderRow(lead.Read(l), order), nil
}
