package top

import "charm.land/lipgloss/v2"

// A theme gives colour a meaning. No state is told by colour alone.
type theme struct {
	plain, strong, faint    lipgloss.Style
	accent, good, warn, bad lipgloss.Style
	// chosen lies behind the row under the cursor.
	chosen lipgloss.Style
}

// plainTheme is for a terminal that has not said what its background is. It keeps
// to the colours that the person's own scheme defines.
func plainTheme() theme {
	plain := lipgloss.NewStyle()
	return theme{
		plain: plain, strong: plain.Bold(true), faint: plain.Faint(true), chosen: plain.Bold(true),
		accent: plain.Foreground(lipgloss.Cyan), good: plain.Foreground(lipgloss.Green), warn: plain.Foreground(lipgloss.Magenta), bad: plain.Foreground(lipgloss.Red),
	}
}

func themeFor(dark bool) theme {
	t, pick := plainTheme(), lipgloss.LightDark(dark)
	ink := func(onLight, onDark string) lipgloss.Style {
		return t.plain.Foreground(pick(lipgloss.Color(onLight), lipgloss.Color(onDark)))
	}
	t.faint, t.accent, t.good, t.warn, t.bad = ink("242", "246"), ink("25", "75"), ink("28", "114"), ink("130", "221"), ink("160", "203")
	t.chosen = t.strong.Background(pick(lipgloss.Color("254"), lipgloss.Color("236")))
	return t
}

// state returns the style of a task's, an agent's, a change's or a steer's state.
func (t theme) state(word string) lipgloss.Style {
	switch word {
	case "running", "busy", "checking", "reviewing", "delivered":
		return t.accent
	case "done", "landed", "acknowledged":
		return t.good
	case "waiting", "parked", "held", "stale", "not acknowledged":
		return t.warn
	case "failed", "blocked", "rejected", "expired", "unreachable":
		return t.bad
	}
	return t.faint
}
