package train

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
)

// land moves the base to the tip of a stack that has passed, or leaves the train
// in a state in which the planner will not ask for that again at once.
func (t *Train) land(ctx context.Context, stack plan.Stack) error {
	// A hold, a drop or a label may have come while the cars were coupled.
	t.read()
	if err := t.fetchPulls(ctx); err != nil {
		return err
	}
	if slices.ContainsFunc(stack.Cars, func(car plan.Car) bool {
		c := t.find(car.Change)
		return c == nil || !t.mayRide(c) || !t.approved(c)
	}) {
		return nil
	}
	if t.rules.GitHub != nil && slices.ContainsFunc(stack.Cars, func(car plan.Car) bool { return t.find(car.Change).pull == nil }) {
		return t.openPulls(ctx, stack)
	}
	land := t.push
	if t.merging() {
		land = t.merge
	}
	err := land(ctx, stack)
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		t.refuse(stack, refusal)
	} else if !errors.Is(err, ErrMoved) {
		return err
	}
	t.nextLook = time.Time{}
	return nil
}

func (t *Train) push(ctx context.Context, stack plan.Stack) error {
	if err := t.Repo.Push(ctx, stack.Base, stack.Tip()); err != nil {
		return err
	}
	// Should a record fail to be written, the next squash finds the trailer.
	landed := make([]*change, len(stack.Cars))
	for i, car := range stack.Cars {
		landed[i] = t.find(car.Change)
		landed[i].patch.Commit, landed[i].patch.Landed = "", car.Commit
		if landed[i].patch.EditsSettings {
			t.nextLook = time.Time{}
		}
	}
	passed := t.outcome(stack.Tip())
	t.plan.Land(stack)
	t.forgetCars()
	if slices.ContainsFunc(t.changes, (*change).wasRefused) {
		t.singly = false // the remote takes the others
	}
	for _, c := range landed {
		if err := t.end(c, t.landing(c, c.patch.Landed, passed)); err != nil {
			return err
		}
	}
	return nil
}

// merge has the forge land one request, which is up to date with the base.
func (t *Train) merge(ctx context.Context, stack plan.Stack) error {
	// The forge cannot be told which base to expect, so look as late as can be.
	t.nextLook = time.Time{}
	if err := t.look(ctx); err != nil || t.plan.Base != stack.Base {
		return err
	}
	c, passed := t.find(stack.Cars[0].Change), t.outcome(stack.Tip())
	commit, err := t.forge.Merge(ctx, *c.pull, stack.Tip(), c.patch.Title, c.patch.Message())
	if err != nil {
		return err
	}
	t.nextLook = time.Time{}
	if err := t.look(ctx); err != nil {
		return err
	}
	same, err := t.Repo.SameTree(ctx, commit, stack.Tip())
	if err != nil {
		return err
	}
	ending := t.landing(c, commit, passed)
	if !same {
		ending.Reason = fmt.Sprintf("what landed is NOT the tree that was tested: %s moved as GitHub merged it; require branches to be up to date", t.Base)
	}
	return t.end(c, ending)
}

func (t *Train) landing(c *change, commit string, passed checked) state.Ending {
	if t.plan.Flaky[c.ID] {
		return c.failure.decides(state.Ending{Commit: commit, Reason: "flaky: the check failed, then passed"})
	}
	passed.Log = LastLines(passed.Log, briefLog)
	return passed.decides(state.Ending{Commit: commit})
}

func (t *Train) refuse(stack plan.Stack, refusal *Refusal) {
	switch {
	case refusal.Protected && t.rules.GitHub != nil && !t.merging():
		t.protected = true
	case len(stack.Cars) > 1:
		t.singly = true
	default:
		t.park(t.find(stack.Cars[0].Change), refusal)
		return
	}
	t.cancel(func(plan.Run) bool { return true })
	t.plan.Reset(t.plan.Base)
}

// park sets aside a change that the remote refused, to be tried again later.
func (t *Train) park(c *change, refusal *Refusal) {
	c.refusal = refusal.Reason
	if refusal.Protected && t.rules.GitHub == nil {
		c.refusal += "; set `github: true` to land through pull requests"
	}
	c.refused.extend(t.Now(), 5*time.Second, 30*time.Minute)
}

// forgetCars keeps the couplings that a stack or a check can still meet.
func (t *Train) forgetCars() {
	wanted := map[string]bool{t.plan.Base: true}
	keep := func(stack plan.Stack) {
		for _, car := range stack.Cars {
			wanted[car.Commit] = true
		}
	}
	keep(t.plan.Stack)
	for _, run := range t.plan.Runs {
		keep(run.Stack)
	}
	maps.DeleteFunc(t.cars, func(key coupling, _ string) bool { return !wanted[key.parent] })
}
