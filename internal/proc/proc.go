// Package proc starts other programs, and tells one process from every other,
// even after its number has been given to another.
package proc

import (
	"errors"
	"iter"
	"os"
	"runtime"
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
	const deepest = 64
	return func(yield func(Process) bool) {
		child := Process{Parent: os.Getppid()}
		if runtime.GOOS == "windows" {
			child.ID = Find(os.Getpid())
		}
		for range deepest {
			parent, err := inspect(child.Parent)
			// Windows keeps a dead parent's number, which a younger process may have by now.
			stranger := runtime.GOOS == "windows" && parent.ID.Started > child.ID.Started
			if child.Parent == 0 || err != nil || stranger || !yield(parent) {
				return
			}
			child = parent
		}
	}
}
