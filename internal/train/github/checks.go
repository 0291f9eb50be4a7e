package github

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"
)

// A check is a check run or a commit status.
type check struct {
	name       string
	id         int64
	app, suite int64 // 0 for a status
	actions    bool
	// conclusion is "" until it has ended.
	conclusion   string
	detail, link string
}

func (c check) failed() bool { return c.conclusion != "" && c.conclusion != "success" }

// checksOf returns the latest word of each check on a commit.
func (c *Client) checksOf(ctx context.Context, commit string) (checks []check, err error) {
	page := gh.ListOptions{PerPage: perPage}
	for run, err := range c.api.Checks.ListCheckRunsForRefIter(ctx, c.owner, c.repo, commit, &gh.ListCheckRunsOptions{ListOptions: page}) {
		if err != nil {
			return nil, err
		}
		found := check{
			name: run.GetName(), id: run.GetID(), app: run.GetApp().GetID(), suite: run.GetCheckSuite().GetID(), actions: run.GetApp().GetSlug() == "github-actions",
			detail: strings.TrimSpace(run.GetOutput().GetTitle() + "\n" + run.GetOutput().GetSummary()), link: run.GetHTMLURL(),
		}
		if run.GetStatus() == "completed" {
			found.conclusion = cmp.Or(run.GetConclusion(), "no conclusion")
		}
		checks = append(checks, found)
	}
	for status, err := range c.api.Repositories.ListCombinedStatusIter(ctx, c.owner, c.repo, commit, &page) {
		if err != nil {
			return nil, err
		}
		checks = append(checks, check{name: status.GetContext(), id: status.GetID(), conclusion: strings.TrimPrefix(status.GetState(), "pending"), detail: status.GetDescription(), link: status.GetTargetURL()})
	}
	return slices.DeleteFunc(slices.Clone(checks), func(old check) bool {
		return slices.ContainsFunc(checks, func(other check) bool { return other.name == old.name && other.suite == old.suite && other.id > old.id })
	}), nil
}

// A standing is the required checks of a commit, sorted. Only success is a pass:
// a check that was skipped, cancelled or neutral has tested nothing.
type standing struct {
	missing, pending []string
	failed           []check
}

func sortChecks(required []requirement, checks []check) (s standing) {
	for _, need := range required {
		found := false
		for _, check := range checks {
			// A status does not tell which app set it.
			if check.name != need.name || need.app > 0 && check.app != 0 && check.app != need.app {
				continue
			}
			if found = true; check.failed() {
				s.failed = append(s.failed, check)
			} else if check.conclusion == "" {
				s.pending = append(s.pending, check.name)
			}
		}
		if !found {
			s.missing = append(s.missing, need.name)
		}
	}
	return s
}

func (s standing) String() string {
	var parts []string
	for _, check := range s.failed {
		parts = append(parts, fmt.Sprintf("the required check %s ended in %s", check.name, check.conclusion))
	}
	for _, name := range s.missing {
		parts = append(parts, "the required check "+name+" is missing")
	}
	for _, name := range s.pending {
		parts = append(parts, "the required check "+name+" is not finished")
	}
	return strings.Join(parts, "; ")
}

// details returns what GitHub says of the failed checks, for an author who cannot look.
func (c *Client) details(ctx context.Context, s standing) string {
	text := s.String() + "\n"
	for _, check := range s.failed {
		text += fmt.Sprintf("\n%s: %s\n%s\n", check.name, check.link, check.detail)
		if check.suite == 0 {
			continue
		}
		notes, _, _ := c.api.Checks.ListCheckRunAnnotations(ctx, c.owner, c.repo, check.id, &gh.ListOptions{PerPage: 20})
		for _, note := range notes {
			text += fmt.Sprintf("%s:%d: %s\n", note.GetPath(), note.GetStartLine(), note.GetMessage())
		}
		if check.actions {
			text += c.jobLog(ctx, check.id)
		}
	}
	return text
}
