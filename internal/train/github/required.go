package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleetfs/fleet/internal/train/settings"
)

// A requirement is a check that must pass. An app above 0 is the only one whose
// word counts.
type requirement struct {
	name string
	app  int64
}

// Required counts the checks that a commit must pass.
func (c *Client) Required(ctx context.Context, rules settings.GitHub) (int, error) {
	required, err := c.requirements(ctx, rules)
	return len(required), err
}

func (c *Client) requirements(ctx context.Context, rules settings.GitHub) ([]requirement, error) {
	const fresh = 10 * time.Second
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.requiredAt) > fresh {
		protection, err := c.protection(ctx)
		if err != nil {
			return nil, err
		}
		rulesets, err := c.rulesets(ctx)
		if err != nil {
			return nil, err
		}
		c.required, c.requiredAt = slices.Concat(protection, rulesets.required), time.Now()
	}
	required := slices.Clone(c.required)
	for _, name := range rules.Checks {
		if !slices.ContainsFunc(required, func(r requirement) bool { return r.name == name }) {
			required = append(required, requirement{name: name})
		}
	}
	return required, nil
}

// protection reads the branch itself: its protection's own address takes an admin.
func (c *Client) protection(ctx context.Context) (required []requirement, err error) {
	const redirects = 3
	branch, _, err := c.api.Repositories.GetBranch(ctx, c.owner, c.repo, c.base, redirects)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s of %s/%s on GitHub (check the login with `gh auth status`): %w", c.base, c.owner, c.repo, err)
	}
	checks := branch.GetProtection().GetRequiredStatusChecks()
	for _, check := range checks.GetChecks() {
		required = append(required, requirement{check.Context, check.GetAppID()})
	}
	if len(required) == 0 {
		for _, name := range checks.GetContexts() {
			required = append(required, requirement{name: name})
		}
	}
	return required, nil
}

// A ruling is what the rulesets of the base ask, together.
type ruling struct {
	required []requirement
	noSquash bool
}

func (c *Client) rulesets(ctx context.Context) (all ruling, err error) {
	for options := (&gh.ListOptions{PerPage: perPage, Page: 1}); options.Page > 0; {
		rules, response, err := c.api.Repositories.ListRulesForBranch(ctx, c.owner, c.repo, c.base, options)
		// A server, or a plan, may have no rulesets.
		if answer, ok := errors.AsType[*gh.ErrorResponse](err); ok && (answer.Response.StatusCode == http.StatusNotFound || answer.Response.StatusCode == http.StatusForbidden) {
			break
		} else if err != nil {
			return all, err
		}
		for _, rule := range rules.GetRequiredStatusChecks() {
			for _, check := range rule.Parameters.RequiredStatusChecks {
				all.required = append(all.required, requirement{check.Context, check.GetIntegrationID()})
			}
		}
		for _, rule := range rules.GetPullRequest() {
			allowed := rule.Parameters.AllowedMergeMethods
			all.noSquash = all.noSquash || len(allowed) > 0 && !slices.Contains(allowed, gh.PullRequestMergeMethodSquash)
		}
		options.Page = response.NextPage
	}
	return all, nil
}
