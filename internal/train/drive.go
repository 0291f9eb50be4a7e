package train

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
)

// A coupling is a patch on a commit. Each is made once, so that the planner
// meets the same commit again.
type coupling struct {
	patch, parent string
	merge         bool
}

// merging reports whether changes land through their pull requests.
func (t *Train) merging() bool {
	return t.rules.GitHub != nil && (t.protected || t.rules.GitHub.Merge)
}

func (t *Train) mayRide(c *change) bool {
	wanted := !c.held() && !c.withdrawn() && !c.closed && t.heldWithin(c) == ""
	return wanted && t.fit() && c.admitted() && c.refused.over(t.Now()) && (c.pull != nil || !t.merging())
}

// drive does what the planner says, until it says no more.
func (t *Train) drive(ctx context.Context) error {
	t.doubtRedBase()
	for !t.nextLook.IsZero() || len(t.changes) == 0 {
		if err := t.stack(ctx); err != nil {
			return err
		}
		next := plan.Decide(&t.plan)
		t.cancel(func(run plan.Run) bool { return slices.Contains(next.Cancel, run.ID) })
		if t.burst.lasts(t.Now()) {
			next.Start = nil
		}
		for _, stack := range next.Start {
			t.start(stack)
		}
		for _, stack := range next.Reject {
			if err := t.blame(stack); err != nil {
				return err
			}
		}
		if len(next.Land.Cars) > 0 {
			if err := t.land(ctx, next.Land); err != nil {
				return err
			}
		} else if len(next.Start)+len(next.Reject) == 0 {
			break
		}
	}
	return nil
}

// doubtRedBase checks a red base again from time to time.
func (t *Train) doubtRedBase() {
	if !t.plan.BaseIsRed() || !t.redBase.over(t.Now()) || len(t.changes) == 0 {
		return
	}
	if t.redBase.until.IsZero() {
		t.redBase.extend(t.Now(), 5*time.Minute, time.Hour)
	} else {
		t.redBase.until = time.Time{}
		t.plan.Doubt()
	}
}

// stack tells the planner what may ride, and couples the lineup that it asks for.
func (t *Train) stack(ctx context.Context) error {
	t.plan.Slots, t.plan.Batch, t.plan.Changes = t.rules.Slots, t.rules.Batch, nil
	if t.singly || t.merging() || slices.ContainsFunc(t.changes, func(c *change) bool { return c.wasRefused() && t.mayRide(c) }) {
		t.plan.Batch = 1
	}
	for _, c := range t.changes {
		if t.mayRide(c) {
			t.plan.Changes = append(t.plan.Changes, plan.Change{ID: c.ID, Approved: t.approved(c), Last: c.patch.EditsSettings})
		}
	}
	stack := plan.Stack{Base: t.plan.Base}
	for _, id := range plan.Lineup(&t.plan) {
		c := t.find(id)
		commit, err := t.couple(ctx, c, stack.Tip())
		if err != nil {
			return err
		} else if commit != "" {
			stack.Cars = append(stack.Cars, plan.Car{Change: id, Commit: commit})
			continue
		}
		// One that conflicts only with a car ahead waits: that car may never land.
		if commit, err = t.couple(ctx, c, stack.Base); err != nil {
			return err
		} else if commit == "" && c.patch.Onto != stack.Base {
			if err := t.squash(ctx, c); err != nil {
				return err
			}
			return t.stack(ctx)
		}
	}
	t.plan.Stack = stack
	return nil
}

func (t *Train) couple(ctx context.Context, c *change, parent string) (string, error) {
	key := coupling{c.patch.Commit, parent, t.merging()}
	if commit, known := t.cars[key]; known {
		return commit, nil
	}
	commit, err := t.Repo.Couple(ctx, c.patch, parent, key.merge)
	if err == nil {
		t.cars[key] = commit
	}
	return commit, err
}

// blame rejects the last car of a stack.
func (t *Train) blame(stack plan.Stack) error {
	c := t.find(stack.Cars[len(stack.Cars)-1].Change)
	failure := t.outcome(stack.Tip())
	reason := "the check failed twice: " + failure.Summary
	if len(failure.under) > 0 {
		reason += "; it may pass alone, as these landed ahead of it: " + Brief(strings.Join(failure.under, ", "))
	}
	return t.end(c, failure.decides(state.Ending{Cause: state.FailedCheck, Reason: reason}))
}
