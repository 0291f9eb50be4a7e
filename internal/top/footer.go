package top

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// promptLines shows the prompt's title and its field.
func (m *model) promptLines() []string {
	p, t := m.prompt, m.theme
	if p == nil {
		return nil
	}
	title, note := []cell{{text: p.title, style: t.accent.Bold(true)}}, ""
	if p.now {
		title, note = append(title, cell{text: " now", style: t.warn.Bold(true)}), "cuts short what it is doing"
	} else if p.mayHurry {
		note = "it reads this at its next step"
	}
	lines := []string{m.rule(m.width, note, title...)}
	switch {
	case p.busy:
		return append(lines, t.faint.Render("   sending…"))
	case p.orphaned:
		return append(lines, t.warn.Render("   this no longer waits on you"))
	case p.yesOrNo:
		return lines
	case p.hidden:
		return append(lines, t.accent.Render(p.area.Prompt)+p.dots(m.width))
	}
	return append(lines, strings.Split(p.area.View(), "\n")...)
}

func (p *prompt) dots(width int) string {
	return strings.Repeat("•", min(utf8.RuneCountInString(p.secret), width/2))
}

// statusLines is at least one line, so that a short message moves nothing.
func (m *model) statusLines() []string {
	const most = 4
	style := m.theme.good
	if m.status.failed {
		style = m.theme.bad
	}
	lines := paragraph(" ", m.status.text, m.width-1, style)
	return lines[:min(len(lines), most)]
}

func (m *model) footerHeight() int { return len(m.statusLines()) + 1 }

// footer shows the last outcome, and as many keys as fit. The last two always do.
func (m *model) footer() []string {
	var hints [][]cell
	used := 0
	for _, b := range m.bindings() {
		if key, _, _ := strings.Cut(b.keys, " "); b.label != "" {
			hints = append(hints, []cell{{text: " " + key, style: m.theme.strong}, {text: " " + b.label + " ", style: m.theme.faint}})
			used += len(key) + len(b.label) + 3
		}
	}
	for i := len(hints) - 3; used > m.width && i >= 0; i-- {
		used -= len(hints[i][0].text) + len(hints[i][1].text)
		hints = slices.Delete(hints, i, i+1)
	}
	return append(m.statusLines(), row(m.width, m.theme.plain, slices.Concat(hints...)...))
}
