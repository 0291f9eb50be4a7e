package top

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/view"
)

// A pane is the text about the chosen row, or a page's.
type pane struct {
	title []cell
	note  string
	lines []string
	// follows keeps its end in view. Its lines are then only the last that were asked for.
	follows bool
	// pinned lines stay under the rest.
	pinned []string
}

func (m *model) pane(most int) pane {
	t, it, width := m.theme, m.chosen(), m.layout().paneWidth-1
	title := []cell{{text: m.nameOf(it), style: t.strong}, gap(2)}
	if it.id != "" {
		title = append(title, cell{text: stateOf(it), style: t.state(stateOf(it))})
	}
	switch {
	case m.page == helping:
		return pane{title: []cell{{text: "Keys", style: t.strong}}, lines: paragraph(" ", help, width, t.plain)}
	case m.page == chatting:
		status, _, _ := strings.Cut(text(view.Lead, m.world.lead), "\n")
		return pane{title: []cell{{text: "Chat", style: t.strong}}, note: status, lines: m.chatLines(width, most), follows: true}
	case it.need != nil:
		title[2].style = t.warn
		return pane{title: title, note: "on " + it.need.Machine, lines: m.needLines(it, width)}
	case it.task != nil:
		note := strings.Join(strings.Fields(it.task.Tool+" "+it.task.Model+" on "+it.task.Machine), " ")
		if it.task.ContextPercent != nil {
			note += fmt.Sprintf(" · context %.0f%%", *it.task.ContextPercent)
		}
		return pane{title: title, note: note, lines: m.outputLines(width, most), follows: true, pinned: m.taskLines(it, width)}
	case it.member != nil:
		about := fmt.Sprintf("%s\n%s\n%s unread", it.member.Role, it.member.Task, view.Count(it.member.Unread, "message"))
		lines := append(paragraph(" ", strings.TrimSpace(about), width, t.plain), paragraph(" ", "No node runs this agent, so its output is in its own terminal.", width, t.faint)...)
		return pane{title: title, note: strings.TrimSpace(it.member.Tool + " on " + it.member.Machine), lines: lines}
	case it.change != nil:
		about := strings.TrimSpace(it.change.Reason + "\n" + it.change.Pull)
		if it.change.Commit != "" {
			about = strings.TrimSpace(fmt.Sprintf("landed as %.12s\n%s", it.change.Commit, about))
		}
		if checks := m.shown.checks; len(checks.Checks)+len(checks.Findings) > 0 {
			about += "\n" + text(view.TrainLog, checks)
		}
		return pane{title: title, note: it.change.Repo + " on " + it.change.Machine, lines: paragraph(" ", about, width, t.plain)}
	}
	return pane{}
}

func (m *model) needLines(it item, width int) []string {
	t, need := m.theme, it.need
	asked := need.Text
	if m.prompt != nil && m.prompt.about == it.id {
		asked = cmp.Or(m.prompt.signs, asked)
	}
	lines := paragraph(t.faint.Render(" │ "), asked, width, t.plain)
	for i, option := range need.Options {
		if need.Kind == state.Question || need.Kind == state.Escalation || need.Kind == state.Circle {
			lines = append(lines, hanging(t.accent.Bold(true).Render(fmt.Sprintf(" %d ", i+1)), option, width, t.plain)...)
		}
	}
	if need.Recommendation != "" {
		lines = append(lines, hanging(t.faint.Render(" it recommends: "), need.Recommendation, width, t.plain)...)
	}
	if need.Kind == lead.InTerminal {
		lines = append(lines, t.faint.Render(" "+lead.HowToSettle(need.Need.Need)))
	}
	if need.Irreversible {
		lines = append(lines, t.bad.Render(" it says that this cannot be undone"))
	}
	return lines
}

// taskLines shows why a task stands as it does, and the receipts of its last steers.
func (m *model) taskLines(it item, width int) (lines []string) {
	t, steers := m.theme, m.shown.steers
	most := max(1, m.layout().paneHeight/4)
	for _, steer := range steers[max(0, len(steers)-most):] {
		lines = append(lines, row(width, t.plain, cell{text: " steer ", style: t.faint}, cell{text: string(steer.State), style: t.state(string(steer.State))},
			gap(2), cell{text: brief(steer.Text)}, gap(2), cell{text: brief(steer.Detail), style: t.faint}))
	}
	if reason := view.TaskReason(*it.task); reason != "" && m.page == zoomed {
		why := paragraph(" ", reason, width, t.state(stateOf(it)))
		lines = append(lines, why[:min(len(why), most)]...)
	}
	return lines
}

func (m *model) pageSize() int { return max(1, m.layout().paneHeight-len(m.pane(0).pinned)-1) }

// hidden returns how far the pane can scroll, looking no further than it has to.
func (m *model) hidden() int {
	height := m.layout().paneHeight
	p := m.pane(height + m.scroll + 1)
	return max(0, len(p.lines)-max(1, height-len(p.pinned)))
}

func (m *model) paneLines(l layout) []string {
	p := m.pane(l.paneHeight + m.scroll)
	if p.title == nil {
		return nil
	}
	room := max(0, l.paneHeight-len(p.pinned))
	start := min(m.scroll, max(0, len(p.lines)-room))
	switch below := len(p.lines) - room - start; {
	case p.follows && m.scroll > 0:
		start, p.note = max(0, below), "paused: PgDn to follow"
	case p.follows:
		start = max(0, below)
	case below > 0:
		p.note = view.Count(below, "more line") + ": PgDn"
	}
	shown := p.lines[start:min(len(p.lines), start+room)]
	return slices.Concat([]string{m.rule(l.paneWidth, p.note, p.title...)}, fill(shown, room), p.pinned)
}
