package train

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
)

// pulls is what the train knows of the forge's open requests.
type pulls struct {
	open    map[string]Pull // by branch
	fetched time.Time
	// busy means that more are to be opened or closed. A step does one, since the
	// forge wants a pause after each.
	busy bool
	// tidy means that no landed change had its request open at the last look.
	tidy bool
}

// fetchPulls learns of labels, and of requests that someone closed.
func (t *Train) fetchPulls(ctx context.Context) error {
	if t.rules.GitHub == nil {
		return nil
	}
	open, err := t.forge.Pulls(ctx)
	if err != nil {
		return err
	}
	t.pulls.open, t.pulls.fetched = open, t.Now()
	for _, c := range t.changes {
		pull, listed := open[c.Branch]
		if !listed && c.pull != nil { // a list can lag, or shift between its pages
			if pull, listed, err = t.forge.Pull(ctx, c.pull.Number); err != nil {
				return err
			}
		}
		if listed {
			c.pull, c.closed = &pull, false
		} else if c.pull != nil && !c.closed {
			c.closed, t.nextLook = true, time.Time{} // it may have been merged
		}
	}
	return nil
}

// tendPulls gives each change a request, and closes those of landed changes. It
// works from the records, so it also finishes what a crash cut short.
func (t *Train) tendPulls(ctx context.Context) error {
	t.pulls.busy = false
	if !t.fit() || t.rules.GitHub == nil {
		t.pulls = pulls{tidy: true}
		for _, c := range t.changes {
			c.pull, c.closed = nil, false
		}
		return nil
	}
	for _, c := range t.changes {
		if c.closed {
			t.pulls.busy = true
			return t.closedOutside(ctx, c)
		}
	}
	if t.Now().Sub(t.pulls.fetched) >= t.lookEvery() {
		if err := t.fetchPulls(ctx); err != nil {
			return err
		}
	}
	for _, c := range t.changes {
		if c.pull == nil && c.admitted() && c.refused.over(t.Now()) {
			t.pulls.busy = true
			return t.openPull(ctx, c)
		}
	}
	for _, branch := range t.Records.Branches() {
		// A request that has newer commits is still the author's.
		if pull, open := t.pulls.open[branch.Name]; open && branch.Latest().Landed() && branch.Latest().Ending.Head == pull.Head {
			t.pulls.busy = true
			defer delete(t.pulls.open, branch.Name)
			return t.forge.Close(ctx, pull, fmt.Sprintf("Landed on `%s` as %s.", t.Base, branch.Latest().Ending.Commit))
		}
	}
	t.pulls.tidy = true
	return nil
}

// closedOutside ends a change whose request someone merged or closed.
func (t *Train) closedOutside(ctx context.Context, c *change) error {
	if err := t.squash(ctx, c); err != nil || t.find(c.ID) == nil {
		return err
	}
	return t.reject(c, state.Dropped, "its pull request was closed")
}

func (t *Train) openPulls(ctx context.Context, stack plan.Stack) error {
	for _, car := range stack.Cars {
		if c := t.find(car.Change); c.pull == nil {
			if err := t.openPull(ctx, c); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Train) openPull(ctx context.Context, c *change) error {
	pull, err := t.forge.Open(ctx, c.Branch, c.patch.Title, c.patch.Body)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		t.park(c, refusal)
		return nil
	} else if err == nil {
		c.pull, t.pulls.open[c.Branch] = &pull, pull
	}
	return err
}
