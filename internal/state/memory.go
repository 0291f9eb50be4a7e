package state

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// MemorySubject is the subject of every record about memory.
const MemorySubject = "memory"

// A MemoryChange adds and removes lines at one place in one file. It names lines
// by id and never by number, so changes made while machines were apart all hold.
type MemoryChange struct {
	// Topic names the file. "" is the main one.
	Topic string `json:"topic,omitempty"`
	// Order is one more than that of any change that its author had seen.
	Order int `json:"order"`
	// After is the line that the new ones follow, or "" for the top.
	After string `json:"after,omitempty"`
	// Add holds the new lines, each with its line break.
	Add string `json:"add,omitempty"`
	// Remove holds ids, separated by spaces.
	Remove string `json:"remove,omitempty"`
	// Batch is shared by the changes of one edit or one refresh.
	Batch string `json:"batch,omitempty"`
}

// RecordKind names the record.
func (MemoryChange) RecordKind() string { return "memory" }

// A MemoryUndo takes a change back.
type MemoryUndo struct {
	Change string `json:"change"`
	Key    string `json:"key,omitempty"` // a hash of the retry key
}

// RecordKind names the record.
func (MemoryUndo) RecordKind() string { return "memory-undo" }

// A Line is one line of memory. Its id is its change's, a dot and its number there.
type Line struct{ ID, Text string }

// A Remembered is a change, and what has come of it.
type Remembered struct {
	ID, By  string
	Created protocol.Timestamp
	MemoryChange
	Lines  []Line
	Undone bool

	placed bool
}

// A Memory is a set of Markdown files.
type Memory struct {
	// Files holds the lines of each file that has any, by topic.
	Files map[string][]Line
	// Changes are oldest first.
	Changes []*Remembered

	byID map[string]*Remembered
}

// Line finds a line by its id, even one that has been removed.
func (m *Memory) Line(id string) (Line, bool) {
	changeID, number, _ := strings.Cut(id, ".")
	i, err := strconv.Atoi(number)
	if change := m.byID[changeID]; change != nil && err == nil && 0 <= i && i < len(change.Lines) {
		return change.Lines[i], true
	}
	return Line{}, false
}

// NextOrder returns the order of a change that follows all that are known.
func (m *Memory) NextOrder() int {
	if len(m.Changes) == 0 {
		return 1
	}
	return m.Changes[len(m.Changes)-1].Order + 1
}

// FoldMemory replays changes. A line that was removed or undone still marks its
// place, so whatever follows it stays where it is.
func FoldMemory(entries []Entry) *Memory {
	m := &Memory{Files: map[string][]Line{}, byID: map[string]*Remembered{}}
	for entry, change := range Each[MemoryChange](entries) {
		r := &Remembered{ID: entry.ID, By: entry.By, Created: entry.Created, MemoryChange: change}
		for text := range strings.Lines(change.Add) {
			r.Lines = append(r.Lines, Line{r.ID + "." + strconv.Itoa(len(r.Lines)), strings.TrimSuffix(text, "\n")})
		}
		m.Changes, m.byID[r.ID] = append(m.Changes, r), r
	}
	slices.SortFunc(m.Changes, func(a, b *Remembered) int { return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.ID, b.ID)) })
	for _, undo := range Each[MemoryUndo](entries) {
		if change := m.byID[undo.Change]; change != nil {
			change.Undone = true
		}
	}
	m.arrange()
	return m
}

func (m *Memory) arrange() {
	removed, following := map[string]bool{}, make(map[string][]*Remembered, len(m.Changes))
	for _, change := range slices.Backward(m.Changes) { // the newest is nearest to the line that it follows
		following[change.After] = append(following[change.After], change)
		for id := range strings.FieldsSeq(change.Remove) {
			removed[id] = removed[id] || !change.Undone
		}
	}
	var place func(changes []*Remembered)
	place = func(changes []*Remembered) {
		for _, change := range changes {
			if change.placed {
				continue
			}
			change.placed = true
			for _, line := range change.Lines {
				if !change.Undone && !removed[line.ID] {
					m.Files[change.Topic] = append(m.Files[change.Topic], line)
				}
				place(following[line.ID])
			}
		}
	}
	place(following[""])
	place(m.Changes) // one that follows a line that has not arrived shows at the end until it does
}
