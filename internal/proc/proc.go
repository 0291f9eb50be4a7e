// Package proc starts other programs, and tells one process from every other,
// even after its number has been given to another.
package proc

import (
	"errors"
	"iter"
	"os"
)

// An ID names one process for all time. The zero ID names none.
type ID struct {
	PID     int   `json:"pid"`
	Started int64 `json:"started"`
	// Space is where PID has its meaning: a sandbox numbers processes anew.
	Space string `json:"space"`
}

// A Process is a running program.
type Process struct {
	ID     ID
	Name   string
	Parent int
	// Session is 0 on Windows, which has none.
	Session int
}

var errGone = errors.New("no such process")

// Inspect describes a process, if it is running.
func Inspect(pid int) (Process, bool) {
	process, err := inspect(pid)
	return process, err == nil
}

// Find returns the ID of a running process, or the zero ID.
func Find(pid int) ID {
	process, _ := inspect(pid)
	return process.ID
}

// Running reports whether the process is known to run. From another sandbox,
// neither Running nor Gone is true.
func (id ID) Running() bool { return id.PID != 0 && Find(id.PID) == id }

// Gone reports whether the process is known to have ended.
func (id ID) Gone() bool {
	if id.PID == 0 || id.Space != space() {
		return false
	}
	process, err := inspect(id.PID)
	return errors.Is(err, errGone) || err == nil && process.ID != id
}

// Ancestors yields this process's parent, then its parent, and so on.
func Ancestors() iter.Seq[Process] {
	const deepest = 64 // Windows keeps a dead parent's number, so there can be a loop
	return func(yield func(Process) bool) {
		pid := os.Getppid()
		for range deepest {
			process, err := inspect(pid)
			if pid == 0 || err != nil || !yield(process) {
				return
			}
			pid = process.Parent
		}
	}
}
