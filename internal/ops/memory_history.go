package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/lead"
	"github.com/fleetfs/fleet/internal/memory"
	"github.com/fleetfs/fleet/internal/tasks"
)

// MemoryHistory lists the changes to the person's own memory and the fleet's, oldest
// first: the last so many, or all for 0. It also says whether there are older ones.
func (s *Session) MemoryHistory(last int) (changes []memory.Change, more bool, err error) {
	s.noteIfNoFleet()
	stores, err := s.stores(false)
	changes, more = newest(recentOf(stores, cmp.Or(last, math.MaxInt-1)+1), last)
	return orEmpty(changes), more, err
}

func recentOf(stores []memory.Store, least int, names ...string) (changes []memory.Change) {
	for _, store := range stores {
		changes = append(changes, store.Recent(least, names...)...)
	}
	slices.SortStableFunc(changes, func(a, b memory.Change) int { return cmp.Compare(a.Created, b.Created) })
	return changes
}

// UndoMemoryInput names changes, or batches of them, by the start of their ids.
// With none, it means the latest change, and the rest of its batch.
type UndoMemoryInput struct {
	IDs []string
	Key string
}

// UndoMemory is for a person.
func (s *Session) UndoMemory(ctx context.Context, in UndoMemoryInput) (undone []memory.Change, err error) {
	if _, err := s.layerToEdit(ctx, false); err != nil {
		return nil, err
	}
	stores, err := s.stores(false)
	for _, store := range stores {
		undone = append(undone, store.UndoneWith(in.Key)...)
	}
	if err != nil || undone != nil {
		return undone, err
	}
	ids, err := pickChanges(stores, in.IDs)
	if err != nil || len(in.IDs) == 0 { // the change that is meant may be in any fleet
		err = cmp.Or(s.whichFleet(), err)
	}
	for _, store := range stores {
		err = cmp.Or(err, store.CheckUndo(ids))
	}
	for _, store := range stores {
		if err == nil {
			var some []memory.Change
			some, err = store.Undo(ids, in.Key)
			undone = append(undone, some...)
		}
	}
	s.announceMemory(undone, true)
	return orEmpty(undone), err
}

func pickChanges(stores []memory.Store, names []string) (ids []string, _ error) {
	if len(names) == 0 {
		standing := slices.DeleteFunc(recentOf(stores, 1), func(c memory.Change) bool { return c.Undone })
		if len(standing) == 0 {
			return nil, errors.New("there is no change to undo")
		}
		names = []string{cmp.Or(standing[len(standing)-1].Batch, standing[len(standing)-1].ID)}
	}
	history := recentOf(stores, 0, names...)
	for _, name := range names {
		matches := map[string]bool{}
		for _, change := range history {
			for _, id := range []string{change.ID, change.Batch} {
				if name != "" && strings.HasPrefix(id, name) {
					matches[id], ids = true, append(ids, change.ID)
				}
			}
		}
		if len(matches) != 1 {
			return nil, fmt.Errorf("%d changes have an id that starts with %.40q: `fleet memory log` lists them", len(matches), name)
		}
	}
	return ids, nil
}

// announceMemory shows changes in the fleet's chat. A lead is told of those that it did not make.
func (s *Session) announceMemory(changes []memory.Change, byPerson bool) {
	const mostListed = 5
	l, err := s.Ledger()
	if len(changes) == 0 || err != nil || tasks.CheckPrivate(l) != nil {
		return
	}
	verb := "Memory: "
	if changes[0].Undone {
		verb = "Memory, undone: "
	}
	notice := func(id, text string) {
		if !changes[0].Undone {
			text += " (undo: fleet memory undo " + memory.Short(id) + ")"
		}
		err = errors.Join(err, lead.Notice(l, verb+id, memory.ChatTopic, verb+text, id))
	}
	if len(changes) > mostListed {
		notice(cmp.Or(changes[0].Batch, changes[0].ID), memory.Tally(changes))
	} else {
		for _, change := range changes {
			notice(change.ID, change.Describe())
		}
	}
	if byPerson && lead.Office(l).Term != "" {
		err = errors.Join(err, lead.Tell(l, verb+changes[0].ID, "memory.edited", nil))
	}
	if err != nil {
		s.notify("the chat does not show this change: %v", err)
	}
}
