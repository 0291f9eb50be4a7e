package top

import (
	"io"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/view"
	"github.com/fleetfs/fleet/protocol"
)

// Every text reaches the screen through row or wrap, which escape it.

// A cell is a part of a row. With no width it is as wide as its text.
type cell struct {
	text  string
	style lipgloss.Style
	width int
	right bool
}

// row lays cells on one line of exactly the given width, over a base style.
func row(width int, base lipgloss.Style, cells ...cell) string {
	var out strings.Builder
	for _, c := range cells {
		room := width
		if c.width > 0 {
			room = min(width, c.width)
		}
		text := ansi.Truncate(view.Line(c.text), room, "…")
		if pad := strings.Repeat(" ", max(0, room-ansi.StringWidth(text))); c.width > 0 && c.right {
			text = pad + text
		} else if c.width > 0 {
			text += pad
		}
		out.WriteString(c.style.Inherit(base).Render(text))
		if width -= ansi.StringWidth(text); width <= 0 {
			return out.String()
		}
	}
	return out.String() + base.Render(strings.Repeat(" ", width))
}

func gap(width int) cell { return cell{width: width} }

// wrap breaks a text into lines no wider than width.
func wrap(text string, width int) []string {
	text = strings.ReplaceAll(view.Block(strings.ReplaceAll(text, "\r\n", "\n")), "\t", "    ")
	return strings.Split(ansi.Wrap(strings.TrimRight(text, "\n"), max(width, 2), ""), "\n")
}

// paragraph is wrap, in a style and behind a margin.
func paragraph(margin, text string, width int, style lipgloss.Style) []string {
	lines := wrap(text, width-ansi.StringWidth(margin))
	for i, line := range lines {
		lines[i] = margin + style.Render(line)
	}
	return lines
}

// text returns what a command would print for a result.
func text[T any](show func(io.Writer, T), result T) string {
	var out strings.Builder
	show(&out, result)
	return out.String()
}

// age has no seconds, which would keep the screen busy.
func age(then protocol.Timestamp) string {
	if then != "" && time.Since(then.Time()) < time.Minute {
		return "now"
	}
	return view.Age(then.Time())
}

// brief makes one line of the start of a text.
func brief(text string) string { return excerpt.Line(text, 1000) }
