package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/internal/train/settings"
)

// How much of a check's output travels: of one that failed, and of any other.
const (
	FullLog  = 12 << 10
	briefLog = 2 << 10
)

// status says where everything stands. The sizes keep it within one record.
func (t *Train) status() state.TrainStatus {
	status := state.TrainStatus{
		Epoch: t.host.Epoch, Look: t.host.Look, Base: t.Base, Commit: t.plan.Base,
		Unset: errors.Is(t.unfit, settings.ErrNoCheck),
	}
	switch {
	case t.troubles >= patience && t.trouble != nil:
		status.Trouble = Brief(t.trouble.Error())
	case t.trouble != nil:
	case t.unfit != nil:
		status.Trouble = Brief(t.unfit.Error())
	}
	suspects := plan.Suspects(&t.plan)
	for _, c := range t.changes[:min(len(t.changes), state.MostStandings)] {
		standing := state.Standing{Change: c.ID, Hold: c.Of.Hold.Order}
		standing.Stage, standing.Reason = t.standing(c, status.Trouble, suspects[c.ID])
		standing.Reason = Brief(standing.Reason)
		if c.pull != nil {
			standing.Pull = c.pull.URL
		}
		status.Changes = append(status.Changes, standing)
	}
	status.Checks = t.checkRuns()
	return status
}

// checkRuns returns the latest checks, newest first.
func (t *Train) checkRuns() (checks []state.CheckRun) {
	const mostChecks, mostCars = 8, 100
	for _, run := range slices.Backward(t.plan.Runs) {
		trial, size := t.trials[run.ID], briefLog
		if slices.ContainsFunc(checks, func(later state.CheckRun) bool { return later.Commit == run.Tip() }) {
			continue // its rerun stands for it
		}
		if run.Outcome == plan.Red && run.Tip() == t.plan.Base {
			size = FullLog
		} else if len(checks) >= mostChecks {
			continue
		}
		check := state.CheckRun{
			Commit: run.Tip(), Changes: []string{}, Outcome: string(run.Outcome), Since: trial.began,
			Ended: trial.ended, Summary: Brief(trial.Summary), Log: LastLines(trial.Log, size),
		}
		for _, car := range run.Cars[:min(len(run.Cars), mostCars)] {
			if t.find(car.Change) != nil {
				check.Changes = append(check.Changes, car.Change)
			}
		}
		if len(check.Changes) > 0 || run.Tip() == t.plan.Base {
			checks = append(checks, check)
		}
	}
	return checks
}

func (t *Train) standing(c *change, trouble string, suspects int) (state.Stage, string) {
	passed, running := t.checksOf(c)
	switch {
	case c.Of.HeldBy != "" && !c.withdrawn():
		return state.Held, "by " + c.Of.HeldBy
	case c.held() && !c.withdrawn():
		return state.Held, "by the hold label on its pull request"
	case t.heldWithin(c) != "" && !c.withdrawn():
		return state.Held, t.heldWithin(c)
	case trouble != "":
		return state.Blocked, trouble
	case t.trouble != nil:
		return state.InQueue, t.trouble.Error()
	case !c.refused.over(t.Now()):
		return state.Blocked, c.refusal
	case suspects > 1:
		return state.Checking, fmt.Sprintf("one of %d suspects for a failed check", suspects)
	case suspects == 1:
		return state.Checking, "its check failed, which is being confirmed: " + c.failure.Summary
	case passed && !t.approved(c):
		return state.Reviewing, t.reviewNote(c)
	case running != nil:
		return state.Checking, strings.Trim(running.Summary+"; "+t.reviewNote(c), "; ")
	case t.plan.BaseIsRed() && t.stalled():
		return state.Blocked, fmt.Sprintf("%s itself fails the check (%s); see `fleet train log`", t.Base, t.outcome(t.plan.Base).Summary)
	case passed:
		return state.InQueue, "it passed on top of a change that is in review"
	}
	return state.InQueue, t.reviewNote(c)
}

// checksOf finds the checks that could land a change as things stand.
func (t *Train) checksOf(c *change) (passed bool, running *trial) {
	for _, run := range t.plan.Runs {
		if slices.ContainsFunc(run.Beyond(t.plan.Base), func(car plan.Car) bool { return car.Change == c.ID }) {
			passed = passed || run.Outcome == plan.Green
			if run.Outcome == plan.Running {
				running = t.trials[run.ID]
			}
		}
	}
	return passed, running
}

// stalled reports whether no check is running, or about to, that might mend the base.
func (t *Train) stalled() bool {
	return !t.burst.lasts(t.Now()) && !t.nextLook.IsZero() && !slices.ContainsFunc(t.plan.Runs, func(run plan.Run) bool {
		return run.Outcome == plan.Running || run.Outcome == plan.Green && len(run.Beyond(t.plan.Base)) > 0
	})
}

func (t *Train) reviewNote(c *change) string {
	covering := c.inspected(c.inspection)
	if covering == nil || t.approved(c) {
		return ""
	}
	return covering.Reviewer() + " " + cmp.Or(c.reviewing.waits, "is reviewing it")
}
