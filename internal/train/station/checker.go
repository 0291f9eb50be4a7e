package station

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/repos"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/plan"
	"github.com/fleetfs/fleet/internal/train/yard"
)

// A checker runs the settings' command and GitHub's checks side by side. A commit
// passes when both do.
type checker struct {
	ctx     context.Context // the train's
	yard    *yard.Yard
	forge   *forge
	repo    string
	running sync.WaitGroup
}

type check func(context.Context, train.Trial, func(train.Result)) train.Result

func (c *checker) Start(trial train.Trial, report func(train.Result)) func() {
	var checks []check
	if trial.Settings.Check != "" {
		checks = append(checks, c.here)
	}
	if trial.Settings.GitHub != nil {
		checks = append(checks, c.onGitHub)
	}
	ctx, cancel := context.WithCancel(c.ctx)
	results := make(chan train.Result, len(checks))
	for _, check := range checks {
		c.running.Go(func() { results <- check(ctx, trial, report) })
	}
	c.running.Go(func() {
		defer cancel()
		var result train.Result
		for range checks {
			earlier := result
			result = <-results
			if result.Outcome != plan.Green {
				break
			}
			result.Log = cmp.Or(result.Log, earlier.Log)
		}
		if ctx.Err() == nil {
			report(result)
		}
	})
	return cancel
}

func (c *checker) here(ctx context.Context, trial train.Trial, report func(train.Result)) train.Result {
	dir, _ := home.Dir()
	repo, err := repos.Find(dir, c.repo) // each time, as its owner may take --unconfined back
	if err != nil {
		return train.Result{Err: err}
	}
	settings, loadErr := home.Load()
	root, rootErr := home.Root()
	policy, err := confine.For(ctx, settings, repo)
	if policy != nil {
		err = errors.Join(err, loadErr, rootErr)
	}
	if err != nil {
		return train.Result{Err: err}
	}
	return c.yard.Check(ctx, trial, policy.Hiding(root), report) // a check has no use for anyone's mail
}

func (c *checker) onGitHub(ctx context.Context, trial train.Trial, report func(train.Result)) train.Result {
	client, err := c.forge.client(ctx)
	if err != nil {
		return train.Result{Err: err}
	}
	required, err := client.Required(ctx, *trial.Settings.GitHub)
	if err == nil && (required > 0 || trial.Merging) {
		err = c.yard.Publish(ctx, trial)
	}
	switch {
	case err != nil:
		return train.Result{Err: err}
	case required == 0 && trial.Settings.Check != "":
		return train.Result{Outcome: plan.Green}
	}
	return client.Await(ctx, trial, report)
}
