package state

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// Each yields the entries that hold a T, once for each id, in an order that does
// not depend on theirs.
func Each[T Payload](entries []Entry) iter.Seq2[Entry, T] {
	return func(yield func(Entry, T) bool) {
		var zero T
		var matching []*Entry
		for i := range entries {
			if entries[i].Kind == zero.RecordKind() {
				matching = append(matching, &entries[i])
			}
		}
		slices.SortFunc(matching, func(a, b *Entry) int {
			return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Created, b.Created), cmp.Compare(a.Device, b.Device), cmp.Compare(a.By, b.By))
		})
		for _, entry := range slices.CompactFunc(matching, func(a, b *Entry) bool { return a.ID == b.ID }) {
			if payload, ok := Decode[T](*entry); ok && !yield(*entry, payload) {
				return
			}
		}
	}
}

// EachSubject folds the entries of each subject, in the order of the subjects,
// and leaves out those that fold to nil.
func EachSubject[T any](entries []Entry, fold func([]Entry) *T) (all []*T) {
	for _, about := range bySubject(entries) {
		if folded := fold(about); folded != nil {
			all = append(all, folded)
		}
	}
	return all
}

// bySubject yields each subject with its entries, in the order of the subjects.
func bySubject(entries []Entry) iter.Seq2[string, []Entry] {
	groups := map[string][]Entry{}
	for _, entry := range entries {
		groups[entry.Subject] = append(groups[entry.Subject], entry)
	}
	return func(yield func(string, []Entry) bool) {
		for _, subject := range slices.Sorted(maps.Keys(groups)) {
			if !yield(subject, groups[subject]) {
				return
			}
		}
	}
}

// lastChange returns when the latest of some records was written, by its own account.
func lastChange(entries []Entry) (at protocol.Timestamp) {
	for _, entry := range entries {
		at = max(at, entry.Created)
	}
	return at
}

func trueLast(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func saidBy[T Payload](device string, entries []Entry) *T {
	for entry, payload := range Each[T](entries) {
		if entry.Device == device {
			return &payload
		}
	}
	return nil
}
