package workaround

import (
	"context"
	"sync"
	"time"

	"github.com/syncthing/syncthing/lib/events"
)

// Events stands in for Syncthing's event logger. It calls Handle in the
// goroutine that logs, and drops an event that a subscriber has no room for:
// the subscribers that we run take an event only as a cue to look again.
type Events struct {
	Handle func(events.Event) // must not block, or call the model

	subscriptions sync.Map // of *subscription
}

// Serve has nothing to do.
func (*Events) Serve(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// Log delivers an event without waiting for anyone.
func (e *Events) Log(kind events.EventType, data any) {
	event := events.Event{Time: time.Now(), Type: kind, Data: data}
	e.Handle(event)
	for key := range e.subscriptions.Range {
		if s, _ := key.(*subscription); s.mask&kind != 0 {
			select {
			case s.events <- event:
			default:
			}
		}
	}
}

// Subscribe returns a subscription to the kinds of event in mask.
func (e *Events) Subscribe(mask events.EventType) events.Subscription {
	s := &subscription{source: e, mask: mask, events: make(chan events.Event, 1)}
	e.subscriptions.Store(s, true)
	return s
}

type subscription struct {
	source *Events
	mask   events.EventType
	events chan events.Event
}

func (s *subscription) C() <-chan events.Event { return s.events }
func (s *subscription) Mask() events.EventType { return s.mask }
func (s *subscription) Unsubscribe()           { s.source.subscriptions.Delete(s) }

func (s *subscription) Poll(timeout time.Duration) (events.Event, error) {
	select {
	case event := <-s.events:
		return event, nil
	case <-time.After(timeout):
		return events.Event{}, events.ErrTimeout
	}
}

// Field returns one value of an event's data, which is a map of one kind or another.
func Field[T any](event events.Event, key string) T {
	var found any
	switch data := event.Data.(type) {
	case map[string]any:
		found = data[key]
	case map[string]string:
		found = data[key]
	}
	value, _ := found.(T)
	return value
}
