package view

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Lead says where the lead stands.
func Lead(w io.Writer, l ops.Lead) {
	if l.State == ops.NoLead {
		write(w, "no lead: start one with `fleet lead start`\n")
		return
	}
	Printf(w, "%s: %s on %s", Line(string(l.Role)), Line(string(l.State)), Line(l.Machine))
	if l.Reason != "" {
		Printf(w, " (%s)", Line(l.Reason))
	}
	Printf(w, "\nepoch %d, %s", l.Epoch, Line(strings.TrimSpace(l.Tool+" "+l.Model)))
	if l.Repo != "" {
		write(w, ", in ", Line(l.Repo))
	}
	if Printf(w, "; %s open", count(l.OpenOrders, "order")); l.TurnsInARow > 0 {
		Printf(w, "; %s since you spoke", count(l.TurnsInARow, "turn"))
	}
	if write(w, "\n"); len(l.WaitsOnYou) > 0 {
		write(w, WaitsOnYou(l), "; see `fleet needs`\n")
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// WaitsOnYou sums up in a line what the lead waits on the person for, or is "".
func WaitsOnYou(l ops.Lead) string {
	var parts []string
	for _, kind := range []state.NeedKind{state.Question, lead.Approval, lead.Secret, lead.Confirmation, lead.Nudge} {
		n := 0
		for _, need := range l.WaitsOnYou {
			if need.Kind == kind {
				n++
			}
		}
		if n > 0 {
			parts = append(parts, count(n, string(kind)))
		}
	}
	if l.Paused {
		parts = append(parts, "a word, as it has paused")
	}
	if len(parts) == 0 {
		return ""
	}
	return "the lead waits on you: " + strings.Join(parts, ", ")
}

// Said confirms a message.
func Said(w io.Writer, m ops.ChatMessage) {
	Printf(w, "sent %s\n", m.ID)
}

// Chat shows messages. Each one's text is indented, so that none can pass for another.
func Chat(w io.Writer, messages []ops.ChatMessage) {
	for _, m := range messages {
		speaker := map[state.Voice]string{state.PersonVoice: "you", state.LeadVoice: "lead", state.NoticeVoice: "fleet"}[m.Voice]
		Printf(w, "%s  %s", cmp.Or(speaker, m.By+" (input, not you)"), clock(m.Created))
		if m.Order != "" && m.Voice != state.LeadVoice {
			write(w, "  about ", Line(m.Order))
		}
		if m.Waits {
			write(w, "  [waits on you]")
		}
		write(w, "\n")
		indent(w, m.Text)
		if m.Partial {
			write(w, "  [the rest is on its way]\n")
		}
		for _, attachment := range m.Attachments {
			write(w, "  attached: ", Line(attachment.Path), "\n")
		}
	}
}

func indent(w io.Writer, text string) {
	for line := range strings.Lines(Block(text)) {
		write(w, strings.TrimRight("  "+line, " \n"), "\n")
	}
}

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
		field("finding", strings.TrimSpace(finding.Where+" "+finding.Text))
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
