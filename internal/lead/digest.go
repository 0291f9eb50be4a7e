package lead

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/internal/prompts"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
)

// A digest shows at most so many of each thing. The tools list the rest.
const (
	mostAgents = 64
	mostLines  = 8
	mostItems  = 12
)

// Digest returns the values of the prompt lead.wake. They are data, and the
// prompt says what they mean.
func (b *Board) Digest(around Surroundings) prompts.Values {
	running := keep(b.Gates, func(g *state.Gate) bool { return !g.Ended() && g.State != state.GateWaiting })
	sealed := keep(b.Secrets, func(s *state.Secret) bool { return s.Sealed != "" })
	checklist := slices.Concat(b.Items(state.Checklist, state.Doing), b.Items(state.Checklist, state.ToDo))
	decisions := newestFirst(b.Items(state.Decisions, state.Decided))
	return values{
		"slots":     lines(around.Hosts, mostLines, slotsLine),
		"orders":    lines(b.OpenOrders(), mostLines, b.orderLine),
		"agents":    b.agentLines(),
		"steers":    b.steerLines(),
		"waiting":   lines(b.AllWaits(), mostLines, waitLine),
		"gates":     lines(running, mostLines, gateLine),
		"secrets":   words(sealed, mostItems, func(s *state.Secret) string { return s.Name + "@" + s.Machine }),
		"checklist": lines(checklist, mostItems, checklistLine),
		"decisions": lines(decisions, mostLines, func(item *state.Item) string { return Quote(item.Text, lineQuote) }),
		"memos":     strconv.Itoa(len(b.Items(state.Memos, state.Unsent))),
		"claims":    words(around.Claims, mostLines, func(c state.Claim) string { return c.Holder + " " + Quote(c.Target, lineQuote/2) }),
		"strangers": words(around.Strangers, mostLines, func(name string) string { return name }),
		"commits":   words(around.Commits, mostLines/2, func(line string) string { return Quote(line, lineQuote/2) }),
	}
}

func waitLine(w Wait) string { return w.Task + " " + string(w.Kind) + " " + Quote(w.Brief, lineQuote) }

func checklistLine(item *state.Item) string {
	line := fmt.Sprintf("%s %s %s", tasks.Short(item.ID), item.State, Quote(item.Text, lineQuote/2))
	return strings.TrimSpace(line + " " + strings.Join(item.Agents, " "))
}

func slotsLine(host tasks.Host) string {
	slots := fmt.Sprintf("%d/%d", host.Free, host.Slots)
	if !host.Online {
		slots = "offline"
	}
	return fmt.Sprintf("%s %s; %s; %s", host.Name, slots, strings.Join(host.Repos, " "), strings.Join(host.ToolNames(), " "))
}

func (b *Board) orderLine(order *state.Order) string {
	line := fmt.Sprintf("%s %s; %s", order.Name, Quote(order.Goal, lineQuote), Quote(order.DoneWhen, lineQuote))
	if unstarted := b.Unstarted(order); len(unstarted) > 0 {
		line += "; " + words(unstarted, mostItems, func(p state.Part) string { return p.Name + ":" + p.Size })
	}
	return line
}

// Unstarted returns the parts of an order's plan that no task is named after.
func (b *Board) Unstarted(order *state.Order) []state.Part {
	return keep(order.Plan.Parts, func(part state.Part) bool {
		return !slices.ContainsFunc(b.Work, func(w *Work) bool { return w.Name == part.Name })
	})
}

// agentLines names every task that is open, unmerged or part of an open order,
// with those of one order and standing on one line.
func (b *Board) agentLines() string {
	type group struct {
		label string
		work  []*Work
	}
	var groups []*group
	for _, work := range b.Work {
		order := b.Order(work.Spawn.Order)
		if work.Requests[0].By == state.ByTrain || !work.Open() && !work.Boarded() && (order == nil || !order.Open()) {
			continue
		}
		label := strings.TrimSpace(work.Spawn.Order + " " + work.Standing())
		i := slices.IndexFunc(groups, func(g *group) bool { return g.label == label })
		if i < 0 {
			i, groups = len(groups), append(groups, &group{label: label})
		}
		groups[i].work = append(groups[i].work, work)
	}
	return lines(groups, mostAgents, func(g *group) string {
		most := mostAgents
		if g.work[0].Standing() == string(state.Landed) {
			most = mostLines
		}
		return g.label + ": " + words(g.work, most, func(w *Work) string { return w.Name })
	})
}

func (b *Board) steerLines() string {
	var open []string
	for _, work := range b.Work {
		for _, asked := range work.Requests {
			if asked.Verb == state.Steer && asked.Owed() && asked.By != state.ByTrain {
				open = append(open, fmt.Sprintf("%s > %s %s %s", asked.By, work.Name, asked.Receipt().State, Quote(asked.Text, lineQuote)))
			}
		}
		for _, need := range work.Needs {
			if need.Of == state.Lead && !work.Answered(need) {
				open = append(open, fmt.Sprintf("%s > %s %s %s", work.Name, state.Lead, need.Kind, Quote(need.Text, lineQuote)))
			}
		}
	}
	return lines(open, mostLines, func(line string) string { return line })
}

func gateLine(gate *state.Gate) string {
	return fmt.Sprintf("%s %s %s", gate.Machine, gate.State, Quote(gate.Line, lineQuote))
}

func newestFirst[T any](all []T) []T {
	all = slices.Clone(all)
	slices.Reverse(all)
	return all
}

func lines[T any](all []T, most int, show func(T) string) string {
	if len(all) == 0 {
		return "-"
	}
	return "\n- " + strings.Join(first(all, most, show), "\n- ")
}

func words[T any](all []T, most int, show func(T) string) string {
	return cmp.Or(strings.Join(first(all, most, show), ", "), "-")
}

func first[T any](all []T, most int, show func(T) string) (shown []string) {
	for _, one := range all[:min(len(all), most)] {
		shown = append(shown, show(one))
	}
	if len(all) > most {
		shown = append(shown, fmt.Sprintf("+%d", len(all)-most))
	}
	return shown
}
