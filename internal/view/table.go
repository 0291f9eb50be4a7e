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
	switch age := max(0, time.Since(then)); {
	case then.IsZero():
		return ""
	case age < time.Minute:
		return fmt.Sprintf("%ds", age/time.Second)
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", age/(24*time.Hour))
	}
}
