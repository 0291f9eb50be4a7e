package state

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// MemorySubject starts the subject of every record about memory.
const MemorySubject = "memory"

// MemoryEra returns the subject of a change, and of its undo. Memory never ends, so
// it is divided by order into eras, of which the old ones can be archived.
func MemoryEra(order int) string {
	const changesPerEra = 25
	return fmt.Sprintf("%s/%07d", MemorySubject, order/changesPerEra)
}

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
	ID, By, Subject string
	Created         protocol.Timestamp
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
	Undos   []MemoryUndo

	from  Checkpoint
	byID  map[string]*Remembered
	lines map[string]filedLine
}

type filedLine struct{ topic, text string }

// Line finds a line by its id, even one that has been removed.
func (m *Memory) Line(id string) (Line, bool) {
	line, known := m.lines[id]
	return Line{id, line.text}, known
}

// NextOrder returns the order of a change that follows all that are known.
func (m *Memory) NextOrder() int {
	if len(m.Changes) == 0 {
		return m.from.Order + 1
	}
	return m.Changes[len(m.Changes)-1].Order + 1
}

// FoldMemory replays changes. A line that was removed or undone still marks its
// place, so whatever follows it stays where it is.
func FoldMemory(entries []Entry) *Memory { return foldMemory(Checkpoint{}, entries) }

func foldMemory(from Checkpoint, entries []Entry) *Memory {
	size := len(entries)
	for _, lines := range from.Files {
		size += len(lines)
	}
	m := &Memory{Files: map[string][]Line{}, from: from, byID: make(map[string]*Remembered, len(entries)), lines: make(map[string]filedLine, size)}
	for topic, lines := range from.Files {
		m.know(topic, lines)
	}
	for entry, change := range Each[MemoryChange](entries) {
		r := &Remembered{ID: entry.ID, By: entry.By, Subject: entry.Subject, Created: entry.Created, MemoryChange: change}
		for text := range strings.Lines(change.Add) {
			r.Lines = append(r.Lines, Line{r.ID + "." + strconv.Itoa(len(r.Lines)), strings.TrimSuffix(text, "\n")})
		}
		m.know(r.Topic, r.Lines)
		m.Changes, m.byID[r.ID] = append(m.Changes, r), r
	}
	slices.SortFunc(m.Changes, func(a, b *Remembered) int { return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.ID, b.ID)) })
	for _, undo := range Each[MemoryUndo](entries) {
		m.Undos = append(m.Undos, undo)
		if change := m.byID[undo.Change]; change != nil {
			change.Undone = true
		}
	}
	m.arrange()
	return m
}

func (m *Memory) know(topic string, lines []Line) {
	for _, line := range lines {
		m.lines[line.ID] = filedLine{topic, line.Text}
	}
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
	lay := func(topic string, lines []Line, undone bool) {
		for _, line := range lines {
			if !undone && !removed[line.ID] {
				m.Files[topic] = append(m.Files[topic], line)
			}
			place(following[line.ID])
		}
	}
	place = func(changes []*Remembered) {
		for _, change := range changes {
			if !change.placed {
				change.placed = true
				lay(change.Topic, change.Lines, change.Undone)
			}
		}
	}
	place(following[""])
	for topic, lines := range m.from.Files {
		lay(topic, lines, false)
	}
	place(m.Changes) // one that follows a line that has not arrived shows at the end until it does
}
