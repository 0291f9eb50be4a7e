package ledger

import (
	"maps"
	"slices"
	"strings"

	"github.com/fleetfs/fleet/internal/pace"
)

// A Change says that a subject has new records, or was archived. One with no
// subject says that the fleet itself is new.
type Change struct {
	Ledger  *Ledger
	Subject string
}

// A Subscription gathers changes until its service takes them, so a slow
// service holds up no other and misses nothing.
type Subscription struct {
	// Ready receives when there is something to take.
	Ready pace.Cue

	hub      *Hub
	prefixes []string
	pending  map[Change]bool
}

// Subscribe follows the subjects that start with any prefix, in every fleet. The
// fleets and the subjects that are there already count as its first changes.
func (h *Hub) Subscribe(prefixes ...string) *Subscription {
	s := &Subscription{Ready: pace.NewCue(), hub: h, prefixes: prefixes, pending: map[Change]bool{}}
	h.mu.Lock()
	h.subscriptions = append(h.subscriptions, s)
	h.mu.Unlock()
	for _, l := range h.Ledgers() {
		subjects := append(slices.DeleteFunc(l.Subjects(""), func(subject string) bool { return !s.follows(subject) }), "")
		h.mu.Lock()
		for _, subject := range subjects {
			s.add(Change{l, subject})
		}
		h.mu.Unlock()
	}
	return s
}

// Take returns the changes since it was last called.
func (s *Subscription) Take() []Change {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	defer clear(s.pending)
	return slices.Collect(maps.Keys(s.pending))
}

// Close ends the subscription.
func (s *Subscription) Close() {
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	s.hub.subscriptions = slices.DeleteFunc(s.hub.subscriptions, func(other *Subscription) bool { return other == s })
}

func (s *Subscription) follows(subject string) bool {
	return slices.ContainsFunc(s.prefixes, func(prefix string) bool { return strings.HasPrefix(subject, prefix) })
}

func (s *Subscription) add(change Change) {
	s.pending[change] = true
	s.Ready.Give()
}

func (h *Hub) announce(change Change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ledgers[change.Ledger.Fleet.Topic()] != change.Ledger {
		return // it is still being read
	}
	for _, s := range h.subscriptions {
		if change.Subject == "" || s.follows(change.Subject) {
			s.add(change)
		}
	}
}
