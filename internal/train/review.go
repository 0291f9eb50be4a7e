package train

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/fleetfs/fleet/internal/state"
)

// reviewers is how many may end without a verdict before a change is rejected.
const reviewers = 2

// reviewing is how a review that has no verdict yet stands.
type reviewing struct {
	waits  string
	worked time.Duration // on this machine's clock
	seen   time.Time
}

func (c *change) inspected(id string) *state.Inspected {
	if i := slices.IndexFunc(c.Of.Inspections, func(i state.Inspected) bool { return i.ID == id }); i >= 0 {
		return &c.Of.Inspections[i]
	}
	return nil
}

func (t *Train) approved(c *change) bool {
	covering := c.inspected(c.inspection)
	return !t.rules.Review || covering != nil && covering.Verdict != nil && covering.Verdict.Result == state.Approve
}

func (t *Train) review(ctx context.Context) error {
	if !t.rules.Review || !t.fit() {
		return nil
	}
	return t.each(func(c *change) error {
		for again := c.admitted(); again; {
			var err error
			if again, err = t.inspect(ctx, c); err != nil {
				return err
			}
		}
		return nil
	})
}

// inspect takes a change's review one step on, and says whether another follows.
func (t *Train) inspect(ctx context.Context, c *change) (again bool, err error) {
	covering := c.inspected(c.inspection)
	switch {
	case covering == nil:
		return t.cover(ctx, c)
	case covering.Verdict == nil:
		return t.await(ctx, c, *covering)
	case covering.Verdict.Result == state.Approve:
		return false, nil
	case covering.Verdict.Result == state.Block:
		reason := "the review blocked it: " + covering.Verdict.Text
		if covering.Change != c.ID {
			reason = "it is the same patch that the review blocked: " + covering.Verdict.Text
		}
		return false, t.end(c, state.Ending{Cause: state.BlockedReview, Reason: reason, Findings: covering.Verdict.Findings})
	}
	c.inspection = ""
	return true, nil
}

// cover finds the review that holds for a patch, or asks for one. A block holds
// as long as an approval does, so boarding again buys no second opinion.
func (t *Train) cover(ctx context.Context, c *change) (again bool, err error) {
	request := state.Inspection{Change: c.ID, Head: c.patch.Head, Onto: c.patch.Onto, Patch: c.patch.Commit, Round: 1}
	var silent []string
	for _, earlier := range slices.Backward(c.Inspections()) {
		if earlier.Verdict != nil && earlier.Verdict.Result == "" {
			if earlier.Change == c.ID {
				silent = append(silent, earlier.Verdict.Text)
			}
			continue
		}
		difference, err := t.Repo.Difference(ctx, &earlier.Inspection, c.patch)
		switch {
		case err != nil:
			return false, err
		case difference.Same:
			c.inspection, c.reviewing = earlier.ID, reviewing{}
			return true, nil
		case earlier.Verdict != nil && request.After == "":
			request.After = earlier.ID
		}
	}
	if len(silent) >= reviewers {
		return false, t.reject(c, state.NoVerdict, "%d reviewers gave no verdict (%s); add it again for another", len(silent), silent[0])
	}
	if all := c.Of.Inspections; len(all) > 0 {
		request.Round = all[len(all)-1].Round + 1
	}
	return true, t.write(c, request)
}

func (t *Train) await(ctx context.Context, c *change, inspection state.Inspected) (again bool, err error) {
	progress, now := t.Reviewers.Progress(inspection), t.Now()
	if !progress.Started {
		var earlier *state.Inspection
		if after := c.inspected(inspection.After); after != nil {
			earlier = &after.Inspection
		}
		difference, err := t.Repo.Difference(ctx, earlier, c.patch)
		if err == nil {
			err = t.Reviewers.Start(ctx, c.Change, inspection, difference)
		}
		return false, err
	}
	if progress.Waits == "" && c.reviewing.waits == "" && !c.reviewing.seen.IsZero() {
		c.reviewing.worked += min(now.Sub(c.reviewing.seen), time.Minute) // the machine may have slept
	}
	c.reviewing.waits, c.reviewing.seen = progress.Waits, now
	if progress.Verdict == nil && c.reviewing.worked > t.rules.ReviewTimeout {
		progress.Verdict = &state.Verdict{Text: fmt.Sprintf("%s ran out of its %v", inspection.Reviewer(), t.rules.ReviewTimeout)}
	}
	if progress.Verdict == nil {
		return false, nil
	}
	progress.Verdict.Inspection = inspection.ID
	return true, t.write(c, *progress.Verdict)
}

// write adds a record about an open change, and reads it back.
func (t *Train) write(c *change, payload state.Payload) error {
	if err := t.Records.Write(c.Branch, payload); err != nil {
		return err
	}
	c.Change = t.Records.Branch(c.Branch).Change(c.ID)
	return nil
}

// notes gathers the findings that blocked nothing, for the lead.
func notes(inspections []state.Inspected) (findings []state.Finding) {
	room := 48 << 10 // the latest come first, as one record must hold them
	for _, inspection := range slices.Backward(inspections) {
		if inspection.Verdict == nil {
			continue
		}
		for _, finding := range inspection.Verdict.Findings {
			size := len(fmt.Sprintf("%+q", finding.Where+finding.Text)) + 64
			if !finding.Blocking && size <= room && !slices.Contains(findings, finding) {
				findings, room = append(findings, finding), room-size
			}
		}
	}
	return findings
}
