package github

import (
	"context"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"github.com/fleetfs/fleet/internal/train"
)

// Pulls returns the open requests to the base, by branch. Those from forks are
// left out: a fork's branch may have the name of one of ours.
func (c *Client) Pulls(ctx context.Context) (map[string]train.Pull, error) {
	open := map[string]train.Pull{}
	options := &gh.PullRequestListOptions{State: "open", Base: c.base, Direction: "asc", ListOptions: gh.ListOptions{PerPage: perPage}}
	for request, err := range c.api.PullRequests.ListIter(ctx, c.owner, c.repo, options) {
		if err != nil {
			return nil, err
		}
		if request.GetHead().GetRepo().GetID() == request.GetBase().GetRepo().GetID() {
			open[request.GetHead().GetRef()] = pullOf(request)
		}
	}
	return open, nil
}

// Pull returns one request, and whether it is open.
func (c *Client) Pull(ctx context.Context, number int) (train.Pull, bool, error) {
	request, _, err := c.api.PullRequests.Get(ctx, c.owner, c.repo, number)
	if err != nil {
		return train.Pull{}, false, err
	}
	return pullOf(request), request.GetState() == "open" && request.GetBase().GetRef() == c.base, nil
}

func pullOf(request *gh.PullRequest) train.Pull {
	held := slices.ContainsFunc(request.Labels, func(label *gh.Label) bool { return strings.EqualFold(label.GetName(), "hold") })
	return train.Pull{Number: request.GetNumber(), URL: request.GetHTMLURL(), Head: request.GetHead().GetSHA(), Held: held}
}

// Open opens a request for a branch.
func (c *Client) Open(ctx context.Context, branch, title, body string) (train.Pull, error) {
	request, _, err := c.api.PullRequests.Create(ctx, c.owner, c.repo, gh.CreatePullRequest{Title: &title, Body: &body, Head: branch, Base: c.base})
	if err != nil {
		return train.Pull{}, refused(err, "open a pull request", http.StatusUnprocessableEntity)
	}
	return pullOf(request), nil
}

// Close ends a request, and then says why. In that order, a retry never repeats
// the comment.
func (c *Client) Close(ctx context.Context, pull train.Pull, comment string) error {
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.repo, pull.Number, &gh.PullRequest{State: new("closed")})
	if err == nil {
		_, _, err = c.api.Issues.CreateComment(ctx, c.owner, c.repo, pull.Number, gh.IssueCommentRequest{Body: comment})
	}
	return err
}

// Merge lands a request whose head is still the given commit: squashed, or by a
// merge commit where the repository or a ruleset allows no squash. A rebase is of
// no use, as it cannot carry the train's trailer.
func (c *Client) Merge(ctx context.Context, pull train.Pull, head, title, body string) (string, error) {
	repository, _, err := c.api.Repositories.Get(ctx, c.owner, c.repo)
	if err != nil {
		return "", err
	}
	rules, err := c.rulesets(ctx)
	if err != nil {
		return "", err
	}
	options := &gh.PullRequestOptions{CommitTitle: title, SHA: head, MergeMethod: "squash"}
	if rules.noSquash || repository.AllowSquashMerge != nil && !*repository.AllowSquashMerge {
		options.MergeMethod = "merge"
	}
	result, _, err := c.api.PullRequests.Merge(ctx, c.owner, c.repo, pull.Number, body, options)
	if err == nil && !result.GetMerged() {
		err = &train.Refusal{Reason: "GitHub did not merge: " + result.GetMessage()}
	}
	return result.GetSHA(), refused(err, "merge", http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusUnprocessableEntity)
}
