package view

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Orders shows each order, with its work.
func Orders(w io.Writer, orders []ops.Order) {
	if len(orders) == 0 {
		write(w, "no orders\n")
	}
	for _, order := range orders {
		Order(w, order)
	}
}

// Order shows one order.
func Order(w io.Writer, o ops.Order) {
	Printf(w, "%s  %s  %s\n", Line(o.Name), o.State, Line(o.Goal))
	field := func(name, text string) {
		if text != "" {
			Printf(w, "  %s: %s\n", name, Line(text))
		}
	}
	if o.State == "open" {
		field("why", o.Why)
		field("done when", o.DoneWhen)
	}
	if o.Check != "" {
		field("check", o.Check+" ("+cmp.Or(o.Checked, "not run")+")")
	}
	field("agents", standings(o.Work))
	field("summary", o.Summary)
	field("abandoned", strings.Join(o.Abandoned, ", "))
	for _, finding := range o.Findings {
		field("finding", finding.Line())
	}
}

func standings(work []ops.Work) string {
	parts := make([]string, len(work))
	for i, one := range work {
		parts[i] = strings.TrimSpace(fmt.Sprintf("%s %s %.8s", one.Name, one.Standing, one.Commit))
	}
	return strings.Join(parts, ", ")
}

// Plan shows parts in the order to start them in.
func Plan(w io.Writer, parts []state.Part) {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.Name + " (" + part.Size + ")"
	}
	write(w, "planned: ", Line(strings.Join(names, ", ")), "\n")
}

// Items shows decisions, the checklist or memos.
func Items(w io.Writer, items []ops.Item) {
	if len(items) == 0 {
		write(w, "none\n")
	}
	for _, item := range items {
		Printf(w, "%s  %-7s  ", Line(tasks.Short(item.ID)), Line(string(item.State)))
		switch {
		case item.State == state.Undecided:
			Printf(w, "%d. %s (advice: %s)", item.Number, Line(item.Question), Line(item.Advice))
		case item.Question != "":
			write(w, Line(strings.TrimSpace(item.Text+" (asked: "+item.Question+")")))
		default:
			write(w, Line(item.Text))
		}
		if links := cmp.Or(standings(item.Work), strings.Join(item.Agents, ", ")); links != "" {
			write(w, "  [", Line(links), "]")
		}
		if item.Reason != "" {
			write(w, "  (changed by the person: ", Line(item.Reason), ")")
		}
		write(w, "\n")
	}
}

// Item shows one item.
func Item(w io.Writer, item *state.Item) { Items(w, []ops.Item{{Item: item}}) }

// Act shows what came of something that was done to agents.
func Act(w io.Writer, act ops.Act) {
	switch {
	case act.Proposed != "":
		write(w, "not done yet: the person has been asked to confirm it\n")
	case act.Task != nil:
		Task(w, *act.Task)
	case act.Steer != nil:
		Printf(w, "queued for %s on %s\n", Line(act.Steer.Task), Line(act.Steer.Machine))
	case act.Cleanings != nil:
		Cleanings(w, act.Cleanings)
	default:
		write(w, "sent to ", Line(cmp.Or(strings.Join(act.Mailed, ", "), "no one")), "\n")
	}
}
