package state

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// RefreshSubject is the subject of the records about refreshing memory.
const RefreshSubject = "refresh"

// RefreshRole is the role of the task that refreshes memory. Its prompt is the
// id of its [Refresh], which is also the batch of its changes.
const RefreshRole Role = "refresh"

// A Refresh asks a machine to bring memory up to date with the chat.
type Refresh struct {
	// Order is one more than that of any refresh that its author had seen.
	Order int    `json:"order"`
	Host  string `json:"host"` // a device id
	Profile
	// Slot is the scheduled time that it is for, or "" if a person asked.
	Slot protocol.Timestamp `json:"slot,omitempty"`
	// It reads the messages whose Seq is over After, up to Through.
	After   int `json:"after,omitempty"`
	Through int `json:"through"`
	// Said counts all that had been said up to Through, so that a message that
	// arrives later with a lower Seq is noticed.
	Said int `json:"said"`
}

// RecordKind names the record.
func (Refresh) RecordKind() string { return "refresh" }

// A RefreshEnd is how a refresh ended.
type RefreshEnd struct {
	Refresh string `json:"refresh"`
	// Failure is "" if its chat is now covered.
	Failure string `json:"failure,omitempty"`
	Line    string `json:"line"`
}

// RecordKind names the record.
func (RefreshEnd) RecordKind() string { return "refresh-end" }

// A Refreshing is a refresh and, once it has one, its end.
type Refreshing struct {
	ID      string
	Created protocol.Timestamp
	Refresh
	End *RefreshEnd
}

// Refreshes folds the entries about refreshing, oldest first.
func Refreshes(entries []Entry) (all []Refreshing) {
	ends := map[string]*RefreshEnd{}
	for _, end := range Each[RefreshEnd](entries) {
		ends[end.Refresh] = &end
	}
	for entry, refresh := range Each[Refresh](entries) {
		all = append(all, Refreshing{entry.ID, entry.Created, refresh, ends[entry.ID]})
	}
	slices.SortStableFunc(all, func(a, b Refreshing) int { return cmp.Compare(a.Order, b.Order) })
	return all
}
