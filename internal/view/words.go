package view

import (
	"fmt"
	"strconv"
	"time"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/protocol"
)

// Count spells a number of things.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func clock(at protocol.Timestamp) string {
	if time.Until(at.Time()).Abs() > 20*time.Hour {
		return at.Time().Local().Format("Jan 2 15:04 MST")
	}
	return at.Time().Local().Format("15:04 MST")
}

// Age says in one word how long ago a moment was, or "" if it is unknown.
func Age(then time.Time) string {
	if then.IsZero() {
		return ""
	}
	return Span(time.Since(then))
}

// Span spells a length of time in one word, rounded down.
func Span(span time.Duration) string {
	span = max(0, span)
	switch {
	case span < time.Minute:
		return fmt.Sprintf("%ds", span/time.Second)
	case span < 2*time.Hour:
		return fmt.Sprintf("%dm", span/time.Minute)
	case span < 48*time.Hour:
		return fmt.Sprintf("%dh", span/time.Hour)
	default:
		return fmt.Sprintf("%dd", span/(24*time.Hour))
	}
}

// Amount spells a count in a few characters.
func Amount(count int64) string {
	switch {
	case count >= 1e6:
		return fmt.Sprintf("%.1fM", float64(count)/1e6)
	case count >= 1e3:
		return strconv.FormatInt(count/1e3, 10) + "k"
	}
	return strconv.FormatInt(count, 10)
}

func either(holds bool, yes, no string) string {
	if holds {
		return yes
	}
	return no
}

// withDetail joins the two with a colon, if there is a detail.
func withDetail(text, detail string) string {
	if detail == "" {
		return text
	}
	return text + ": " + detail
}

// brief keeps a table's last column to one short line.
func brief(text string) string { return excerpt.Line(text, 100) }
