package lead

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// A Closure asks to close an order.
type Closure struct {
	Order   string `json:"order,omitempty"`
	Summary string `json:"summary"`
	// Abandon names the stopped tasks whose commits are not to land.
	Abandon []string `json:"abandon,omitempty"`
	// Dropped says that the person no longer wants it.
	Dropped bool `json:"dropped,omitempty"`
}

// errUntried means that all is done but the order's check.
var errUntried = errors.New("its check has not passed")

// Close closes an order, if its work has ended and landed and its check has passed
// since. If only the check is lacking, it asks for that to be run.
func Close(l *ledger.Ledger, author tasks.Author, closure Closure) (order *state.Order, err error) {
	if err := required("summary", closure.Summary); err != nil {
		return nil, err
	}
	err = l.Exclusively(func() error {
		if order, err = FindOpenOrder(l, closure.Order); err != nil {
			return err
		}
		b, subject := Read(l), state.OrderPrefix+order.Name
		closing, trial, err := b.Closing(order, closure)
		if errors.Is(err, errUntried) {
			if trial != order.Trial {
				_, err = l.Write(ledger.Draft{Subject: subject, By: state.Lead, Payload: trial})
			}
			if err == nil || errors.Is(err, errUntried) {
				err = fmt.Errorf("%w since its last change landed; it is running now, and its result will wake you", errUntried)
			}
		}
		if err != nil {
			return fmt.Errorf("%s stays open: %w", order.Name, err)
		}
		for _, question := range keep(b.Items(state.Decisions, state.Undecided), func(i *state.Item) bool { return i.Order == order.Name }) {
			if _, err := revise(l, author, state.Decisions, question, "", func(r *state.Revision) { r.State = state.Removed }); err != nil {
				return err
			}
		}
		order.Closing = &closing
		_, err = l.Write(ledger.Draft{Subject: subject, By: state.Lead, Payload: closing})
		return err
	})
	return order, err
}

// Closing returns the record that would close an order, or why none may. When only
// its check is lacking, it returns the trial to wait for.
func (b *Board) Closing(order *state.Order, closure Closure) (closing state.Closing, trial state.Trial, err error) {
	closing = state.Closing{Summary: closure.Summary, Dropped: closure.Dropped}
	var obstacles []string
	for _, work := range b.WorkOn(order.Name) {
		trial.Landed += len(keep(work.Changes, (*state.Change).Landed))
		closing.Findings = append(closing.Findings, work.Findings()...)
		stopped := work.State == state.Stopped || work.State == state.Done && work.CalledOff()
		givenUp := stopped && (closure.Dropped || slices.Contains(closure.Abandon, work.Name))
		ready := work.Result == state.Ready && work.State == state.Done && !stopped
		switch {
		case work.Open():
			obstacles = append(obstacles, fmt.Sprintf("%s is %s", work.Name, work.Standing()))
		case work.Boarded():
			obstacles = append(obstacles, work.Name+" is on the train")
		case work.Unmerged() && ready && (work.Change() == nil || work.Change().Head != work.Head):
			obstacles = append(obstacles, work.Name+" is about to board the train")
		case work.Unmerged() && !givenUp:
			obstacles = append(obstacles, work.Name+" has commits that have not landed (to give them up, stop it and name it in abandon)")
		case work.Unmerged():
			closing.Abandoned = append(closing.Abandoned, work.Name)
		}
	}
	for _, gate := range b.Gates {
		if gate.Order == order.Name && !gate.Ended() && !b.Office.Refuses(gate.ID, gate.Term) {
			obstacles = append(obstacles, fmt.Sprintf("the gated command %s is %s", Quote(gate.Line, lineQuote), gate.State))
		}
	}
	closing.Findings = closing.Findings[:min(len(closing.Findings), mostAgents)]
	for i, finding := range closing.Findings {
		closing.Findings[i].Text = excerpt.Start(finding.Text, usualQuote)
	}
	current := order.Trial.Round > 0 && order.Trial.Landed == trial.Landed
	trial.Round = order.Trial.Round + 1
	switch {
	case len(obstacles) > 0:
		return closing, trial, errors.New(strings.Join(obstacles, "; "))
	case order.Check == "" || closure.Dropped || current && order.Tried != nil && order.Tried.Passed:
		return closing, trial, nil
	case current && order.Tried == nil:
		trial = order.Trial
	}
	return closing, trial, errUntried
}
