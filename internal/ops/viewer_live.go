package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/control"
	"github.com/fleetfs/fleet/internal/feed"
	"github.com/fleetfs/fleet/internal/home"
	"github.com/fleetfs/fleet/internal/tasks"
)

// Reread brings the records that a session has read up to date, for a viewer
// that keeps it. After a change to feed.Fleets, the viewer takes a new one.
func (s *Session) Reread() {
	if s.ledger != nil && s.ledger.Reload() != nil {
		s.ledger = nil // the next verb opens it again, and says what is wrong
	}
	for _, other := range s.others {
		other.Reread()
	}
}

// sessionOf returns the session that reads a fleet which this one has opened.
func (s *Session) sessionOf(fleet *fleetfs.Fleet) *Session {
	if s.fleet != nil && s.fleet.Dir() == fleet.Dir() {
		return s
	}
	if s.others == nil {
		s.others = map[string]*Session{}
	}
	if s.others[fleet.Dir()] == nil {
		s.others[fleet.Dir()] = &Session{fleet: fleet, Notify: s.Notify}
	}
	return s.others[fleet.Dir()]
}

// Changes watches every fleet and the home until ctx ends.
func (s *Session) Changes(ctx context.Context) (*feed.Feed, error) {
	root, rootErr := home.Root()
	at, err := control.FindHome()
	if err = cmp.Or(rootErr, err); err != nil {
		return nil, err
	}
	places := feed.Places{Root: root, Home: string(at), Running: at.Running}
	if fleet, err := s.Fleet(); err == nil {
		places.Fleet = fleet.Dir()
	}
	return feed.Start(ctx, places), nil
}

// FollowOutput has a feed report a task's output until ctx ends: as feed.Output
// if the task is on this machine, else as feed.Posts.
func (s *Session) FollowOutput(ctx context.Context, changes *feed.Feed, name string) error {
	l, task, err := s.pickTask(name)
	if err != nil {
		return err
	}
	known, err := l.Roster()
	if err == nil && task.Spawn.Host == known.Self.Device {
		changes.Follow(ctx, l.Fleet.Topic(), tasks.FilesOf(l.Home(), l.Fleet.Topic(), task).Transcript())
	}
	return err
}

// A FleetNeed is a need, with the fleet in which to settle it.
type FleetNeed struct {
	Need
	Fleet string `json:"fleet"`
	Dir   string `json:"dir"`
}

// NeedsEverywhere lists what waits on the person in every fleet, oldest first.
// A fleet that cannot be read is reported, and hides no other.
func (s *Session) NeedsEverywhere() (all []FleetNeed, err error) {
	fleets, err := s.openAll()
	chosen, _ := s.Fleet() // nil if there are several, and none is meant
	if chosen != nil && !slices.ContainsFunc(fleets, func(f *fleetfs.Fleet) bool { return home.SamePlace(f.Dir(), chosen.Dir()) }) {
		fleets = append(fleets, chosen)
	}
	for _, fleet := range fleets {
		needs, err := s.sessionOf(fleet).needsOf("", false)
		if err != nil {
			s.notify("%s: %v", fleet.Topic(), err)
		}
		for _, need := range needs {
			all = append(all, FleetNeed{need, fleet.Topic(), fleet.Dir()})
		}
	}
	slices.SortStableFunc(all, func(a, b FleetNeed) int { return cmp.Compare(a.Since, b.Since) })
	return orEmpty(all), err
}

// MayView says whether the caller may open a view that acts as the person.
func (s *Session) MayView() error { return s.inPerson("open a view of the fleet") }
