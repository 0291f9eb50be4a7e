package view

import (
	"io"
	"slices"
	"strconv"

	"github.com/fleetfs/fleet/internal/trash"
)

// Versions lists earlier versions, numbering each file's from its latest.
func Versions(w io.Writer, versions []trash.Version) {
	if len(versions) == 0 {
		write(w, "nothing to restore\n")
		return
	}
	rows, count := make([][]string, len(versions)), map[string]int{}
	for i, version := range slices.Backward(versions) {
		count[version.Path]++
		rows[i] = []string{strconv.Itoa(count[version.Path]), Age(version.Replaced), strconv.FormatInt(version.Size, 10), version.Path}
	}
	Table(w, []string{"VERSION", "REPLACED", "BYTES", "PATH"}, rows)
}

// Restored confirms a restore.
func Restored(w io.Writer, versions []trash.Version) {
	if len(versions) == 0 {
		write(w, "no file is missing there; name one to get its earlier version\n")
	}
	for _, version := range versions {
		write(w, "restored ", Line(version.Path), "\n")
	}
}
