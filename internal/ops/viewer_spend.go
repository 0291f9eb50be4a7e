package ops

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/standing"
)

// SpendInput asks for the last so many periods, which are counted in UTC, as budgets are.
type SpendInput struct {
	Period  time.Duration
	Periods int
}

// Spend is what a fleet's tasks have cost. A cost counts when its host records a step.
type Spend struct {
	Periods []Period `json:"periods"`
	Nanos   int64    `json:"nanos"`
	Tokens  int64    `json:"tokens"`
	// Unpriced counts the tokens for which no tool named a cost.
	Unpriced int64 `json:"unpriced_tokens"`
	// These have the dearest first.
	Agents   []Share `json:"agents"`
	Machines []Share `json:"machines"`
	Tools    []Share `json:"tools"`
	// Budget is the fleet's for a day, if it has one, and Charged what has counted against it today.
	Budget  *int64 `json:"daily_budget_nanos"`
	Charged int64  `json:"charged_today_nanos"`
}

// A Period is one stretch of a Spend.
type Period struct {
	Start time.Time `json:"start"`
	Nanos int64     `json:"nanos"`
}

// A Share is the part of a Spend that goes to one name.
type Share struct {
	Name   string `json:"name"`
	Nanos  int64  `json:"nanos"`
	Tokens int64  `json:"tokens"`
}

// Spend adds up the costs in the fleet's records.
func (s *Session) Spend(past *Past, in SpendInput) (spend Spend, err error) {
	l, err := s.Ledger()
	settings, loadErr := home.Load()
	if err = cmp.Or(err, loadErr); err != nil {
		return spend, err
	}
	now := time.Now()
	first := now.UTC().Truncate(in.Period).Add(-time.Duration(in.Periods-1) * in.Period)
	for i := range in.Periods {
		spend.Periods = append(spend.Periods, Period{Start: first.Add(time.Duration(i) * in.Period)})
	}
	var agents, machines, tools shares
	for charge := range past.activityIn(l).Charges(first) {
		spend.Periods[min(int(charge.At.Sub(first)/in.Period), in.Periods-1)].Nanos += charge.Nanos
		spend.Nanos, spend.Tokens = spend.Nanos+charge.Nanos, spend.Tokens+charge.Tokens
		if charge.Nanos == 0 {
			spend.Unpriced += charge.Tokens
		}
		agents.add(Share{charge.Agent, charge.Nanos, charge.Tokens})
		machines.add(Share{charge.Machine, charge.Nanos, charge.Tokens})
		tools.add(Share{charge.Tool, charge.Nanos, charge.Tokens})
	}
	spend.Agents, spend.Machines, spend.Tools = agents.dearestFirst(), machines.dearestFirst(), tools.dearestFirst()
	if budget, capped := settings.Budget(l.Fleet.Topic()); capped {
		left, _ := standing.Account{Ledger: l, Settings: settings}.Left(now) // its error says that nothing is
		spend.Budget, spend.Charged = &budget, budget-left
	}
	return spend, nil
}

type shares struct {
	all   []Share
	place map[string]int
}

func (s *shares) add(more Share) {
	if i, known := s.place[more.Name]; known {
		s.all[i].Nanos += more.Nanos
		s.all[i].Tokens += more.Tokens
		return
	} else if s.place == nil {
		s.place = map[string]int{}
	}
	s.place[more.Name], s.all = len(s.all), append(s.all, more)
}

func (s *shares) dearestFirst() []Share {
	slices.SortFunc(s.all, func(a, b Share) int {
		if order := cmp.Or(cmp.Compare(b.Nanos, a.Nanos), cmp.Compare(b.Tokens, a.Tokens)); order != 0 {
			return order
		}
		return cmp.Compare(a.Name, b.Name)
	})
	return orEmpty(s.all)
}
