package top

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/internal/view"
)

// outputLines returns at least the last most lines of a transcript, if it has so many.
func (m *model) outputLines(width, most int) (lines []string) {
	const whoWidth = 7
	t, rest := m.theme, strings.TrimSuffix(m.shown.log.Text, "\n")
	if rest == "" && m.shown.focus.task != "" {
		return paragraph(" ", "No output has reached this machine.", width, t.faint)
	}
	for rest != "" && len(lines) < most {
		cut := strings.LastIndexByte(rest, '\n')
		entry, margin, style := tasks.ParseEntry(strings.TrimSuffix(rest[cut+1:], "\r")), strings.Repeat(" ", len(" 15:04 ")+whoWidth+1), t.plain
		rest = rest[:max(0, cut)]
		if entry.Who == "output" && entry.Text == "" {
			continue
		} else if entry.Who != "" {
			who := map[string]lipgloss.Style{"agent": t.accent, "asks": t.warn, "error": t.bad, "tool failed": t.bad}
			whoStyle, stands := who[entry.Who]
			if !stands {
				whoStyle = t.faint
			}
			if entry.Who == "node" || entry.Who == "output" {
				style = t.faint
			}
			margin = row(len(margin), t.plain, cell{text: entry.At.Local().Format(" 15:04 "), style: t.faint},
				cell{text: strings.TrimPrefix(entry.Who, "tool "), style: whoStyle, width: whoWidth})
		}
		wrapped := hanging(margin, entry.Text, width, style)
		slices.Reverse(wrapped)
		lines = append(lines, wrapped...)
	}
	if log := m.shown.log; rest == "" && log.Start > 0 && most > 0 {
		lines = append(lines, row(width, t.faint, cell{text: " … the rest: fleet logs " + log.Task + ", on " + log.Machine}))
	}
	slices.Reverse(lines)
	return lines
}

// chatLines is outputLines for the chat.
func (m *model) chatLines(width, most int) (lines []string) {
	t := m.theme
	if len(m.shown.chat) == 0 && m.shown.focus.chat {
		return paragraph(" ", "Tell the lead what you want done. It starts the agents, and reports here.", width, t.faint)
	}
	for _, message := range slices.Backward(m.shown.chat) {
		if len(lines) >= most {
			break
		}
		head, body, _ := strings.Cut(text(view.Chat, []ops.ChatMessage{message}), "\n")
		speaker, when, _ := strings.Cut(head, "  ")
		style := t.strong
		if speaker == "lead" {
			style = t.accent.Bold(true)
		}
		shown := []string{row(width, t.plain, gap(1), cell{text: speaker, style: style}, gap(2), cell{text: when, style: t.faint})}
		for line := range strings.Lines(body) {
			shown = append(shown, paragraph("   ", strings.TrimPrefix(line, "  "), width, t.plain)...)
		}
		lines = append(shown, lines...)
	}
	return lines
}

// hanging is a paragraph whose first line alone shows the margin's text.
func hanging(margin, text string, width int, style lipgloss.Style) []string {
	blank := strings.Repeat(" ", ansi.StringWidth(margin))
	lines := paragraph(blank, text, width, style)
	lines[0] = margin + lines[0][len(blank):]
	return lines
}
