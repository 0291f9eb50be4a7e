package view

import (
	"io"
	"strconv"

	"github.com/fleetfs/fleet/internal/trash"
)

// Versions lists earlier versions, numbering each file's from its latest.
func Versions(w io.Writer, versions []trash.Version) {
	left := map[string]int{}
	for _, version := range versions {
		left[version.Path]++
	}
	table(w, versions, "nothing to restore", []string{"VERSION", "REPLACED", "BYTES", "PATH"}, func(version trash.Version) []string {
		left[version.Path]--
		return []string{strconv.Itoa(left[version.Path] + 1), Age(version.Replaced), strconv.FormatInt(version.Size, 10), version.Path}
	})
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
