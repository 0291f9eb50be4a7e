package ledger

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/state"
)

// Subjects lists the subjects that start with prefix and are not archived.
func (l *Ledger) Subjects(prefix string) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	subjects := slices.DeleteFunc(slices.Collect(maps.Keys(l.subjects)), func(s string) bool { return !strings.HasPrefix(s, prefix) })
	slices.Sort(subjects)
	return subjects
}

// Entries returns the records of the subjects that start with prefix and are
// not archived.
func (l *Ledger) Entries(prefix string) (entries []state.Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for subject, frames := range l.subjects {
		if strings.HasPrefix(subject, prefix) {
			entries = appendEntries(entries, frames)
		}
	}
	return entries
}

// About returns the records of one subject, archived or not.
func (l *Ledger) About(subject string) []state.Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	if frames := l.subjects[subject]; frames != nil {
		return appendEntries(nil, frames)
	}
	return appendEntries(nil, l.archived(subject))
}

// Count returns how many records a subject has, or 0 once it is archived.
func (l *Ledger) Count(subject string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.subjects[subject])
}

// Task returns the task that holds a name, or nil.
func (l *Ledger) Task(name string) *state.Task {
	return state.Current(l.About(state.TaskSubject(name)))
}
