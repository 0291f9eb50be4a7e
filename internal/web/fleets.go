package web

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/fleetfs/fleet/internal/feed"
	"github.com/fleetfs/fleet/internal/ops"
)

// noFleet stands for a topic in an address, where there is none to show. No topic is spelled so.
const noFleet = "_"

// fleets keeps what has been read of each fleet, until the feed says that it has changed.
type fleets struct {
	life context.Context
	feed *feed.Feed
	// first is the fleet that the command chose, if it did. It may lie outside the root.
	first, firstDir string

	mu      sync.Mutex
	readers map[string]*reader
	tabs    map[chan feed.Kind]bool
}

func watchFleets(ctx context.Context, first *ops.Session) (*fleets, error) {
	changes, err := first.Changes(ctx)
	if err != nil {
		return nil, err
	}
	f := &fleets{life: ctx, feed: changes, readers: map[string]*reader{}, tabs: map[chan feed.Kind]bool{}}
	if fleet, err := first.Fleet(); err == nil {
		f.first, f.firstDir = fleet.Topic(), fleet.Dir()
	}
	go func(news <-chan feed.Change) {
		for {
			select {
			case <-ctx.Done():
				return
			case change := <-news:
				f.tell(change)
			}
		}
	}(changes.Subscribe(ctx))
	return f, nil
}

// tell marks what has been read as stale, and only then has the tabs ask for it again.
func (f *fleets) tell(change feed.Change) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.readers {
		r.note(change.Anywhere())
	}
	for tab := range f.tabs {
		kinds := change.Anywhere()
		select {
		case untold := <-tab:
			kinds |= untold
		default:
		}
		tab <- kinds
	}
}

// redraw is for a change that this process made, which need not wait for the feed.
func (f *fleets) redraw() { f.tell(feed.Change{"": feed.Everything &^ spoilsSession}) }

func (f *fleets) subscribe(ctx context.Context) <-chan feed.Kind {
	tab := make(chan feed.Kind, 1)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.tabs[tab] = true
	context.AfterFunc(ctx, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.tabs, tab)
	})
	return tab
}

// session returns a new one, which its caller closes.
func (f *fleets) session(topic string) *ops.Session {
	s := &ops.Session{}
	switch topic {
	case f.first:
		s.Dir = f.firstDir
	case noFleet:
	default:
		s.ChooseTopic(topic)
	}
	return s
}

// opening returns the topic to show where an address names none.
func (f *fleets) opening() string {
	if f.first != "" {
		return f.first
	}
	s := f.session(noFleet)
	defer s.Close()
	all, _ := s.Fleets() // the page will say what is wrong
	return ops.Busiest(all).Topic
}

// topics lists the fleets, in order.
func (f *fleets) topics() []string {
	topics := ops.Topics()
	if f.first != "" && !slices.Contains(topics, f.first) {
		topics = append(topics, f.first)
	}
	return topics
}

// reader returns that of a fleet, or of none if there is no such fleet.
func (f *fleets) reader(topic string, topics []string) (_ *reader, err error) {
	if !slices.Contains(topics, topic) && topic != noFleet {
		topic, err = noFleet, fmt.Errorf("there is no fleet %.60q on this machine", topic)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.readers, func(topic string, _ *reader) bool { return topic != noFleet && !slices.Contains(topics, topic) })
	if f.readers[topic] == nil {
		f.readers[topic] = &reader{fleets: f, topic: topic}
		go f.readers[topic].recall()
	}
	return f.readers[topic], err
}
