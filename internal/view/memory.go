package view

import (
	"io"

	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/ops"
)

// Memory writes each file under its name and its size.
func Memory(w io.Writer, files []memory.File) {
	if len(files) == 0 {
		Printf(w, "nothing is remembered yet\n")
	}
	for i, file := range files {
		if i > 0 {
			Printf(w, "\n")
		}
		Printf(w, "==> %s, %d of %d characters <==\n", Line(memory.Name(file.Own, file.Topic)), file.Size, file.Cap)
		paragraph(w, file.Text)
	}
}

// MemoryText writes only the text, so that it can be saved to a file.
func MemoryText(w io.Writer, files []memory.File) {
	for _, file := range files {
		paragraph(w, file.Text)
	}
}

// MemoryChanges says what a verb changed.
func MemoryChanges(w io.Writer, changes []memory.Change) {
	if len(changes) == 0 {
		Printf(w, "nothing changed\n")
	}
	for _, change := range changes {
		Printf(w, "%s  %s\n", Line(memory.Short(change.ID)), Line(describeChange(change)))
	}
}

func describeChange(change memory.Change) string {
	if change.Undone {
		return "undone: " + change.Describe()
	}
	return change.Describe()
}

// MemoryHistory lists changes.
func MemoryHistory(w io.Writer, changes []memory.Change) {
	table(w, changes, "", []string{"ID", "BATCH", "AGE", "BY", "CHANGE"}, func(c memory.Change) []string {
		return []string{memory.Short(c.ID), memory.Short(c.Batch), Age(c.Created.Time()), c.By, describeChange(c)}
	})
}

// Refreshed writes a refresh's changes, and its one line.
func Refreshed(w io.Writer, refreshed ops.Refreshed) {
	if len(refreshed.Changes) > 0 {
		MemoryChanges(w, refreshed.Changes)
	}
	Printf(w, "%s\n", Line(refreshed.Line))
}
