package view

import (
	"cmp"
	"io"
	"strings"
	"text/tabwriter"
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
