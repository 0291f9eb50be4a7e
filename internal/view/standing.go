package view

import (
	"cmp"
	"io"
	"time"

	"github.com/fleetfs/fleet/internal/definition"
	"github.com/fleetfs/fleet/internal/draft"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
)

func nextAndLast(agent ops.StandingAgent) (next, last string) {
	if agent.NextRun != "" {
		next = "in " + Span(time.Until(agent.NextRun.Time()))
	}
	if run := agent.LastRun; run != nil {
		last = string(run.State) + ", " + Age(run.Created.Time()) + " ago"
	}
	return next, last
}

// standingState adds what keeps an agent from running.
func standingState(agent ops.StandingAgent) string {
	switch {
	case agent.State == state.Killed:
	case len(agent.Missing) > 0:
		return string(agent.State) + ", lacks " + agent.Missing[0].What
	case agent.Spent != "":
		return string(agent.State) + ", budget spent"
	}
	return string(agent.State)
}

// StandingAgents writes one line for each.
func StandingAgents(w io.Writer, agents []ops.StandingAgent) {
	table(w, agents, "", []string{"NAME", "STATE", "MACHINE", "TODAY", "NEXT RUN", "LAST RUN", "DESCRIPTION"}, func(agent ops.StandingAgent) []string {
		spend := definition.Dollars(agent.Today)
		if agent.Daily > 0 {
			spend += " of " + definition.Dollars(agent.Daily)
		}
		next, last := nextAndLast(agent)
		return []string{agent.Name, standingState(agent), agent.Machine, spend, next, last, draft.TitleOf(agent.Description)}
	})
}

// StandingAgent says how an agent stands, and each step that it still needs.
func StandingAgent(w io.Writer, agent ops.StandingAgent) {
	if agent.State == state.Deleted {
		Printf(w, "Deleted %s\n", Line(agent.Name))
		return
	}
	Printf(w, "%s is %s on %s, at revision %d\n", Line(agent.Name), agent.State, Line(agent.Machine), agent.Revision)
	if agent.State == state.Killed {
		return
	} else if agent.Spent != "" {
		Printf(w, "It cannot run, as %s\n", Line(agent.Spent))
	}
	for _, missing := range agent.Missing {
		Printf(w, "It lacks %s: run %s\n", Line(missing.What), Line(missing.Next))
	}
	if agent.State == state.Installing || len(agent.Missing) > 0 {
		Printf(w, "Then run `fleet standing resume %s`\n", Line(agent.Inbox))
	}
}

// StandingDetail writes all of one agent.
func StandingDetail(w io.Writer, agent ops.StandingDetail) {
	StandingAgent(w, agent.StandingAgent)
	next, last := nextAndLast(agent.StandingAgent)
	Printf(w, "Inbox: %s\nSpent: %s today, %s this month\nNext run: %s\nLast run: %s\nQueued: %d\n",
		Line(agent.Inbox), definition.Dollars(agent.Today), definition.Dollars(agent.Month), cmp.Or(next, "-"), cmp.Or(last, "-"), agent.Queued)
	if agent.Webhook != "" {
		Printf(w, "Webhook: %s\n", Line(agent.Webhook))
	}
	Printf(w, "\n%s\n", Block(agent.Definition.JSON()))
	if agent.Memory != nil && *agent.Memory != "" {
		write(w, "\nMemory:\n")
		Quote(w, *agent.Memory)
	}
}

// StandingRuns writes one line for each.
func StandingRuns(w io.Writer, runs []ops.StandingRun) {
	table(w, runs, "", []string{"AGE", "CAUSE", "FROM", "STATE", "COST", "TASK", "RESULT"}, func(run ops.StandingRun) []string {
		return []string{
			Age(run.Created.Time()), string(run.Cause), run.From, string(run.State), definition.Dollars(run.Nanos),
			run.Task, draft.TitleOf(cmp.Or(run.Reason, run.Answer)),
		}
	})
}

// StandingRun writes how a run stands, with its answer.
func StandingRun(w io.Writer, run ops.StandingRun) {
	Printf(w, "%s: %s\n", Line(run.Name), Line(withDetail(string(run.State), run.Reason)))
	if run.Answer != "" {
		Quote(w, run.Answer)
	}
}

// Notes writes a standing agent's memory, for itself.
func Notes(w io.Writer, file memory.File) {
	Printf(w, "%d of %d characters\n%s\n", file.Size, file.Cap, Block(file.Text))
}

// NotesChanged confirms a change to them.
func NotesChanged(w io.Writer, changes []memory.Change) { Printf(w, "%s\n", memory.Tally(changes)) }

// Execution writes how a gated command ended.
func Execution(w io.Writer, execution state.Execution) {
	Printf(w, "%s\n", Line(withDetail(string(execution.State), execution.Detail)))
	if execution.Output != "" {
		Quote(w, execution.Output)
	}
}
