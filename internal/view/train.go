package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/train/queue"
)

// Train shows the queue, after the last few changes that ended.
func Train(w io.Writer, rows []queue.Row) {
	const mostEnded = 20
	ended := len(rows)
	if i := slices.IndexFunc(rows, queue.Row.Open); i >= 0 {
		ended = i
	}
	hidden := max(0, ended-mostEnded)
	Changes(w, rows[hidden:])
	if hidden > 0 {
		Printf(w, "%d earlier ones are left out: see --all\n", hidden)
	}
}

// Changes shows every row.
func Changes(w io.Writer, rows []queue.Row) {
	table(w, rows, "nothing is on the train: board a branch with `fleet train add BRANCH`", []string{"BRANCH", "STATE", "AGE", "TRAIN", "REASON"}, func(row queue.Row) []string {
		detail := row.Reason
		if row.Commit != "" {
			detail = fmt.Sprintf("as %.12s %s", row.Commit, detail)
		}
		if len(row.Findings) > 0 {
			detail += fmt.Sprintf(" [findings: %d]", len(row.Findings))
		}
		if runes := []rune(detail); len(runes) > 500 {
			detail = string(runes[:500]) + "..."
		}
		return []string{
			row.Branch, string(row.State), Age(cmp.Or(row.Ended, row.Boarded).Time()), row.Repo + "@" + row.Machine,
			strings.Join(strings.Fields(detail+" "+row.Pull), " "),
		}
	})
}

// TrainLog shows the output of checks, and a review's findings.
func TrainLog(w io.Writer, log ops.TrainLog) {
	if len(log.Checks) == 0 {
		write(w, "no check to show\n")
	}
	for _, check := range log.Checks {
		Printf(w, "check of %.12s (%s): %s\n", Line(check.Commit),
			Line(cmp.Or(strings.Join(check.Branches, " "), "the base")), Line(withDetail(check.Outcome, check.Summary)))
		Quote(w, check.Text)
		if check.File != "" {
			Printf(w, "all of it: %s\n", Line(check.File))
		}
	}
	if len(log.Findings) > 0 {
		write(w, "the review found:\n")
		ReviewFindings(w, log.Findings)
	}
}

// ReviewFindings quotes a reviewer's findings.
func ReviewFindings(w io.Writer, findings []state.Finding) {
	for _, finding := range findings {
		label := "note"
		if finding.Blocking {
			label = "blocking"
		}
		Quote(w, strings.TrimSpace(label+" "+finding.Where)+": "+finding.Text)
	}
}

// Proposal shows proposed settings, and what to do with them.
func Proposal(w io.Writer, proposal ops.Proposal) {
	Printf(w, "%s\nwrote %s\n", Block(proposal.Text), Line(proposal.Path))
	if proposal.Check == "" {
		write(w, "no test command was recognised: fill in `check`, or nothing lands\n")
	}
	Printf(w, "it counts once it is committed and pushed to %s\n", Line(proposal.Base))
}

// TrainHost says where a train runs.
func TrainHost(w io.Writer, host state.TrainHost) {
	Printf(w, "the train of %s runs on %s\n", Line(host.Repo), Line(host.Machine))
}
