package view

import (
	"fmt"
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

// Tasks shows a table of tasks.
func Tasks(w io.Writer, tasks []ops.Task) {
	table(w, tasks, "no tasks", []string{"NAME", "STATE", "AGE", "MACHINE", "TOOL", "CONTEXT", "TOKENS", "COST", "BRANCH", "REASON"}, func(t ops.Task) []string {
		fill, tokens, cost := "", "", ""
		if t.ContextPercent != nil {
			fill = fmt.Sprintf("%.0f%%", *t.ContextPercent)
		}
		if t.Tokens > 0 {
			tokens = Amount(t.Tokens)
		}
		if t.CostUSD != nil {
			cost = fmt.Sprintf("$%.2f", *t.CostUSD)
		}
		return []string{
			t.Name, string(t.State), Age(t.Changed.Time()), t.Machine, t.Tool, fill, tokens, cost, t.Branch, brief(TaskReason(t)),
		}
	})
}

// TaskReason says why a task is in its state.
func TaskReason(t ops.Task) string {
	if t.State == state.Parked {
		return t.Reason + ", until " + clock(t.Until)
	}
	if t.Reason == "" && t.State == state.Done && t.Result != state.Completed {
		return string(t.Result)
	}
	return t.Reason
}

// Task says in one line where a task stands.
func Task(w io.Writer, t ops.Task) {
	Printf(w, "%s: %s on %s", t.Name, Line(string(t.State)), Line(t.Machine))
	if why := TaskReason(t); why != "" {
		Printf(w, " (%s)", Line(why))
	}
	write(w, "\n")
}

// Answered confirms an answer, and says where its task stands.
func Answered(w io.Writer, t ops.Task) {
	write(w, "answered; ")
	Task(w, t)
}

// ReportHeadline says in a few words how some work ended.
func ReportHeadline(r ops.Report) string {
	outcome := string(r.Outcome)
	if r.Outcome == state.Unknown {
		outcome = "unknown whether the instruction arrived"
	}
	if r.Result != "" && r.Result != state.Completed {
		outcome += ", " + string(r.Result)
	}
	if r.Corrects != "" {
		outcome += " (corrects its earlier report)"
	}
	return r.Task + ": " + outcome
}

// ReportFacts returns a report's findings and its commit, one to a line.
func ReportFacts(r ops.Report) string {
	var lines []string
	for _, finding := range r.Findings {
		lines = append(lines, either(finding.Blocking, "blocking: ", "note: ")+finding.Line())
	}
	if r.Head != "" {
		lines = append(lines, fmt.Sprintf("branch %s at %.10s", r.Branch, r.Head))
	}
	return strings.Join(lines, "\n")
}

// Reports shows reports in full.
func Reports(w io.Writer, reports []ops.Report) {
	if len(reports) == 0 {
		write(w, "no reports\n")
	}
	for _, r := range reports {
		write(w, Line(ReportHeadline(r)), "\n")
		Quote(w, strings.TrimSpace(r.Text+"\n"+ReportFacts(r)))
	}
}

// Rested shows the end of a wait.
func Rested(w io.Writer, tasks []ops.Rested) {
	for _, t := range tasks {
		Task(w, t.Task)
		if t.Report != nil {
			Reports(w, []ops.Report{*t.Report})
		}
	}
}

// Log shows a stretch of a transcript.
func Log(w io.Writer, log ops.Log) {
	if log.Skipped > 0 {
		Printf(w, "[%d bytes are only on %s]\n", log.Skipped, Line(log.Machine))
	}
	write(w, Block(log.Text))
}
