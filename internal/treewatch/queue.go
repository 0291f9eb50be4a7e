package treewatch

import (
	"maps"
	"slices"
	"time"
)

// A change says how soon a path should be scanned.
type change int

const (
	none     change = iota
	complete        // renamed into place: at once
	growing         // being written in place: when the writer pauses
	minor           // nothing that anyone waits for, such as the old name of a moved file
	removed         // when the deleting has stopped, so that `rm -r` of the tree is seen whole
)

const (
	writePause = 20 * time.Millisecond
	settle     = time.Second
	// longestWait bounds how long a stream of writes or removals holds a path back.
	longestWait = 30 * time.Second

	helping      = 40
	helpingPause = 40 * time.Millisecond
)

// A queue holds paths in three lanes until their time comes. It has no clock.
type queue struct {
	now      map[string]bool
	writing  map[string]wait
	later    map[string]bool
	laterAt  wait
	servedAt time.Time // when later was first due, or last gave a helping
}

// A wait ends at due, which each new event pushes back, up to a limit.
type wait struct{ due, limit time.Time }

func (w wait) extend(now time.Time, by time.Duration) wait {
	if w.limit.IsZero() {
		w.limit = now.Add(longestWait)
	}
	if w.due = now.Add(by); w.due.After(w.limit) {
		w.due = w.limit
	}
	return w
}

func newQueue() queue {
	return queue{now: map[string]bool{}, writing: map[string]wait{}, later: map[string]bool{}}
}

func (q *queue) add(path string, kind change, now time.Time) {
	switch kind {
	case none:
	case complete:
		q.now[path] = true
		delete(q.writing, path)
	case growing:
		q.writing[path] = q.writing[path].extend(now, writePause)
		delete(q.now, path)
	case minor, removed:
		if len(q.later) == 0 {
			q.servedAt = now.Add(settle)
		}
		if kind == removed || len(q.later) == 0 {
			q.laterAt = q.laterAt.extend(now, settle)
		}
		q.later[path] = true
	}
	if kind == removed {
		delete(q.now, path)
		delete(q.writing, path)
	}
}

func (q *queue) retry(paths []string, now time.Time) {
	for _, path := range paths {
		q.add(path, minor, now)
	}
}

// take removes and returns the paths that are due.
func (q *queue) take(now time.Time) []string {
	for path, wait := range q.writing {
		if !now.Before(wait.due) {
			q.now[path] = true
			delete(q.writing, path)
		}
	}
	if len(q.later) > 0 && !now.Before(q.laterAt.due) {
		q.takeLater(now)
	}
	paths := slices.Sorted(maps.Keys(q.now))
	clear(q.now)
	return paths
}

// takeLater moves one helping of the paths that can wait, so that clearing out
// thousands of files holds up no message, here or on a peer. A helping grows with
// the wait for it, or slow scans and steady removals would starve the lane.
func (q *queue) takeLater(now time.Time) {
	taken, most := 0, helping*max(1, int(now.Sub(q.servedAt)/helpingPause))
	q.servedAt = now
	for path := range q.later {
		if taken++; taken > most {
			q.laterAt = wait{due: now.Add(helpingPause)}
			return
		}
		q.now[path] = true
		delete(q.later, path)
	}
	q.later, q.laterAt = map[string]bool{}, wait{}
}

// next returns when the next path will be due.
func (q *queue) next() (time.Time, bool) {
	due := q.laterAt.due
	for _, wait := range q.writing {
		if due.IsZero() || wait.due.Before(due) {
			due = wait.due
		}
	}
	return due, !due.IsZero()
}
