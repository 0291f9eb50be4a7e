package top

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/view"
)

const (
	leastWidth, leastHeight = 40, 12
	// sideBySide is the width from which the pane stands beside the lists.
	sideBySide = 140
)

func (m *model) View() tea.View {
	screen := tea.View{AltScreen: true, WindowTitle: "fleet top"}
	if n := len(m.world.needs); n > 0 {
		screen.WindowTitle = fmt.Sprintf("(%d) fleet top", n)
	}
	if m.width < leastWidth || m.height < leastHeight {
		screen.Content = strings.Join(wrap(fmt.Sprintf("fleet top needs a window of %d by %d", leastWidth, leastHeight), m.width), "\n")
		return screen
	}
	lines := append([]string{m.header()}, m.body()...)
	if p := m.prompt; p != nil && !p.yesOrNo && !p.busy && !p.orphaned {
		screen.Cursor = p.area.Cursor()
		screen.Cursor.Y += len(lines) + 1
		if p.hidden {
			screen.Cursor.X += ansi.StringWidth(p.dots(m.width))
		}
	}
	screen.Content = strings.Join(slices.Concat(lines, m.promptLines(), m.footer()), "\n")
	return screen
}

// A layout shares the room between the header and the footer.
type layout struct {
	rows                  [sections]int // of each list
	listsWidth            int
	paneWidth, paneHeight int // the height leaves out its title
	height                int
	beside                bool
}

func (m *model) layout() layout {
	l := layout{listsWidth: m.width, paneWidth: m.width, height: max(2, m.height-1-len(m.promptLines())-m.footerHeight())}
	l.paneHeight, l.beside = l.height-1, m.page == overview && m.width >= sideBySide
	switch {
	case l.beside:
		l.listsWidth = min(m.width/2, 100)
		l.paneWidth = m.width - l.listsWidth - 1
		l.rows = m.share(l.height)
	case m.page == overview:
		l.rows = m.share(l.height * 2 / 3)
		l.paneHeight = max(0, l.paneHeight-int(sections)-l.rows[needsList]-l.rows[agentsList]-l.rows[trainList])
	}
	return l
}

func (m *model) body() []string {
	l := m.layout()
	var lines []string
	switch {
	case !m.loaded:
	case m.world.dir == "" && m.page != helping:
		lines = paragraph(" ", "\nThere is no fleet on this machine yet. Make one with `fleet init TOPIC`, or join another machine's with `fleet pair`.", m.width, m.theme.plain)
	case l.beside:
		lists, pane := fill(m.lists(l), l.height), fill(m.paneLines(l), l.height)
		for i := range l.height {
			lines = append(lines, lists[i]+strings.Repeat(" ", max(0, l.listsWidth-ansi.StringWidth(lists[i])))+m.theme.faint.Render("│")+pane[i])
		}
	case m.page == overview:
		lines = append(m.lists(l), m.paneLines(l)...)
	default:
		lines = m.paneLines(l)
	}
	return fill(lines, l.height)
}

func fill(lines []string, height int) []string {
	return append(lines, make([]string, max(0, height-len(lines)))...)[:height]
}

func (m *model) header() string {
	t, w := m.theme, m.world
	left := []cell{{text: " fleet ", style: t.faint}, {text: w.topic, style: t.strong}}
	if m.filter != "" {
		left = append(left, cell{text: "  only “" + m.filter + "”", style: t.warn})
	}
	right := []cell{{text: "lead " + string(w.lead.State), style: t.state(string(w.lead.State))}, gap(2)}
	if w.lead.State == ops.NoLead || w.lead.State == "" {
		right = nil
	}
	online := 0
	for _, machine := range w.node.Machines {
		if machine.Online {
			online++
		}
	}
	switch total := len(w.node.Machines); {
	case w.dir == "":
	case !w.node.Running:
		right = append(right, cell{text: "the node is down: fleet up", style: t.warn})
	case len(w.node.Problems) > 0:
		right = append(right, cell{text: "sync has a problem: fleet doctor", style: t.bad})
	case online < total:
		right = append(right, cell{text: fmt.Sprintf("%d of %d machines", online, total), style: t.warn})
	default:
		right = append(right, cell{text: view.Count(total, "machine"), style: t.faint})
	}
	return m.spread(m.width, left, append(right, gap(1)), " ")
}

// spread puts cells at both ends of a line. Those on the right give way.
func (m *model) spread(width int, left, right []cell, filler string) string {
	room := width
	for _, c := range slices.Concat(left, right) {
		room -= max(c.width, ansi.StringWidth(view.Line(c.text)))
	}
	return row(width, m.theme.plain, slices.Concat(left, []cell{{text: strings.Repeat(filler, max(1, room)), style: m.theme.faint}}, right)...)
}

// rule is the line that opens a list, a pane or a prompt.
func (m *model) rule(width int, note string, title ...cell) string {
	var right []cell
	if note != "" {
		right = []cell{{text: " " + note + " ─", style: m.theme.faint}}
	}
	return m.spread(width, slices.Concat([]cell{{text: "─ ", style: m.theme.faint}}, title, []cell{gap(1)}), right, "─")
}
