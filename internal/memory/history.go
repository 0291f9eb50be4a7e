package memory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/excerpt"
	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// ChatTopic marks a notice in the chat that names a change or a batch.
const ChatTopic = "memory"

// What a change did.
const (
	Added   = "added"
	Changed = "changed"
	Removed = "removed"
)

// A Change is one step in a memory's history.
type Change struct {
	ID      string             `json:"id"`
	Batch   string             `json:"batch,omitempty"`
	By      string             `json:"by"`
	Created protocol.Timestamp `json:"created"`
	Own     bool               `json:"own"`
	Topic   string             `json:"topic"`
	Did     string             `json:"did"`
	Old     string             `json:"old,omitempty"`
	New     string             `json:"new,omitempty"`
	Undone  bool               `json:"undone"`

	subject string
}

// History returns every change, oldest first.
func (s Store) History() []Change {
	return s.changes(s.whole(), anyChange)
}

// Recent is History, but may leave out old changes. It has at least so many that are
// not undone, if there are, and all whose id or batch starts with one of names.
func (s Store) Recent(least int, names ...string) []Change {
	m := s.fold(names...)
	for _, change := range m.Changes {
		if !change.Undone {
			least--
		}
	}
	if least > 0 {
		m = s.whole()
	}
	return s.changes(m, anyChange)
}

func anyChange(*state.Remembered) bool { return true }

func (s Store) changes(m *state.Memory, wanted func(*state.Remembered) bool) (changes []Change) {
	for _, r := range m.Changes {
		if !wanted(r) {
			continue
		}
		var old []string
		for id := range strings.FieldsSeq(r.Remove) {
			line, _ := m.Line(id)
			old = append(old, line.Text)
		}
		change := Change{
			ID: r.ID, Batch: r.Batch, By: r.By, Created: r.Created, Own: s.Ledger.Private(), Topic: r.Topic,
			Did: Changed, Old: strings.Join(old, "\n"), New: strings.TrimSuffix(r.Add, "\n"), Undone: r.Undone, subject: r.Subject,
		}
		if r.Remove == "" {
			change.Did = Added
		} else if r.Add == "" {
			change.Did = Removed
		}
		changes = append(changes, change)
	}
	return changes
}

// UndoneWith returns the changes that an undo with this retry key took back.
func (s Store) UndoneWith(key string) []Change {
	if key = ledger.KeyID(s.By, key); key == "" {
		return nil
	}
	m := s.fold(key)
	undos := slices.DeleteFunc(m.Undos, func(undo state.MemoryUndo) bool { return undo.Key != key })
	return s.changes(m, func(r *state.Remembered) bool {
		return slices.Contains(undos, state.MemoryUndo{Change: r.ID, Key: key})
	})
}

// CheckUndo refuses to undo a change on which a later one rests: the text from
// before the first would come back beside the text of the second.
func (s Store) CheckUndo(ids []string) error {
	m := s.fold(ids...)
	earlier := slices.DeleteFunc(slices.Clone(m.Changes), func(r *state.Remembered) bool {
		return !slices.Contains(ids, r.ID) || r.Remove == "" && len(r.Lines) != 1
	})
	for _, later := range m.Changes {
		if later.Undone || later.Add == "" || slices.Contains(ids, later.ID) {
			continue
		}
		for id := range strings.FieldsSeq(later.Remove) {
			if i := slices.IndexFunc(earlier, func(r *state.Remembered) bool { return strings.HasPrefix(id, r.ID+".") }); i >= 0 {
				return fmt.Errorf("nothing was undone, as %s has since rewritten what %s wrote: undo that first, or edit the memory",
					Short(later.ID), Short(earlier[i].ID))
			}
		}
	}
	return nil
}

// Undo takes changes back, and returns them.
func (s Store) Undo(ids []string, key string) (undone []Change, err error) {
	undone = s.changes(s.fold(ids...), func(r *state.Remembered) bool { return !r.Undone && slices.Contains(ids, r.ID) })
	for i, change := range slices.Backward(undone) {
		undo := state.MemoryUndo{Change: change.ID, Key: ledger.KeyID(s.By, key)}
		draft := ledger.Draft{Subject: change.subject, By: s.By, Payload: undo, ID: protocol.DerivedID("undo", change.ID)}
		if _, err := s.Ledger.Write(draft); err != nil {
			return nil, err
		}
		undone[i].Undone = true
	}
	return undone, nil
}

// Short returns as much of an id as a person needs to type.
func Short(id string) string { return id[:min(len(id), 8)] }

// Describe says in one line what a change did.
func (c Change) Describe() string {
	quote := func(text string) string { return `"` + excerpt.Line(withoutBullet(text), 160) + `"` }
	name := Name(c.Own, c.Topic)
	switch c.Did {
	case Added:
		return "added to " + name + ": " + quote(c.New)
	case Removed:
		return "removed from " + name + ": " + quote(c.Old)
	}
	return "changed in " + name + ": " + quote(c.Old) + " to " + quote(c.New)
}

// Tally counts changes by what they did.
func Tally(changes []Change) string {
	count := map[string]int{}
	for _, change := range changes {
		count[change.Did]++
	}
	return fmt.Sprintf("%d added, %d changed, %d removed", count[Added], count[Changed], count[Removed])
}
