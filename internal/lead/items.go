package lead

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/ledger"
	"github.com/fleetfs/fleet/internal/state"
	"github.com/fleetfs/fleet/internal/tasks"
	"github.com/fleetfs/fleet/protocol"
)

// Items returns a list. With all, it also has what is removed or archived.
func Items(l *ledger.Ledger, list state.List, all bool) []*state.Item {
	read := l.Entries
	if all {
		read = l.History
	}
	items := keep(state.EachSubject(read(string(list)), state.ItemOf), func(item *state.Item) bool {
		return all || item.State != state.Removed && item.State != state.Mailed
	})
	slices.SortFunc(items, state.CompareItems)
	return items
}

// FindItem returns the item whose id starts with what was typed.
func FindItem(l *ledger.Ledger, list state.List, typed string) (*state.Item, error) {
	var found []*state.Item
	if typed != "" {
		if found = state.EachSubject(l.Entries(string(list)+typed), state.ItemOf); found == nil {
			found = state.EachSubject(l.History(string(list)+typed), state.ItemOf)
		}
	}
	what := map[state.List]string{state.Decisions: "decision", state.Checklist: "checklist item", state.Memos: "memo"}[list]
	if len(found) == 0 {
		return nil, fmt.Errorf("no %s has the id %.60q", what, typed)
	} else if len(found) > 1 {
		return nil, fmt.Errorf("%d ids start with %.60q: give more of it", len(found), typed)
	}
	return found[0], nil
}

// AddItem adds to a list. One that the list has already, word for word, is returned.
func AddItem(l *ledger.Ledger, author tasks.Author, list state.List, revision state.Revision, key string) (item *state.Item, err error) {
	err = l.Exclusively(func() error {
		item, err = addItem(l, author, list, revision, key)
		return err
	})
	return item, err
}

func addItem(l *ledger.Ledger, author tasks.Author, list state.List, revision state.Revision, key string) (*state.Item, error) {
	revision.Text = strings.TrimSpace(revision.Text)
	if err := required("text", cmp.Or(revision.Text, revision.Question)); err != nil {
		return nil, err
	}
	for _, item := range Items(l, list, false) {
		sameWords := item.Text == revision.Text && item.Question == revision.Question
		if sameWords && item.Order == revision.Order && slices.Equal(item.Agents, revision.Agents) {
			return item, nil
		}
		revision.Place = max(revision.Place, item.Place)
	}
	revision.Place, revision.Revision, revision.FromPerson = revision.Place+1, 1, author.Person
	id := cmp.Or(ledger.KeyID(author.Name, key), protocol.NewID())
	_, err := l.Write(ledger.Draft{Subject: string(list) + id, By: author.Name, Payload: revision, ID: id})
	return state.ItemOf(l.About(string(list) + id)), err
}

// ReviseItem changes an item, unless it has been removed or sent.
func ReviseItem(l *ledger.Ledger, author tasks.Author, list state.List, id, key string, change func(*state.Revision)) (item *state.Item, err error) {
	err = l.Exclusively(func() error {
		if item, err = FindItem(l, list, id); err == nil {
			item, err = revise(l, author, list, item, key, change)
		}
		return err
	})
	return item, err
}

func revise(l *ledger.Ledger, author tasks.Author, list state.List, item *state.Item, key string, change func(*state.Revision)) (*state.Item, error) {
	id := ledger.KeyID(author.Name, key)
	if slices.ContainsFunc(item.Revisions, func(r state.Revised) bool { return r.ID == id }) {
		return item, nil
	} else if item.State == state.Removed || item.State == state.Mailed {
		return nil, fmt.Errorf("%s has been %s", tasks.Short(item.ID), item.State)
	}
	next := item.Revision
	next.Revision, next.FromPerson, next.Reason = next.Revision+1, author.Person, ""
	change(&next)
	if err := cmp.Or(required("text", cmp.Or(next.Text, next.Question)), optional("reason", next.Reason)); err != nil {
		return nil, err
	}
	_, err := l.Write(ledger.Draft{Subject: string(list) + item.ID, By: author.Name, Payload: next, ID: id})
	return state.ItemOf(l.About(string(list) + item.ID)), err
}
