package station

import (
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train"
	"github.com/fleetfs/fleet/internal/train/queue"
	"github.com/fleetfs/fleet/internal/view"
)

// assignment tells the goal and shows the diff. Nothing in it is the author's
// own account: no commit message, and no report.
func (r reviewers) assignment(words prompts.Set, change *state.Change, inspection state.Inspected, difference train.Difference) string {
	const longestGoal, longestDiff, longestVerdict = 24 << 10, 48 << 10, 12 << 10
	parts := []string{words.Render("review.goal.none", nil)}
	if task := queue.Writer(r.ledger, change); task != nil {
		goal := task.Spawn.Prompt
		for _, asked := range task.Requests {
			if changesGoal(asked) {
				goal += "\n\n" + asked.Text
			}
		}
		parts[0] = words.Render("review.goal", prompts.Values{"goal": quote(goal, longestGoal)})
	}
	if i := slices.IndexFunc(change.Of.Inspections, func(i state.Inspected) bool { return i.ID == inspection.After }); i >= 0 {
		if verdict := change.Of.Inspections[i].Verdict; verdict != nil && verdict.Result == state.Block {
			parts = append(parts, words.Render("review.blocked", prompts.Values{"findings": findings(verdict.Text, verdict.Findings, longestVerdict)}))
		}
	}
	shown := "review.diff.since"
	if difference.Whole {
		shown = "review.diff"
	} else if len(difference.Conflicts) > 0 {
		parts = append(parts, words.Render("review.conflicts", prompts.Values{"files": train.Brief(strings.Join(difference.Conflicts, ", "))}))
	}
	parts = append(parts, words.Render(shown, prompts.Values{"diff": quote(difference.Text, longestDiff)}))
	if len(quote(difference.Text, 2*longestDiff)) > longestDiff {
		parts = append(parts, words.Render("review.diff.long", nil))
	}
	return strings.Join(parts, "\n\n")
}

// changesGoal reports whether a request is a steer or an answer that the writer
// has had, from anyone but the train.
func changesGoal(asked state.Asked) bool {
	arrived := slices.ContainsFunc(asked.Receipts, func(r state.Receipt) bool {
		return r.State == state.Delivered || r.State == state.Acknowledged
	})
	return arrived && (asked.Verb == state.Steer || asked.Verb == state.Answer) && asked.By != state.ByTrain
}

// quote marks each line of someone else's text, within a size.
func quote(text string, size int) string {
	return clip(view.Quoted(text[:min(len(text), size)]), size)
}

func clip(text string, size int) string { return strings.TrimSuffix(excerpt.Start(text, size), "\n") }

func findings(summary string, all []state.Finding, size int) string {
	var text strings.Builder
	view.ReviewFindings(&text, slices.DeleteFunc(slices.Clone(all), func(f state.Finding) bool { return !f.Blocking }))
	view.Quote(&text, summary)
	return clip(text.String(), size)
}
