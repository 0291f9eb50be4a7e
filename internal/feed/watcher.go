package feed

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/fleetfs/fleet/internal/pace"
)

const (
	// gather lets the files of one act come as one change.
	gather = 2 * time.Millisecond
	// breath is the least time between two changes, so a burst costs a viewer few reads.
	breath = 20 * time.Millisecond
)

// A watcher turns file events, and looks at the spots, into changes.
type watcher struct {
	places Places
	limits limits
	notify *fsnotify.Watcher // nil where the system has no events to give
	nudge  pace.Cue          // the followed files have changed

	mu       sync.Mutex
	followed map[followed]int
	spots    map[string]*watch
	touched  map[*watch]bool
	reshaped bool // a spot may have come or gone
	running  bool
	pending  Change
}

func newWatcher(places Places, limits limits) *watcher {
	w := &watcher{
		places: places, limits: limits, nudge: pace.NewCue(),
		followed: map[followed]int{}, spots: map[string]*watch{}, touched: map[*watch]bool{}, pending: Change{},
	}
	w.notify, _ = fsnotify.NewBufferedWatcher(1024) // without it, the poll finds the changes
	w.arm()
	w.look(true)
	clear(w.pending)
	w.reshaped = false
	return w
}

func (w *watcher) run(ctx context.Context, publish func(Change)) {
	var events <-chan fsnotify.Event
	var overflows <-chan error
	if w.notify != nil {
		defer w.notify.Close()
		events, overflows = w.notify.Events, w.notify.Errors
	}
	rescan := time.NewTicker(w.limits.rescan)
	defer rescan.Stop()
	var due, poll <-chan time.Time
	var published time.Time
	for act := func() {}; ; {
		w.mu.Lock()
		act()
		if due == nil && (len(w.pending) > 0 || w.reshaped) {
			due = time.After(max(gather, breath-time.Since(published)))
		}
		if poll == nil && w.hasUnwatched() {
			poll = time.After(w.limits.poll)
		}
		w.mu.Unlock()
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			act = func() {
				w.hear(event)
				for range len(events) {
					w.hear(<-events)
				}
			}
		case <-overflows:
			act = func() { w.pending[""], w.reshaped = Everything, true }
		case <-w.nudge:
			act = func() {}
		case <-poll:
			poll, act = nil, func() { w.look(false) }
		case <-rescan.C:
			act = func() { w.look(true) }
		case <-due:
			due, published, act = nil, time.Now(), func() { w.flush(publish) }
		}
	}
}

func (w *watcher) hear(event fsnotify.Event) {
	if event.Op == fsnotify.Chmod {
		return
	}
	self, parent := w.spots[event.Name], w.spots[filepath.Dir(event.Name)]
	if parent != nil {
		w.touched[parent] = true
	}
	switch {
	case self != nil && event.Has(fsnotify.Remove|fsnotify.Rename|fsnotify.Create):
		w.unwatch(self) // the watch is on what used to have the name
		w.note(self)
		w.reshaped = true
	case self != nil:
		w.note(self)
	case parent != nil && !unfinished(filepath.Base(event.Name)):
		w.note(parent)
		w.reshaped = w.reshaped || event.Has(fsnotify.Create) && isDir(event.Name)
	}
}

func (w *watcher) note(at *watch) {
	w.pending[at.topic] |= at.kind
	w.touched[at] = true
}

// flush arms and stamps first, so that whatever a viewer's read misses is a new change.
func (w *watcher) flush(publish func(Change)) {
	if w.reshaped {
		w.arm()
	}
	for at := range w.touched {
		at.stamp = stampOf(at.path)
	}
	clear(w.touched)
	if len(w.pending) > 0 {
		publish(w.pending)
		w.pending = Change{}
	}
}

func (w *watcher) follow(file followed, by int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.followed[file] += by; w.followed[file] == 0 {
		delete(w.followed, file)
	}
	w.arm()
	w.nudge.Give()
}
