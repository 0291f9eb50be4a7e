package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleetfs/fleet/internal/pace"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/plan"
)

// Await waits for the required checks on a trial's commit, which is on GitHub.
func (c *Client) Await(ctx context.Context, trial train.Trial, report func(train.Result)) train.Result {
	const firstPoll, slowestPoll, mostErrors = 250 * time.Millisecond, 10 * time.Second, 5
	w := watch{Client: c, trial: trial, rerun: trial.Again}
	deadline, errorsInARow := time.Now().Add(trial.Settings.CheckTimeout), 0
	for poll := firstPoll; ; poll = min(poll*3/2, slowestPoll) {
		s, err := w.look(ctx)
		if errorsInARow++; err == nil {
			errorsInARow = 0
		}
		wait := poll
		switch delay, limited := errors.AsType[*train.Delay](err); {
		case limited:
			report(train.Result{Outcome: plan.Running, Summary: delay.Reason})
			wait, errorsInARow = time.Until(delay.Until), 0
		case errorsInARow >= mostErrors:
			return train.Result{Err: err}
		case err != nil:
		case len(s.failed) > 0 && !w.rerun:
			return train.Result{Outcome: plan.Red, Summary: s.String(), Log: train.LastLines(c.details(ctx, s), train.FullLog)}
		case s.String() == "":
			return train.Result{Outcome: plan.Green}
		case time.Now().After(deadline):
			return w.timedOut(s)
		default:
			report(train.Result{Outcome: plan.Running, Summary: s.String()})
		}
		if !pace.Sleep(ctx, wait) {
			return train.Result{Err: context.Cause(ctx)}
		}
	}
}

type watch struct {
	*Client
	trial train.Trial
	rerun bool    // the failed checks are yet to be asked to run again
	stale []int64 // check runs that were
}

func (w *watch) look(ctx context.Context) (standing, error) {
	required, err := w.requirements(ctx, *w.trial.Settings.GitHub)
	if err != nil {
		return standing{}, err
	} else if len(required) == 0 && w.trial.Settings.Check == "" {
		return standing{}, errors.New("GitHub no longer requires any check")
	}
	checks, err := w.checksOf(ctx, w.trial.Commit)
	if err != nil {
		return standing{}, err
	}
	for i, check := range checks {
		if check.suite != 0 && check.failed() && slices.Contains(w.stale, check.id) {
			checks[i].conclusion = ""
		}
	}
	s := sortChecks(required, checks)
	if w.trial.Merging && w.trial.Branch == "" {
		s.missing = nil // this is the base, and checks may run only for pull requests
	}
	if !w.rerun {
		return s, nil
	}
	for _, failed := range s.failed {
		if asked, early, err := w.runAgain(ctx, failed); err != nil || early {
			return s, err
		} else if asked {
			for _, check := range checks {
				if check.suite == failed.suite {
					w.stale = append(w.stale, check.id)
				}
			}
			return w.look(ctx)
		}
	}
	w.rerun = false
	return s, nil
}

// runAgain asks for a check's rerun. A status cannot be asked, and an app may
// refuse: then its first word stands. A workflow must have ended first.
func (c *Client) runAgain(ctx context.Context, failed check) (asked, early bool, err error) {
	switch {
	case failed.suite == 0, failed.conclusion == "skipped", failed.conclusion == "neutral":
		return false, false, nil
	case failed.actions:
		var runs *gh.WorkflowRuns
		if runs, _, err = c.api.Actions.ListRepositoryWorkflowRuns(ctx, c.owner, c.repo, &gh.ListWorkflowRunsOptions{CheckSuiteID: failed.suite}); err != nil {
			break
		} else if len(runs.WorkflowRuns) == 0 || runs.WorkflowRuns[0].GetStatus() != "completed" {
			return false, len(runs.WorkflowRuns) > 0, nil
		}
		_, err = c.api.Actions.RerunFailedJobsByID(ctx, c.owner, c.repo, runs.WorkflowRuns[0].GetID())
	default:
		_, err = c.api.Checks.ReRequestCheckSuite(ctx, c.owner, c.repo, failed.suite)
	}
	if answer, ok := errors.AsType[*gh.ErrorResponse](err); ok && answer.Response.StatusCode < http.StatusInternalServerError {
		return false, false, nil
	}
	return err == nil, false, err
}

func (w *watch) timedOut(s standing) train.Result {
	summary := fmt.Sprintf("%s after %v", s, w.trial.Settings.CheckTimeout)
	if len(s.missing) > 0 && !w.trial.Merging {
		summary += " (it must run on pushes to fleet-train/*, or else set `github.merge`)"
	}
	return train.Result{Outcome: plan.Red, Summary: summary, Log: summary + "\n"}
}

// jobLog returns the end of an Actions job's output, if it can be had.
func (c *Client) jobLog(ctx context.Context, job int64) string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	address, _, err := c.api.Actions.GetWorkflowJobLogs(ctx, c.owner, c.repo, job, 1)
	if err != nil {
		return ""
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return ""
	}
	response, err := http.DefaultClient.Do(request) // the address is signed, and needs no token
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	log, err := io.ReadAll(io.LimitReader(response.Body, 32<<20))
	if err != nil || response.StatusCode != http.StatusOK {
		return ""
	}
	return train.LastLines(string(log), train.FullLog*2/3)
}
