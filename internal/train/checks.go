package train

import (
	"errors"
	"maps"
	"slices"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/protocol"
)

// checked is what a check of a commit has reported.
type checked struct {
	Result
	commit string
	// under names the branches under its last car that were on the train with it.
	under        []string
	began, ended protocol.Timestamp
}

// decides returns an ending with the check that settled it.
func (c checked) decides(ending state.Ending) state.Ending {
	ending.Checked, ending.Log, ending.CheckBegan, ending.CheckEnded = c.commit, c.Log, c.began, c.ended
	return ending
}

// A trial is one of the planner's runs.
type trial struct {
	checked
	cancel func()
}

type report struct {
	run int
	Result
}

func (t *Train) start(stack plan.Stack) {
	request := Trial{Commit: stack.Tip(), Settings: t.rules, Merging: t.merging(), Again: t.plan.Fails(stack.Tip()) > 0}
	var under []string
	for i, car := range stack.Cars {
		if c := t.find(car.Change); c != nil && i < len(stack.Cars)-1 {
			under = append(under, c.Branch)
		} else if c != nil {
			under = slices.Concat(c.ahead, under)
			if t.merging() {
				request.Branch, request.Head = c.Branch, c.patch.Head
			}
		}
	}
	run := t.plan.Start(stack)
	started := &trial{checked: checked{Result{Outcome: plan.Running}, stack.Tip(), under, protocol.At(t.Now()), ""}}
	t.trials[run] = started
	started.cancel = t.Checker.Start(request, func(result Result) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.reports = append(t.reports, report{run, result})
		if result.Outcome != plan.Running {
			t.Wake()
		}
	})
}

// cancel stops the running checks that are unwanted.
func (t *Train) cancel(unwanted func(plan.Run) bool) {
	for _, run := range slices.Clone(t.plan.Runs) {
		if run.Outcome == plan.Running && unwanted(run) {
			t.trials[run.ID].cancel()
			t.plan.Cancel(run.ID)
		}
	}
}

// collect tells the planner what the checks have reported. It returns why one
// of them could not run.
func (t *Train) collect() (trouble error) {
	t.mu.Lock()
	reports := t.reports
	t.reports = nil
	t.mu.Unlock()
	for _, report := range reports {
		i := slices.IndexFunc(t.plan.Runs, func(run plan.Run) bool { return run.ID == report.run && run.Outcome == plan.Running })
		if i < 0 {
			continue
		}
		run, trial := t.plan.Runs[i], t.trials[report.run]
		var last *change
		if len(run.Cars) > 0 {
			last = t.find(run.Cars[len(run.Cars)-1].Change)
		}
		trial.Result = report.Result
		if report.Err != nil {
			t.plan.Cancel(run.ID)
			trouble = errors.Join(trouble, t.couldNotCheck(last, report.Err))
		} else if report.Outcome != plan.Running {
			t.plan.End(run.ID, report.Outcome)
			t.troubles, t.setback, trial.ended = 0, backoff{}, protocol.At(t.Now())
		}
		if report.Outcome == plan.Red && last != nil {
			last.failure = trial.checked
		}
	}
	maps.DeleteFunc(t.trials, func(id int, _ *trial) bool {
		return !slices.ContainsFunc(t.plan.Runs, func(run plan.Run) bool { return run.ID == id })
	})
	return trouble
}

// couldNotCheck keeps trouble with one change's own branch from the others.
func (t *Train) couldNotCheck(c *change, err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok && c != nil {
		t.park(c, refusal)
		return nil
	} else if errors.Is(err, ErrMoved) && c != nil {
		return t.reject(c, state.Dropped, "the branch has changed since it boarded: add it again")
	}
	return err
}

// outcome returns the latest finished check of a commit.
func (t *Train) outcome(commit string) checked {
	for _, run := range slices.Backward(t.plan.Runs) {
		if run.Outcome != plan.Running && run.Tip() == commit {
			return t.trials[run.ID].checked
		}
	}
	return checked{}
}
