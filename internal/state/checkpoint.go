package state

import (
	"slices"
	"strings"
)

// A Checkpoint is all that most later changes need of a memory's history.
type Checkpoint struct {
	Files map[string][]Line
	// Order is the highest of its changes.
	Order int
	// Awaited holds the ids of the changes that its records name, but that it lacks.
	Awaited []string
}

// Checkpoint sums up the whole of a history.
func (m *Memory) Checkpoint() Checkpoint {
	return Checkpoint{m.Files, m.NextOrder() - 1, m.awaited(func(line string) bool { return m.byID[changeOf(line)] != nil })}
}

// Extend returns what FoldMemory would make of the checkpoint's records and some
// more, but with only those in Changes and Undos. It cannot if they reach back
// into it, as an undo of an old change or a late record does.
func (c Checkpoint) Extend(entries []Entry) (_ *Memory, ok bool) {
	m := foldMemory(c, entries)
	for _, change := range m.Changes {
		after, known := m.lines[change.After]
		if change.Order <= c.Order || slices.Contains(c.Awaited, change.ID) || known && after.topic != change.Topic {
			return nil, false
		}
	}
	return m, m.awaited(func(line string) bool { _, known := m.lines[line]; return known }) == nil
}

func (m *Memory) awaited(has func(line string) bool) (ids []string) {
	for _, change := range m.Changes {
		for line := range strings.FieldsSeq(change.After + " " + change.Remove) {
			if !has(line) {
				ids = append(ids, changeOf(line))
			}
		}
	}
	for _, undo := range m.Undos {
		if m.byID[undo.Change] == nil {
			ids = append(ids, undo.Change)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func changeOf(line string) string {
	id, _, _ := strings.Cut(line, ".")
	return id
}
