package view

import (
	"cmp"
	"io"
	"strings"
	"text/tabwriter"
)

// table writes a row for each item, in aligned columns under a header, and escapes
// every cell. An empty cell shows as "-". With no items it says none, unless that is "".
func table[T any](w io.Writer, items []T, none string, header []string, row func(T) []string) {
	if len(items) == 0 && none != "" {
		write(w, none, "\n")
		return
	}
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	write(columns, strings.Join(header, "\t"), "\n")
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = cmp.Or(Line(cell), "-")
		}
		write(columns, strings.Join(cells, "\t"), "\n")
	}
	_ = columns.Flush()
}
