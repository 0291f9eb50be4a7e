package view

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
)

// Table writes aligned columns under a header, escaping every cell. An empty
// cell shows as "-".
func Table(w io.Writer, header []string, rows [][]string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	write(table, strings.Join(header, "\t"), "\n")
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cmp.Or(Line(cell), "-")
		}
		write(table, strings.Join(row, "\t"), "\n")
	}
	_ = table.Flush()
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
	switch span = max(0, span); {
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
