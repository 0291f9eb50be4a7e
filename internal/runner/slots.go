package runner

import (
	"cmp"
	"slices"

	"github.com/fleetfs/fleet/protocol"
)

// A demand is what a task asks of the machine's slots. Earlier ones come first.
type demand int

const (
	wantsNothing demand = iota
	holdsBusy
	wantsSlot
	holdsIdle // it has a process, which it gives up to any task with work
	releases  // its process is ending
)

// A bid is one task's part in the sharing of slots.
type bid struct {
	demand  demand
	granted bool
	review  bool
	since   protocol.Timestamp
	name    string
}

// allot grants the slots. A task that loses its own ends its process, and only
// then does another get it.
func allot(bids []*bid, slots int) {
	later := func(b *bid) int {
		switch {
		case b.demand == holdsBusy || b.demand == wantsSlot && b.granted:
			return 0
		case b.demand == wantsSlot && b.review:
			return 1
		case b.demand == wantsSlot:
			return 2
		case b.demand == holdsIdle:
			return 3
		}
		return 4
	}
	bids = slices.Clone(bids)
	slices.SortFunc(bids, func(a, b *bid) int {
		return cmp.Or(later(a)-later(b), cmp.Compare(a.since, b.since), cmp.Compare(a.name, b.name))
	})
	free := slots - taken(bids)
	for i, b := range bids {
		switch {
		case i >= slots || b.demand == wantsNothing || b.demand == releases:
			b.granted = false
		case b.demand == wantsSlot && !b.granted && free > 0:
			b.granted = true
			free--
		}
	}
}

func taken(bids []*bid) (count int) {
	for _, b := range bids {
		if b.demand != wantsNothing && (b.demand != wantsSlot || b.granted) {
			count++
		}
	}
	return count
}
