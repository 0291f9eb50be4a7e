package runner

import (
	"cmp"
	"time"

	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/standing"
)

// A spending is a run's side of its budgets.
type spending struct {
	// estimate is what has been charged by the settings' prices, for a turn whose
	// tool names the cost only at its end.
	estimate int64
	// refusal is why the run was cut off.
	refusal error
}

func (r *run) account() standing.Account {
	return standing.Account{Ledger: r.actor.ledger, Settings: r.actor.currentSettings(), Grant: r.grant}
}

// checkBudget refuses a run that has nothing to spend, or no way to count it.
func (r *run) checkBudget(driver harness.Harness) (left int64, err error) {
	account := r.account()
	if !account.Capped() {
		return 0, nil
	}
	if _, silent := driver.(harness.Unpriced); silent {
		if _, err := standing.Price(account.Settings, r.task.Profile, 0, 0, 0); err != nil {
			return 0, err
		}
	}
	return account.Left(time.Now())
}

// charge counts usage, and ends the run once a budget is spent. It returns the
// usage with its cost.
func (r *run) charge(usage harness.Usage) harness.Usage {
	account := r.account()
	if !account.Capped() {
		return usage
	}
	nanos, err := standing.Price(account.Settings, r.task.Profile, usage.Input, usage.Cached, usage.Output)
	switch {
	case !usage.Priced:
		usage.Nanos = nanos
	case usage.Nanos > 0:
		nanos, r.estimate, err = usage.Nanos-r.estimate, 0, nil
	default:
		r.estimate, err = r.estimate+nanos, nil
	}
	if nanos != 0 {
		err = cmp.Or(err, account.Charge(nanos, time.Now()))
	}
	if _, spent := account.Left(time.Now()); cmp.Or(err, spent) != nil {
		r.refusal = cmp.Or(r.refusal, err, spent)
		r.cancel()
	}
	return usage
}
