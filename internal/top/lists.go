package top

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

// span returns where a list's rows start, and how many there are.
func (m *model) span(of section) (first, count int) {
	first, _ = slices.BinarySearchFunc(m.items, of, func(it item, s section) int { return cmp.Compare(it.section, s) })
	end, _ := slices.BinarySearchFunc(m.items, of+1, func(it item, s section) int { return cmp.Compare(it.section, s) })
	return first, end - first
}

// share deals the lines out to the lists, each of which has a title.
func (m *model) share(height int) (rows [sections]int) {
	height -= int(sections)
	if it := m.chosen(); it.id != "" {
		rows[it.section], height = 1, height-1
	}
	for dealt := true; dealt; {
		dealt = false
		for _, list := range []section{needsList, agentsList, trainList, needsList, agentsList, agentsList} {
			if _, count := m.span(list); height > 0 && rows[list] < count {
				rows[list], height, dealt = rows[list]+1, height-1, true
			}
		}
	}
	return rows
}

func (m *model) lists(l layout) (lines []string) {
	for list := range sections {
		first, count := m.span(list)
		all, start, note := m.items[first:first+count], 0, ""
		if m.chosen().section == list {
			start = max(0, min(m.cursor-first-l.rows[list]/2, count-l.rows[list]))
		}
		if l.rows[list] < count {
			note = fmt.Sprintf("%d–%d of %d", start+1, start+l.rows[list], count)
		}
		lines = append(lines, m.rule(l.listsWidth, note, m.listTitle(list, all)...))
		columns := m.columnsOf(all, l.listsWidth)
		for _, it := range all[start : start+l.rows[list]] {
			base, mark := m.theme.plain, cell{width: 2}
			if it.id == m.chosen().id {
				base, mark = m.theme.chosen, cell{text: "›", style: m.theme.accent, width: 2}
			}
			lines = append(lines, row(l.listsWidth, base, append([]cell{mark}, m.cells(it, columns)...)...))
		}
	}
	return lines
}

// listTitle names a list, and sums it up or says how to fill it.
func (m *model) listTitle(list section, items []item) []cell {
	t := m.theme
	title := cell{text: [...]string{"Needs you", "Agents", "Train"}[list], style: t.strong}
	counts, spent := map[string]int{}, 0.0
	for _, it := range items {
		if counts[stateOf(it)]++; it.task != nil && it.task.CostUSD != nil {
			spent += *it.task.CostUSD
		}
	}
	var parts []string
	for _, word := range strings.Fields("running busy waiting parked blocked failed unreachable checking reviewing held queued") {
		if counts[word] > 0 && len(parts) < 4 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	if spent > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", spent))
	}
	switch {
	case len(items) == 0 && m.filter != "":
		parts = []string{"no match"}
	case len(items) == 0:
		parts = []string{[...]string{"nothing", "none: press c to chat, or run fleet spawn", "empty"}[list]}
	case list == needsList:
		return []cell{{text: fmt.Sprintf("%s  %d", title.text, len(items)), style: t.warn.Bold(true)}}
	case len(parts) == 0:
		return []cell{title}
	}
	return []cell{title, {text: "  " + strings.Join(parts, " · "), style: t.faint}}
}

func stateOf(it item) string {
	switch {
	case it.need != nil:
		return string(it.need.Kind)
	case it.task != nil:
		return string(it.task.State)
	case it.change != nil:
		return string(it.change.State)
	case it.member.Unreachable:
		return "unreachable"
	case it.member.Stale:
		return "stale"
	}
	return string(it.member.Status)
}

// placeOf is the machine of an agent, or the repository of a change.
func placeOf(it item) string {
	switch {
	case it.task != nil:
		return it.task.Machine
	case it.member != nil:
		return it.member.Machine
	case it.change != nil:
		return it.change.Repo
	}
	return ""
}

func (m *model) nameOf(it item) string {
	if it.need != nil && it.need.Dir != m.world.dir {
		return it.need.Fleet + "/" + it.name
	}
	return it.name
}

// columns are the widths that follow the text in them.
type columns struct {
	name, state, place int
	meters             bool
}

func (m *model) columnsOf(items []item, width int) (c columns) {
	c.state = len(state.Running)
	for _, it := range items {
		c.name, c.state, c.place = max(c.name, len(m.nameOf(it))), max(c.state, len(stateOf(it))), max(c.place, len(placeOf(it)))
	}
	return columns{min(c.name, width/4), min(c.state, 13), max(1, min(c.place, width/7)), width >= 64}
}

func (m *model) cells(it item, c columns) []cell {
	t := m.theme
	cells := []cell{{text: m.nameOf(it), width: c.name}, gap(2), {text: stateOf(it), style: t.state(stateOf(it)), width: c.state}, gap(1)}
	place := cell{text: placeOf(it), style: t.faint, width: c.place}
	number := func(text string, width int) cell { return cell{text: text, style: t.faint, width: width, right: true} }
	var fill, cost, about string
	switch {
	case it.need != nil:
		cells[2].style = t.warn
		return append(cells, number(age(it.need.Since), 4), gap(2), cell{text: brief(strings.TrimPrefix(it.need.Text, "command:"))})
	case it.change != nil:
		return append(cells, number(age(cmp.Or(it.change.Ended, it.change.Boarded)), 4), gap(2), place, gap(2), cell{text: brief(it.change.Reason)})
	case it.member != nil:
		cells, about = append(cells, number(age(it.member.LastSeen), 4)), cmp.Or(it.member.Task, it.member.Role)
	default:
		cells, about = append(cells, number(age(it.task.Changed), 4)), view.TaskReason(*it.task)
		if it.task.ContextPercent != nil {
			fill = fmt.Sprintf("%.0f%%", *it.task.ContextPercent)
		}
		if it.task.CostUSD != nil {
			cost = fmt.Sprintf("$%.2f", *it.task.CostUSD)
		}
	}
	if cells = append(cells, gap(2), place); c.meters {
		cells = append(cells, number(fill, 5), number(cost, 8))
	}
	return append(cells, gap(2), cell{text: brief(about)})
}
