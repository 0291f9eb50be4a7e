package memory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/protocol"
)

// A hunk is a change that is yet to be checked and signed.
type hunk struct {
	topic, after string
	add          []string
	remove       []state.Line
}

// Remember adds an entry at the end of a file, or in place of the entries that
// hold each of the texts in replaces. It changes nothing if the entry is there.
func (s Store) Remember(topic, text string, replaces ...string) ([]Change, error) {
	add := asEntry(text)
	if add == nil {
		return nil, errors.New("there is nothing to remember: give the text")
	}
	return s.change("", func(m *state.Memory) ([]hunk, error) {
		lines := m.Files[topic]
		h := hunk{topic: topic, add: add}
		for _, old := range replaces {
			_, entry, err := s.findEntry(m, old, topic)
			if err != nil {
				return nil, err
			}
			h.remove = append(h.remove, slices.DeleteFunc(entry, func(line state.Line) bool { return slices.Contains(h.remove, line) })...)
		}
		kept := slices.DeleteFunc(slices.Clone(lines), func(line state.Line) bool { return slices.Contains(h.remove, line) })
		if slices.Equal(texts(h.remove), add) {
			return nil, nil
		} else if strings.Contains("\n"+strings.Join(texts(kept), "\n")+"\n", "\n"+strings.Join(add, "\n")+"\n") {
			h.add = nil
		}
		if len(h.remove) > 0 {
			h.after = h.remove[0].ID
		} else if len(lines) > 0 {
			h.after = lines[len(lines)-1].ID
		}
		return []hunk{h}, nil
	})
}

// Forget removes the one entry that holds some text, from any file if topics
// names none.
func (s Store) Forget(text string, topics ...string) ([]Change, error) {
	return s.change("", func(m *state.Memory) ([]hunk, error) {
		topic, entry, err := s.findEntry(m, text, topics...)
		return []hunk{{topic: topic, remove: entry}}, err
	})
}

// Save makes the changes that turn a file, as it was at base, into text. What
// others have changed since then is kept. An empty base is the file as it is.
func (s Store) Save(topic, base, text, key string) ([]Change, error) {
	var wanted []string
	if text = strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\n"); text != "" {
		wanted = strings.Split(text, "\n")
	}
	s.Batch = cmp.Or(ledger.KeyID(s.By, key), protocol.NewID())
	return s.change(key, func(m *state.Memory) (hunks []hunk, _ error) {
		var old []state.Line
		if base == "" {
			old = m.Files[topic]
		}
		for id := range strings.FieldsSeq(strings.TrimPrefix(base, emptyBase)) {
			line, known := m.Line(id)
			if !known { // it may have been removed long ago
				m = s.whole()
				line, known = m.Line(id)
			}
			if !known {
				return nil, errors.New("the text was read from another memory: read this one, and edit that")
			}
			old = append(old, line)
		}
		for _, diff := range lcs.DiffLines(texts(old), wanted) {
			h := hunk{topic: topic, add: wanted[diff.ReplStart:diff.ReplEnd], remove: old[diff.Start:diff.End]}
			if diff.End > 0 {
				h.after = old[diff.End-1].ID
			}
			hunks = append(hunks, h)
		}
		return hunks, nil
	})
}

// change signs all of the hunks that plan returns, or none.
func (s Store) change(key string, plan func(*state.Memory) ([]hunk, error)) (changes []Change, err error) {
	err = s.Ledger.Exclusively(func() error {
		if key != "" {
			changes = s.changes(s.fold(s.Batch), func(r *state.Remembered) bool { return r.Batch == s.Batch })
			if changes != nil {
				return nil
			}
		}
		m := s.fold()
		hunks, err := plan(m)
		hunks = slices.DeleteFunc(hunks, func(h hunk) bool { return len(h.add)+len(h.remove) == 0 })
		if err != nil || len(hunks) == 0 {
			return err
		}
		if err := cmp.Or(s.checkText(hunks), s.checkCaps(m, hunks)); err != nil {
			return fmt.Errorf("nothing was stored, as %w", err)
		}
		first := m.NextOrder()
		var written []string
		for i, h := range hunks {
			entry, err := s.Ledger.Write(ledger.Draft{Subject: state.MemoryEra(first + i), By: s.By, Payload: h.record(first+i, s.Batch)})
			if err != nil {
				return err
			}
			written = append(written, entry.ID)
		}
		m = s.fold(written...)
		changes = s.changes(m, func(r *state.Remembered) bool { return slices.Contains(written, r.ID) })
		s.restate(m)
		return nil
	})
	return changes, err
}

// restate puts one change in the place of a long history that no one can ask for or
// undo. It removes every line that there has been, so a crash may leave any of the rest.
func (s Store) restate(m *state.Memory) {
	const longest = 50
	if !s.Ledger.Apart() || len(m.Changes) <= longest {
		return
	}
	all, order := hunk{add: texts(m.Files[""])}, m.NextOrder()
	for _, change := range m.Changes {
		all.remove = append(all.remove, change.Lines...)
	}
	_ = s.Ledger.Supersede(ledger.Draft{Subject: state.MemoryEra(order), By: s.By, Payload: all.record(order, "")}) // the next change tries again
}

func (h hunk) record(order int, batch string) state.MemoryChange {
	change := state.MemoryChange{Topic: h.topic, Order: order, After: h.after, Batch: batch}
	if len(h.add) > 0 {
		change.Add = strings.Join(h.add, "\n") + "\n"
	}
	if len(h.remove) > 0 {
		change.Remove = File{lines: h.remove}.Base()
	}
	return change
}
