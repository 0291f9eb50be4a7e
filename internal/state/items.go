package state

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// A List is the prefix of the subjects of one kind of item, each of which ends
// in the item's id.
type List string

// The lists that a lead keeps.
const (
	Decisions List = "decision/"
	Checklist List = "checklist/"
	Memos     List = "memo/"
)

// An ItemState is where an item stands.
type ItemState string

// The states of items. Removed is for any list, and is final.
const (
	Undecided ItemState = "asked" // a numbered question
	Decided   ItemState = "decided"
	ToDo      ItemState = "to do"
	Doing     ItemState = "doing"
	Ticked    ItemState = "done"
	Unsent    ItemState = "queued"
	Mailed    ItemState = "sent"
	Removed   ItemState = "removed"
)

// A Revision is the whole of an item, as one author left it.
type Revision struct {
	// Revision is one more than that of any that its author had seen.
	Revision int `json:"revision"`
	// Place is one more than that of any item that the list had when it was added.
	Place int       `json:"place"`
	State ItemState `json:"state"`
	Text  string    `json:"text"`
	Order string    `json:"order,omitempty"`
	// Agents are those that a checklist item is linked to, or a memo is for.
	Agents []string `json:"agents,omitempty"`

	// These are a decision's, if it began as a question. AfterSeq is the place of
	// that question in the chat.
	Number   int    `json:"number,omitempty"`
	Question string `json:"question,omitempty"`
	Advice   string `json:"advice,omitempty"`
	AfterSeq int    `json:"after_seq,omitempty"`

	FromPerson bool   `json:"from_person,omitempty"`
	Reason     string `json:"reason,omitempty"`
}

// RecordKind names the record.
func (Revision) RecordKind() string { return "item" }

// An Item is a decision, an entry of the checklist, or a memo.
type Item struct {
	ID      string             `json:"id"`
	Created protocol.Timestamp `json:"created"`
	Changed protocol.Timestamp `json:"changed"`
	Revision
	// Revisions are all of them, by their records' ids, with the one that counts last.
	Revisions []Revised `json:"-"`
}

// Revised is a revision, and its record's id.
type Revised struct {
	ID string
	Revision
}

// ItemOf folds the entries of one subject, or returns nil if none is a revision.
// Of two that were made apart, a removal counts, and else the person's.
func ItemOf(entries []Entry) *Item {
	item := &Item{}
	for entry, revision := range Each[Revision](entries) {
		_, item.ID, _ = strings.Cut(entry.Subject, "/")
		item.Created = min(cmp.Or(item.Created, entry.Created), entry.Created)
		item.Changed = max(item.Changed, entry.Created)
		item.Revisions = append(item.Revisions, Revised{entry.ID, revision})
	}
	if item.Revisions == nil {
		return nil
	}
	slices.SortStableFunc(item.Revisions, func(a, b Revised) int {
		return cmp.Or(
			trueLast(a.State == Removed, b.State == Removed),
			cmp.Compare(a.Revision.Revision, b.Revision.Revision),
			trueLast(a.FromPerson, b.FromPerson),
		)
	})
	item.Revision = item.Revisions[len(item.Revisions)-1].Revision
	return item
}

// CompareItems puts a list in order.
func CompareItems(a, b *Item) int {
	return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.Created, b.Created), cmp.Compare(a.ID, b.ID))
}
