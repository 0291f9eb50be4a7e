package feed

import (
	"os"
	"time"
)

// A watch is a spot as it was last seen.
type watch struct {
	spot
	stamp stamp
	heard bool // events come from it; else it is polled
}

// A stamp changes when a file grows, or a name in a directory comes or goes.
type stamp struct {
	modified, size int64
	// fresh means that another change could still get the same time.
	fresh bool
}

func stampOf(path string) stamp {
	const coarsestClock = 20 * time.Millisecond
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.ModTime().UnixNano(), info.Size(), time.Since(info.ModTime()).Abs() < coarsestClock}
}

// arm brings the watches into line with the spots that there are now. It goes
// round again if any was new, since a directory may be made in one before it is watched.
func (w *watcher) arm() {
	for w.reshaped = false; w.armOnce(); {
	}
}

func (w *watcher) armOnce() (grew bool) {
	var wanted []spot
	for file := range w.followed {
		wanted = append(wanted, spot{file.file, file.topic, Output})
	}
	budget, kept := w.limits.budget, map[string]*watch{}
	for _, spot := range append(wanted, w.places.spots()...) {
		at := w.spots[spot.path]
		if kept[spot.path] != nil {
			continue
		} else if at == nil {
			at, grew = &watch{spot: spot}, true
			w.note(at)
		}
		kept[spot.path] = at
		if cost := w.limits.cost(spot.path); cost > budget || w.notify == nil {
			w.unwatch(at)
		} else if at.heard = at.heard || w.notify.Add(spot.path) == nil; at.heard {
			budget -= cost
		}
	}
	for path, at := range w.spots {
		if kept[path] == nil {
			w.unwatch(at)
		}
	}
	w.spots = kept
	return grew
}

func (w *watcher) unwatch(at *watch) {
	if at.heard {
		_ = w.notify.Remove(at.path) // it went with the directory
	}
	at.heard = false
}

func (w *watcher) hasUnwatched() bool {
	for _, at := range w.spots {
		if !at.heard {
			return true
		}
	}
	return false
}

// look finds the changes that came with no event, in every spot or in those
// that have no watch.
func (w *watcher) look(all bool) {
	for _, at := range w.spots {
		if !all && at.heard {
			continue
		}
		now := stampOf(at.path)
		changed := now.modified != at.stamp.modified || now.size != at.stamp.size
		if at.heard && w.touched[at] { // an event has told of it
			changed = false
		}
		if changed || at.stamp.fresh && !at.heard {
			w.pending[at.topic] |= at.kind
			w.reshaped = true
		}
		at.stamp = now
	}
	if all {
		clear(w.touched)
		running := w.places.Running()
		if running != w.running {
			w.pending[""] |= Node
		}
		w.running = running
	}
}
